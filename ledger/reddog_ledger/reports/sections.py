"""Any report, taken apart into facts and sections, so that a new report needs no new renderer."""

from datetime import date, datetime
from typing import Any, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from reddog_ledger.floor.counts import total
from reddog_ledger.money import format_money
from reddog_schemas.answers.reports import SUMMED, Report
from reddog_schemas.base import Shape, Unit

NOT_COUNTED = "not counted"
_SPELLINGS = {"buy ins": "buy-ins", "cash outs": "cash-outs", "over short": "over/short"}
_APART = {*Report.model_fields, "checkpoint", "to_be_signed_by"}


class Column(NamedTuple):
    name: str
    title: str
    unit: Unit | None
    default: object

    def text(self, value: object) -> str:
        if value is None:
            return NOT_COUNTED if self.unit is Unit.COUNTED else ""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int) and self.unit in (Unit.MONEY, Unit.COUNTED):
            return format_money(value)
        if isinstance(value, float):
            return f"{value:.2f}%" if self.unit is Unit.PERCENT else f"{value:.4g}"
        if isinstance(value, datetime):
            return f"{value:%Y-%m-%d %H:%M:%S}"
        return " ".join(value) if isinstance(value, tuple) else str(value)


class Section(NamedTuple):
    name: str
    title: str
    columns: list[Column]
    rows: list[tuple[Any, ...]]
    totals: tuple[Any, ...] | None


def subtitle(report: Report) -> str:
    days = str(report.day) + f" to {report.last_day}" * (report.last_day != report.day)
    return f"{days}, {report.status}, in {report.currency}"


def facts(report: Report) -> list[tuple[Column, Any]]:
    """The single figures, without the heading, the checkpoint and the lines to sign."""
    return [
        (column, getattr(report, column.name))
        for column in columns(type(report))
        if column.name not in _APART and not isinstance(getattr(report, column.name), tuple)
    ]


def sections(report: Shape) -> list[Section]:
    found = []
    for name, field in type(report).model_fields.items():
        row_type = get_args(field.annotation)[0] if get_origin(field.annotation) is tuple else None
        if isinstance(row_type, type) and issubclass(row_type, Shape):
            heads, rows = (
                columns(row_type),
                [tuple(dict(r).values()) for r in getattr(report, name)],
            )
            totals = _totals(rows) if SUMMED in field.metadata and len(rows) > 1 else None
            found.append(Section(name, _title(name), heads, rows, totals))
    return found


def columns(shape: type[Shape]) -> list[Column]:
    return [
        Column(name, field.title or _title(name), _unit(field), field.default)
        for name, field in shape.model_fields.items()
    ]


def _totals(rows: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    """Whole numbers add up. Ratios, days and names do not."""
    _, *figures = zip(*rows, strict=True)
    add_up = (not any(isinstance(v, float | str | date) for v in values) for values in figures)
    return "Total", *(total(v) if adds else None for v, adds in zip(figures, add_up, strict=True))


def _title(name: str) -> str:
    words = name.replace("_", " ")
    return _SPELLINGS.get(words, words).capitalize()


def _unit(field: FieldInfo) -> Unit | None:
    marks = [*field.metadata, *(m for arg in get_args(field.annotation) for m in get_args(arg))]
    return next((mark for mark in marks if isinstance(mark, Unit)), None)
