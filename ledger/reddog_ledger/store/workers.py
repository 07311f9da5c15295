"""Work on a long log, shared among the machine's cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import starmap
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, Generic, Self, TypeVar

from reddog_ledger.store.database import Database, Handle
from reddog_schemas.errors import Unusable

R = TypeVar("R")

LONG_LOG = 40_000
"""Fewer records than this are done before a worker would have started."""
MOST = 3
"""The process that feeds the workers cannot keep up with more than this."""

_JOBS_AHEAD = 2
"""Each worker has this many waiting, so that it stays busy while the caller uses a result."""
_OBJECTS_IN_A_JOB = 100_000
"""A job's objects hold no cycles, so a worker's garbage collector can wait for this many."""

_starting = threading.Lock()


def wanted_for(records: int) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # A frozen application's executable is not Python, and a daemon may have no children.
    can_spawn = not (hasattr(sys, "frozen") or multiprocessing.current_process().daemon)
    return min(cores, MOST) if can_spawn and cores > 1 and records >= LONG_LOG else 0


class WorkerPool:
    """As many workers as a log of this length deserves, which end with the `with` block."""

    def __init__(self, records: int) -> None:
        self.size = size = wanted_for(records)
        self._executor = ProcessPoolExecutor(size, _Spawn(), _set_up_worker) if size else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)

    def map(self, work: Callable[..., R], jobs: Iterable[tuple[Any, ...]]) -> Iterator[R]:
        """`work(*job)` for each job, in order. What a job raises is raised to the caller."""
        if not self._executor:
            yield from starmap(work, jobs)
            return
        # The executor's own `map` would take every job at once, and pile up their results.
        pending = deque[Future[R]]()
        try:
            for job in jobs:
                pending.append(self._executor.submit(work, *job))
                if len(pending) > self.size * _JOBS_AHEAD:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor:
            cause = "A worker process ended before its work was done. The ledger is unharmed."
            hint = "Check that the machine has memory to spare, and run the command again."
            raise Unusable("unexpected_fault", cause, hint) from None


@dataclass
class Connected(Generic[R]):
    """`work(db, *job)`. A worker does it on a connection of its own, which it opens once."""

    work: Callable[..., R]
    db: Database

    def __call__(self, *job: object) -> R:
        return self.work(self.db, *job)

    def __reduce__(self) -> tuple[object, ...]:
        return partial, (_on_own_connection, self.work, self.db.handle())


def _on_own_connection(work: Callable[..., R], handle: Handle, *job: object) -> R:
    return work(_open_once(handle), *job)


_open_once = cache(Handle.open)


class _Worker(SpawnProcess):
    def start(self) -> None:
        """Start it deaf to Ctrl-C, which is the parent's to handle, and without the main script.

        `multiprocessing` runs the file of `__main__` again in each child. A caller's script that
        has no guard against that would post its money twice.
        """
        with _starting:
            main, stand_in = sys.modules["__main__"], ModuleType("__main__")
            vars(stand_in).update(vars(main), __file__=None, __spec__=None)
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                sys.modules["__main__"] = stand_in
                super().start()
            finally:
                sys.modules["__main__"] = main
                signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


class _Spawn(SpawnContext):
    """Workers are spawned, since a fork would copy the caller's locks and connections."""

    Process = _Worker


def _set_up_worker() -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.freeze()  # The imported modules are never garbage.
    gc.set_threshold(_OBJECTS_IN_A_JOB)


def _exit_with_parent() -> None:
    """The executor's workers would wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
