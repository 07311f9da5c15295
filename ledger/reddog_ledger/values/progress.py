"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with what is done and the total."""


def unwatched(done: int, total: int) -> None:
    """For a caller who does not want to know."""
