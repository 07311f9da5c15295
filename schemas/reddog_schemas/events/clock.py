"""When the clock that stamps the records could not be trusted."""

from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.base import Day, Instant, Shape


class ClockDoubted(Shape):
    """Comes before the first record that a doubtful clock stamps."""

    type: Literal["ClockDoubted"] = "ClockDoubted"
    cause: Literal["behind", "ahead", "server"]
    trusted: Instant
    """The time of the last record that was not in doubt."""
    trusted_day: Day
    server: Instant | None = None
    """What the database server's clock read, if it is the one that disagrees."""


class ClockAgreed(Shape):
    type: Literal["ClockAgreed"] = "ClockAgreed"


class ClockConfirmed(Shape):
    """A manager says that the clock is right."""

    type: Literal["ClockConfirmed"] = "ClockConfirmed"
    server_lead: Annotated[int, Field(ge=-(10**11), le=10**11)] = 0
    """The seconds by which the database server's clock was ahead, which are now accepted."""


ClockEvent = ClockDoubted | ClockAgreed | ClockConfirmed
