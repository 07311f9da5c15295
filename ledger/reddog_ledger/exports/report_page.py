"""Any report as one page that needs no other file, and prints."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from reddog_ledger.exports.charts import plot
from reddog_ledger.exports.pages import render_page
from reddog_ledger.reports import sections as parts
from reddog_ledger.reports.sections import Section
from reddog_schemas.answers.reports import Report
from reddog_schemas.text import printable

# This many columns fit across a portrait page.
_MOST_COLUMNS = 11
_MOST_WHEN_TURNED = 6
_MOST_WITH_PROSE = 7
_LONGEST_UNBROKEN = 20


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
