"""Where a chart's bars, lines and labels go. The page's template draws them."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import accumulate, count
from math import ceil, floor
from typing import Any, NamedTuple

from reddog_ledger.reports.sections import Column, Section
from reddog_schemas.display import Chart

WIDTH, HEIGHT = 900, 210
LEFT, RIGHT, TOP, BOTTOM = 80, 890, 10, 172
_LETTER = 7.5
"""The approximate width of a letter."""
_WIDEST_BAR = 44
_LONGEST_LABEL = 19

Scale = Callable[[float], float]


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    tip: str


class Series(NamedTuple):
    title: str
    bars: list[Bar]
    points: str


class Label(NamedTuple):
    x: float
    anchor: str
    lines: list[str]


class Plot(NamedTuple):
    title: str
    series: list[Series]
    band: str
    levels: list[tuple[float, str]]
    """The height and the figure of each ruled line."""
    labels: list[Label]
    size: tuple[int, int] = WIDTH, HEIGHT
    edges: tuple[int, int, int] = LEFT, RIGHT, BOTTOM


def plot(section: Section, chart: Chart) -> Plot | None:
    """Lay out a chart, or return None if it would show only zeros or a line of one point."""
    figures = [section.column(name) for name in chart.figures]
    if chart.kind == "running total":
        figures = [(column, list(accumulate(values))) for column, values in figures]
    edges = [section.column(name)[1] for name in chart.band or ()]
    known = [v for values in (*edges, *(v for _, v in figures)) for v in values if v is not None]
    if not any(known) or (chart.kind != "bars" and len(section.rows) < 2):
        return None
    y_of, levels = _upright(known, 100 if figures[0][0].is_money else 1)
    across = _slots(len(section.rows)) if chart.kind == "bars" else _places(section)
    series = [
        Series(column.title, _bars(column, values, across, y_of, index, len(figures)), "")
        if chart.kind == "bars"
        else Series(column.title, [], _points(across, values, y_of))
        for index, (column, values) in enumerate(figures)
    ]
    band = _points([*across, *across[::-1]], edges[0] + edges[1][::-1], y_of) if edges else ""
    return Plot(chart.title, series, band, levels, _labels(section, chart, across))


def _upright(values: Sequence[float], unit: int) -> tuple[Scale, list[tuple[float, str]]]:
    """The vertical scale, which includes zero, and its round levels. `unit` is 100 for cents."""
    low, high = min([0, *values]), max([unit, *values])
    steps = (unit * digit * 10**power for power in count() for digit in (1, 2, 5))
    step: int = next(step for step in steps if (high - low) / step <= 6)
    bottom, top = floor(low / step) * step, ceil(high / step) * step

    def y_of(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - bottom) / (top - bottom), 1)

    return y_of, [(y_of(level), f"{level // unit:,}") for level in range(bottom, top + 1, step)]


def _slots(number: int) -> list[float]:
    return [LEFT + (RIGHT - LEFT) * (index + 0.5) / number for index in range(number)]


def _places(section: Section) -> list[float]:
    """The horizontal positions, drawn to scale so that a day without play leaves a gap."""
    at = [key.toordinal() if isinstance(key, date) else key for key, *_ in section.rows]
    return [LEFT + (RIGHT - LEFT) * (each - at[0]) / (at[-1] - at[0]) for each in at]


def _points(across: Sequence[float], values: Sequence[float], y_of: Scale) -> str:
    return " ".join(f"{x:.1f},{y_of(value)}" for x, value in zip(across, values, strict=True))


def _bars(
    column: Column, values: Sequence[Any], across: Sequence[float], y_of: Scale, index: int, of: int
) -> list[Bar]:
    """The bars of one series. An uncounted figure gets no bar, and zero gets a thin one."""
    width = min(_WIDEST_BAR, 0.75 * (RIGHT - LEFT) / len(across) / of)
    return [
        Bar(
            x=round(middle + (index - of / 2) * width, 1),
            y=y_of(max(value, 0)),
            width=round(0.92 * width, 1),
            height=max(1, round(abs(y_of(value) - y_of(0)), 1)),
            tip=f"{column.title}: {column.text(value)}",
        )
        for middle, value in zip(across, values, strict=True)
        if value is not None
    ]


def _labels(section: Section, chart: Chart, across: Sequence[float]) -> list[Label]:
    """As many labels for the horizontal axis as fit without overlapping."""
    names = filter(None, [section.columns[0].name, chart.second_label])
    texts = [map(column.text, values) for column, values in map(section.column, names)]
    labels, free_from = [], 0.0
    for x, *lines in zip(across, *texts, strict=True):
        lines = [t if len(t) <= _LONGEST_LABEL else t[: _LONGEST_LABEL - 1] + "…" for t in lines]
        width = _LETTER * max(map(len, lines))
        anchor, start = ("end", x - width) if x + width / 2 > WIDTH else ("middle", x - width / 2)
        if start >= free_from:
            labels.append(Label(round(x, 1), anchor, lines))
            free_from = start + width + 2 * _LETTER
    return labels
