"""Marks for `Annotated`, by which a report's shape tells every renderer how to show it."""

from typing import Literal, NamedTuple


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
