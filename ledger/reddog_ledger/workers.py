"""Work on a long log, shared among the machine's cores.

A worker is a fresh interpreter that is sent a function and its arguments. `multiprocessing` would
either fork a process that holds locks and connections, or run the caller's script a second time.
"""

import gc
import logging
import os
import pickle
import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache
from itertools import cycle, starmap
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, Generic, TypeVar, cast

from reddog_ledger.store.database import Database, Handle

R = TypeVar("R")

LONG_LOG = 40_000
"""Fewer records than this are done before a worker would have started."""
MOST = 3
"""The process that feeds the workers cannot keep up with more than this."""

_JOBS_AHEAD = 2
"""Each worker has this many waiting, so that it stays busy while the caller uses a result."""
_OBJECTS_IN_A_JOB = 100_000
"""A job's objects hold no cycles, so a worker's garbage collector can wait for this many."""
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def wanted_for(records: int) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # A frozen application's executable is the application, and not Python.
    if records < LONG_LOG or cores == 1 or hasattr(sys, "frozen"):
        return 0
    return min(cores, MOST)


class WorkerPool(ExitStack):
    """As many workers as a log of this length deserves, which end with the `with` block.

    What a job raises is raised to the caller. If a worker's process cannot start or dies, that is
    logged as a warning and its jobs are done in the caller's process.
    """

    def __init__(self, records: int) -> None:
        super().__init__()
        self.size = wanted_for(records)
        self._workers = [self.enter_context(closing(_Worker())) for _ in range(self.size)]

    def map(self, work: Callable[..., R], jobs: Iterable[tuple[Any, ...]]) -> Iterator[R]:
        """`work(*job)` for each job, in order. Jobs must be small, as they wait in a pipe."""
        if not self._workers:
            yield from starmap(work, jobs)
            return
        asked = deque[tuple[_Worker, tuple[Any, ...]]]()

        def oldest_result() -> R:
            worker, job = asked.popleft()
            return worker.result(work, job)

        for worker, job in zip(cycle(self._workers), jobs):
            worker.begin(work, job)
            asked.append((worker, job))
            if len(asked) > self.size * _JOBS_AHEAD:
                yield oldest_result()
        while asked:
            yield oldest_result()


@dataclass
class Connected(Generic[R]):
    """`work(db, *job)`. A worker does it on a connection of its own, which it opens once."""

    work: Callable[..., R]
    db: Database

    def __call__(self, *job: object) -> R:
        return self.work(self.db, *job)

    def __reduce__(self) -> tuple[object, ...]:
        return _connected, (self.work, self.db.handle())


def _connected(work: Callable[..., R], handle: Handle) -> Connected[R]:
    return Connected(work, _open_once(handle))


_open_once = cache(Handle.open)


class _Worker:
    def __init__(self) -> None:
        self._process = None
        try:
            # In a session of its own it hears no Ctrl-C. It ends when told, or when its pipe does.
            self._process = Popen(
                [sys.executable or "", "-c", _START, *map(str, sys.path)],
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                start_new_session=True,
                pipesize=1 << 20,
            )
        except OSError as error:
            _warn(f"could not start ({error.strerror})")

    def begin(self, work: Callable[..., Any], job: tuple[Any, ...]) -> None:
        if self._process and self._process.stdin:
            with suppress(BrokenPipeError):  # `result` finds that the worker has died
                pickle.dump((work, job), self._process.stdin)
                self._process.stdin.flush()

    def result(self, work: Callable[..., R], job: tuple[Any, ...]) -> R:
        """The result of its oldest job. If the worker has died, the job is done in this process."""
        if (process := self._process) and process.stdout:
            try:
                result, fault = pickle.load(process.stdout)
            except Exception as error:  # what is not a whole pickle can raise nearly anything
                self.close()
                _warn(f"gave no answer ({type(error).__name__}, exit status {process.returncode})")
            else:
                if fault:
                    raise fault
                return cast(R, result)
        return work(*job)

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _warn(failure: str) -> None:
    logging.getLogger(__name__).warning("A worker process %s. Its work is done here.", failure)


def serve() -> None:
    """In a worker's process, answer each job with its result or with what it raised."""
    jobs, answers = os.fdopen(0, "rb"), os.fdopen(1, "wb")
    gc.freeze()  # the imported modules are never garbage
    gc.set_threshold(_OBJECTS_IN_A_JOB)
    while jobs.peek(1):
        work, job = pickle.load(jobs)
        try:
            answer = pickle.dumps((work(*job), None))
        except Exception as fault:
            fault.add_note(f"In a worker:\n{''.join(traceback.format_tb(fault.__traceback__))}")
            answer = pickle.dumps((None, fault))
        answers.write(answer)
        answers.flush()
