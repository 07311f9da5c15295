"""A ref for every write, so that one whose outcome is unknown can safely be tried again."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar
from uuid import uuid4

from reddog_ledger import Unusable

P = ParamSpec("P")
T = TypeVar("T")


class Refs:
    def __init__(self) -> None:
        self._in_doubt: tuple[object, str] | None = None

    def write(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a method of `Ledger` with a fresh ref, or with that of the same call left in doubt.

        The doubt ends with the next write that succeeds: from then on, the same words are meant
        as a new action.
        """
        # The approver is no part of what a ref stands for, and holds a PIN.
        call = method, args, {name: value for name, value in kwargs.items() if name != "approver"}
        doubted, ref = self._in_doubt or (None, "")
        kwargs["ref"] = ref = ref if call == doubted else f"console:{uuid4().hex}"
        try:
            answer = method(*args, **kwargs)
        except Unusable:
            self._in_doubt = call, ref
            raise
        self._in_doubt = None
        return answer
