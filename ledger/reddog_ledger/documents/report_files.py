"""Any report as the file that its name asks for. A page needs no other file, and prints."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import accumulate, count
from math import ceil, floor
from typing import Any, NamedTuple

from reddog_ledger.documents.files import File, checked_ending, output, write_text
from reddog_ledger.documents.pages import render_page
from reddog_ledger.documents.report_sheets import as_csv
from reddog_ledger.reports import sections as parts
from reddog_ledger.reports.sections import Column, Section
from reddog_schemas.answers.reports import Report
from reddog_schemas.base import Chart
from reddog_schemas.text import printable

# This many columns fit across a portrait page.
_MOST_COLUMNS = 11
_MOST_WHEN_TURNED = 6
_MOST_WITH_PROSE = 7
_LONGEST_UNBROKEN = 20
WIDTH, HEIGHT = 900, 210
LEFT, RIGHT, TOP, BOTTOM = 80, 890, 10, 172
_LETTER = 7.5
"""The approximate width of a letter."""
_WIDEST_BAR = 44
_LONGEST_LABEL = 19
Scale = Callable[[float], float]


def write_report(report: "Report", file: File) -> None:
    """Write a report as `.csv`, `.xlsx`, `.html` or `.json`: whole, or not at all."""
    match report_extension(file):
        case ".json":
            write_text(file, report.model_dump_json(indent=2) + "\n")
        case ".csv":
            write_text(file, as_csv(report))
        case ".xlsx":
            # openpyxl takes longer to load than a dealer's whole command.
            from reddog_ledger.documents.report_workbook import save_workbook

            with output(file) as partial:
                save_workbook(report, partial)
        case _:
            write_text(file, as_page(report))


def report_extension(file: File) -> str:
    """The ending of a report file's name, in lower case, if `write_report` knows that format."""
    return checked_ending(file, "A report", [".csv", ".xlsx", ".html", ".json"])


class Text(NamedTuple):
    text: str
    classes: str = ""


Grid = list[list[Text]]
"""A table, with its headings in the first row."""


def as_page(report: Report) -> str:
    sections = [section for section in parts.sections(report) if section.rows]
    return render_page(
        "report.html",
        title=report.title,
        subtitle=parts.subtitle(report),
        issuer=printable(parts.issuer(report)),
        imprint=parts.imprint(report),
        notes=[printable(note) for note in report.notes],
        facts=[(title, printable(text)) for title, text in parts.notable_facts(report)],
        sections=[
            (
                section.title,
                section.chart and plot(section, section.chart),
                list(_grids(section.trimmed())) if section.worth_listing else [],
            )
            for section in sections
        ],
        landscape=any(map(_needs_landscape, sections)),
        checkpoint=parts.checkpoint_of(report),
        signers=parts.signers_of(report),
    )


def _needs_landscape(section: Section) -> bool:
    names = [column.name for column in section.trimmed().columns]
    return "summary" in names and len(names) > _MOST_WITH_PROSE


def _grids(section: Section) -> Iterator[Grid]:
    """Yield a section as one table or, if it is too wide, transposed a few rows at a time."""
    turned = len(section.columns) > _MOST_COLUMNS
    figures = [turned or section.is_figure(index) for index in range(len(section.columns))]
    heads = [
        Text(column.title, "figure" * (figure and not turned))
        for column, figure in zip(section.columns, figures, strict=True)
    ]
    lines = [
        [
            _text(column.text(value), figure, total=line is section.totals)
            for column, value, figure in zip(section.columns, line, figures, strict=True)
        ]
        for line in section.lines
    ]
    if not turned:
        yield [heads, *lines]
        return
    each = ceil(len(lines) / ceil(len(lines) / _MOST_WHEN_TURNED))
    for start in range(0, len(lines), each):
        yield [list(row) for row in zip(heads, *lines[start : start + each], strict=True)]


def _text(text: str, figure: bool, *, total: bool) -> Text:
    long = len(text) > _LONGEST_UNBROKEN
    classes = {"figure": figure, "long": long, "total": total, "faint": text == parts.NOT_COUNTED}
    return Text(printable(text), " ".join(name for name, holds in classes.items() if holds))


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
