"""Pure work on a long log, shared among the machine's cores.

A worker is a fresh interpreter that is sent a function and its arguments. `multiprocessing` would
either fork a process that holds locks and connections, or run the caller's script a second time.
"""

import gc
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import cycle, starmap
from typing import Any, TypeVar

R = TypeVar("R")

LONG_LOG = 40_000
"""Fewer records than this are done before a worker would have started."""
MOST = 3
"""The process that feeds them cannot keep up with more."""

_OBJECTS_IN_A_JOB = 100_000
"""They hold no cycles and all go when it is done, so the garbage collector can wait that long."""
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def wanted_for(records: int) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # A frozen application's executable is the application, and not Python.
    if records < LONG_LOG or cores == 1 or hasattr(sys, "frozen"):
        return 0
    return min(cores, MOST)


class Crew(ExitStack):
    """As many workers as a log of this length deserves, which end with the `with` block."""

    def __init__(self, records: int) -> None:
        super().__init__()
        self._workers = [self.enter_context(closing(_Worker())) for _ in range(wanted_for(records))]
        if self._workers:
            self.callback(gc.set_threshold, *gc.get_threshold())
            gc.set_threshold(_OBJECTS_IN_A_JOB)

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
    """If its process fails in any way, the job is done here, where a real fault can be raised."""

    def __init__(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        self._process = None
        with suppress(OSError):
            # In a session of its own it hears no Ctrl-C. It ends when told, or when its pipe does.
            self._process = Popen(
                [sys.executable or "", "-c", _START, *map(str, sys.path)],
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                start_new_session=True,
                pipesize=1 << 20,
            )

    def begin(self, work: Callable[..., Any], job: tuple[Any, ...]) -> None:
        self._work, self._job = work, job
        if self._process and self._process.stdin:
            pickler = pickle.Pickler(self._process.stdin)
            pickler.fast = True  # a job has no cycles, and looking for them is most of the cost
            try:
                pickler.dump((work, job))
                self._process.stdin.flush()
            except OSError:
                self.close()

    def result(self) -> Any:
        if self._process and self._process.stdout:
            try:
                return pickle.load(self._process.stdout)
            except Exception:  # what is not a whole pickle can raise nearly anything
                self.close()
        return self._work(*self._job)

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def serve() -> None:
    """The life of a worker."""
    jobs, results = os.fdopen(0, "rb"), os.fdopen(1, "wb")
    gc.set_threshold(_OBJECTS_IN_A_JOB)
    while jobs.peek(1):
        work, job = pickle.load(jobs)
        pickle.dump(work(*job), results)
        results.flush()
