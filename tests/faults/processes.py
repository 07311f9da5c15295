"""Children that are forked, and so start with everything imported."""

import ctypes
import multiprocessing
import os
import traceback
from contextlib import contextmanager

FORK = multiprocessing.get_context("fork")


@contextmanager
def child(work, *arguments):
    """Runs `work(pipe, *arguments)`. Gives the process and our end of the pipe, and ends both."""
    ours, theirs = FORK.Pipe()
    process = FORK.Process(target=work, args=(theirs, *arguments))
    process.start()
    theirs.close()
    try:
        yield process, ours
    finally:
        process.kill()
        process.join()
        process.close()
        ours.close()


def in_a_child(function):
    """What the function gives, in a process that it may limit as it likes."""

    def work(pipe):
        try:
            pipe.send((function(), None))
        except BaseException:
            pipe.send((None, traceback.format_exc()))

    with child(work) as (_, pipe):
        result, failure = pipe.recv()
    assert not failure, failure
    return result


def as_account(user, function, groups=()):
    """What the function gives under these ids, which need no account. Only root can do this."""

    def work():
        os.setgroups(groups)
        os.setgid(user)
        os.setuid(user)
        return function()

    return in_a_child(work)


def obey_permissions():
    """Root writes to anything, until it gives up its capabilities."""
    if os.geteuid() == 0:
        header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, none) == 0
