"""The base model, the small types that every shape is made of, and marks for how to show them."""

from datetime import date, datetime
from enum import Enum
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema
from pydantic_core import core_schema

MAX_AMOUNT = 1_000_000_000_00
MAX_ID = 64
MAX_TEXT = 2_000
# The largest integer that every JSON reader holds exactly.
MAX_INTEGER = 2**53 - 1
Number = Annotated[int, Field(ge=1, le=MAX_INTEGER)]
Id = Annotated[str, Field(min_length=1, max_length=MAX_ID)]
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Hex32 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Card = Annotated[str, Field(pattern="^[2-9TJQKA][cdhs]$")]
# Spelled out, because pydantic does not know `date` and `datetime` while freezegun stands in for
# them, and a model may first be built inside someone's frozen test.
Day = Annotated[date, GetPydanticSchema(lambda *_: core_schema.date_schema())]
Instant = Annotated[
    datetime, GetPydanticSchema(lambda *_: core_schema.datetime_schema(tz_constraint="aware"))
]
Dealing = Literal["seeded", "physical"]
Outcome = Literal["win", "loss", "push", "trips"]
Status = Literal["betting", "dealt", "settled", "void"]
Result = Literal[Outcome, "void", "open"]
Spot = Literal["2", "dealer"]
"""A player's further bet in one hand: at a second seat, or for the dealer."""
Tender = Literal["cash", "check", "card", "wire"]
Role = Literal["dealer", "cashier", "supervisor", "auditor", "manager"]
Ruling = Literal["upheld", "denied", "goodwill"]


class Shape(BaseModel):
    model_config = ConfigDict(
        strict=True,
        frozen=True,
        extra="forbid",
        # An echoed input could be a seed.
        hide_input_in_errors=True,
        # A command pays only for the models that it touches.
        defer_build=True,
        # Checking each field's name against pydantic's own prefixes slows start-up.
        protected_namespaces=(),
        serialize_by_alias=True,
    )


class Unit(Enum):
    """Marks a figure, so that any renderer knows how to show it."""

    MONEY = "money"
    COUNTED = "money that someone must count"
    PERCENT = "percent"


Money = Annotated[int, Unit.MONEY]
"""Minor units (cents), of either sign."""

Counted = Annotated[int | None, Unit.COUNTED]
"""Money, or None if it was not counted."""

Percent = Annotated[float, Unit.PERCENT]
Amount = Annotated[int, Field(ge=0, le=MAX_AMOUNT), Unit.MONEY]
"""Minor units, as one person can bet, buy or count at once."""

Net = Annotated[int, Field(ge=-MAX_INTEGER, le=MAX_INTEGER), Unit.MONEY]


class Decimals(NamedTuple):
    """On a float, which is otherwise shown to two places."""

    places: int


class Chart(NamedTuple):
    """On a section. Its first column runs across, and the names here are of its columns."""

    title: str
    kind: Literal["bars", "line", "running total"]
    figures: tuple[str, ...]
    """What happened, then at most two things to hold it against."""
    band: tuple[str, str] | None = None
    """The lower and upper edges of a shaded band behind a line."""
    second_label: str | None = None
    instead: bool = False
    """The rows are only points to plot, so a page and a terminal do not list them."""
