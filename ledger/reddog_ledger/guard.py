"""What surrounds every public method of `Ledger`.

Threads take turns, a forked child is refused, and a crash on garbage in a projection is explained.
"""

import inspect
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from traceback import walk_tb
from typing import Any, TypeVar

from reddog_ledger.errors import LedgerError, Unusable, step
from reddog_ledger.progress import Progress
from reddog_ledger.store.database import Database
from reddog_ledger.store.lock import forked

C = TypeVar("C", bound=type)

_FROM_A_BAD_VALUE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class Guard:
    def __init__(self, db: Database | None) -> None:
        """With no database, there is none to close or to check for damage."""
        self._db, self._process = db, os.getpid()
        self._turn = threading.RLock()
        self._closed = self._in_a_call = False

    def call(self, method: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        if os.getpid() != self._process:
            raise forked()
        if "progress" in options:
            options["progress"] = _marked(options["progress"])
        with self._turn:
            if self._closed:
                raise Unusable("ledger_closed", "This Ledger has been closed.", "Open a new one.")
            nested, self._in_a_call = self._in_a_call, True
            try:
                return method(*arguments, **options)
            except _FROM_A_BAD_VALUE as error:
                if nested or _is_the_callers(error, method, arguments, options):
                    raise
                if not (self._db and _projections_differ(self._db)):
                    raise
                cause = f"The stored figures of {self._db.name} are damaged."
                hint = "Nothing was written."
                raise Unusable("ledger_damaged", cause, hint, steps=[step("rebuild")]) from error
            finally:
                self._in_a_call = nested

    def close(self) -> None:
        """In a forked child it does nothing, as the connection is the parent's."""
        if os.getpid() == self._process:
            with self._turn:
                self._closed = True
                if self._db:
                    self._db.close()


def guarded(ledger: C) -> C:
    """Send each public method but `close` through the instance's `_guard`."""
    for name, member in list(vars(ledger).items()):
        if inspect.isfunction(member) and not name.startswith("_") and name != "close":
            setattr(ledger, name, _through_the_guard(member))
    return ledger


def _through_the_guard(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(self: Any, /, *arguments: Any, **options: Any) -> Any:
        return self._guard.call(method, self, *arguments, **options)

    return call


def _marked(progress: Progress) -> Progress:
    """The same callback, behind a frame that shows in the traceback of whatever it raises."""

    def callers_progress(done: int, total: int) -> None:
        progress(done, total)

    return callers_progress


def _is_the_callers(
    error: Exception,
    method: Callable[..., Any],
    arguments: tuple[Any, ...],
    options: dict[str, Any],
) -> bool:
    """Whether the caller's callback raised, or the arguments do not fit the method's signature."""
    if any(f.f_code.co_name == "callers_progress" for f, _ in walk_tb(error.__traceback__)):
        return True
    signature = inspect.signature(method, eval_str=True)
    try:
        given = signature.bind(*arguments, **options).arguments
    except TypeError:
        return True
    for name, value in list(given.items())[1:]:
        parameter = signature.parameters[name]
        values = value if parameter.kind is parameter.VAR_POSITIONAL else [value]
        with suppress(TypeError):  # a generic type cannot be tested
            if not all(isinstance(each, parameter.annotation) for each in values):
                return True
    return False


def _projections_differ(db: Database) -> bool:
    """Only the log can tell damage from a fault in reddog, so this takes as long as an audit."""
    from reddog_ledger.audit.audit import audit

    with suppress(LedgerError, *_FROM_A_BAD_VALUE):
        return any(found.code == "projection_differs" for found in audit(db).audit.findings)
    return False
