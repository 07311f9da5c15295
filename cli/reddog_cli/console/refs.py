"""A ref for every write, so that one whose outcome is unknown can safely be tried again."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar
from uuid import uuid4

from reddog_ledger import Unusable

P = ParamSpec("P")
T = TypeVar("T")


class Refs:
    def __init__(self) -> None:
        self._unconfirmed: tuple[object, str] | None = None

    @property
    def has_unconfirmed(self) -> bool:
        return self._unconfirmed is not None

    @property
    def unconfirmed_command(self) -> object:
        match self._unconfirmed:
            case (_, (command,), _), _:
                return command
        return None

    def is_unconfirmed(self, method: object, *args: object) -> bool:
        """Whether this is the call whose outcome is unknown."""
        return self._unconfirmed is not None and self._unconfirmed[0] == (method, args, {})

    def write(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a method of `Ledger` with a fresh ref.

        A repeat of a call whose outcome is unknown reuses its ref, so that it cannot count twice.
        After any write succeeds, the same call is a new action again.
        """
        # These two are no part of what a ref stands for, and the approver holds a PIN.
        call = (
            method,
            args,
            {name: value for name, value in kwargs.items() if name not in ("approver", "accept")},
        )
        last_call, ref = self._unconfirmed or (None, "")
        kwargs["ref"] = ref = ref if call == last_call else f"console:{uuid4().hex}"
        try:
            answer = method(*args, **kwargs)
        except Unusable:
            self._unconfirmed = call, ref
            raise
        self._unconfirmed = None
        return answer
