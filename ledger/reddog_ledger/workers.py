"""Pure work on a long log, shared among the machine's cores.

A worker is a fresh interpreter that is sent a function and its arguments. `multiprocessing` would
either fork a process that holds locks and connections, or run the caller's script a second time.
"""

import gc
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, suppress
from itertools import cycle
from typing import Any, Generic, TypeVar

R = TypeVar("R")

LONG_LOG = 40_000
"""Fewer records than this are done before a worker would have started."""
MOST = 3
"""The process that feeds them cannot keep up with more."""

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def wanted_for(records: int) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # A frozen application's executable is the application, and not Python.
    if records < LONG_LOG or cores == 1 or hasattr(sys, "frozen"):
        return 0
    return min(cores, MOST)


def share(
    work: Callable[..., R], jobs: Iterable[tuple[Any, ...]], workers: int
) -> Generator[R, None, None]:
    """`work(*job)` for each job, in order. Close it to end the workers early."""
    if not workers:
        yield from (work(*job) for job in jobs)
        return
    with ExitStack() as stack:
        crew = [_Worker(work, stack) for _ in range(workers)]
        busy = deque[_Worker[R]]()
        for job, worker in zip(jobs, cycle(crew)):
            # The worker gets its next job first, and is at it while the caller uses its last.
            done = [busy.popleft().result()] if len(busy) == workers else []
            worker.begin(job)
            busy.append(worker)
            yield from done
        for worker in busy:
            yield worker.result()


class _Worker(Generic[R]):
    """If its process fails in any way, the job is done here, where a real fault can be raised."""

    def __init__(self, work: Callable[..., R], stack: ExitStack) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        self._work, self._process = work, None
        with suppress(OSError):
            # In a session of its own it hears no Ctrl-C. It ends when told, or when its pipe does.
            self._process = Popen(
                [sys.executable or "", "-c", _START, *map(str, sys.path)],
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                start_new_session=True,
            )
        stack.callback(self._end)

    def begin(self, job: tuple[Any, ...]) -> None:
        self._job = job
        if self._process and self._process.stdin:
            try:
                pickle.dump((self._work, job), self._process.stdin)
                self._process.stdin.flush()
            except OSError:
                self._end()

    def result(self) -> R:
        if self._process and self._process.stdout:
            try:
                result: R = pickle.load(self._process.stdout)
                return result
            except Exception:  # what is not a whole pickle can raise nearly anything
                self._end()
        return self._work(*self._job)

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def serve() -> None:
    """The life of a worker."""
    jobs, results = os.fdopen(0, "rb"), os.fdopen(1, "wb")
    # A job makes many objects and next to no cycles, so they are looked for between jobs.
    gc.disable()
    while jobs.peek(1):
        work, job = pickle.load(jobs)
        pickle.dump(work(*job), results)
        results.flush()
        gc.collect(0)
