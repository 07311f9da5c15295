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
from itertools import cycle, starmap
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, TypeVar

R = TypeVar("R")

LONG_LOG = 40_000
"""Fewer records than this are done before a worker would have started."""
MOST = 3
"""The process that feeds the workers cannot keep up with more than this."""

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
        """`work(*job)` for each job, in order."""
        if not self._workers:
            yield from starmap(work, jobs)
        busy = deque[_Worker]()
        for worker, job in zip(cycle(self._workers), jobs):
            # The worker gets its next job first, and is at it while the caller uses its last.
            done = [busy.popleft().result()] if worker in busy else []
            worker.begin(work, job)
            busy.append(worker)
            yield from done
        for worker in busy:
            yield worker.result()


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
        self._work, self._job = work, job
        if self._process and self._process.stdin:
            pickler = pickle.Pickler(self._process.stdin)
            pickler.fast = True  # a job has no cycles, and looking for them is most of the cost
            with suppress(BrokenPipeError):  # `result` finds that the worker has died
                pickler.dump((work, job))
                self._process.stdin.flush()

    def result(self) -> Any:
        if (process := self._process) and process.stdout:
            try:
                result, fault = pickle.load(process.stdout)
            except Exception as error:  # what is not a whole pickle can raise nearly anything
                self.close()
                _warn(f"gave no answer ({type(error).__name__}, exit status {process.returncode})")
            else:
                if fault:
                    raise fault
                return result
        return self._work(*self._job)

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
