"""Any report, taken apart into facts and sections, so that a new report needs no new renderer."""

from datetime import date, datetime
from typing import Any, NamedTuple, TypeVar, get_args, get_origin
from zoneinfo import ZoneInfo

from pydantic.fields import FieldInfo

from reddog_ledger.state.counts import hold, total
from reddog_ledger.values import clock
from reddog_schemas.answers.reports import SUMMED, Report
from reddog_schemas.base import Chart, Decimals, Shape, Unit
from reddog_schemas.money import format_money

M = TypeVar("M")

NOT_COUNTED = "not counted"
_NONE_DUE = ""
"""Stands for the counts of a table that had no period, which no total waits for."""
_SPELLINGS = {
    "buy ins": "buy-ins",
    "cash outs": "cash-outs",
    "over short": "over/short",
    "prior day items": "prior-day items",
    "p value": "p-value",
}
_APART = {*Report.model_fields, "checkpoint", "to_be_signed_by"}


class Column(NamedTuple):
    name: str
    title: str
    unit: Unit | None
    default: object
    decimals: int
    """The decimal places to show of a figure that is not whole."""

    @property
    def is_money(self) -> bool:
        return self.unit in (Unit.MONEY, Unit.COUNTED)

    def text(self, value: object) -> str:
        if value is None:
            return NOT_COUNTED if self.unit is Unit.COUNTED else ""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int) and self.is_money:
            return format_money(value)
        if isinstance(value, float):
            return f"{value:,.{self.decimals}f}" + "%" * (self.unit is Unit.PERCENT)
        if isinstance(value, datetime):
            return f"{value:%Y-%m-%d %H:%M:%S}"
        return " ".join(value) if isinstance(value, tuple) else str(value)


class Section(NamedTuple):
    name: str
    title: str
    columns: list[Column]
    rows: list[tuple[Any, ...]]
    totals: tuple[Any, ...] | None
    chart: Chart | None

    @property
    def lines(self) -> list[tuple[Any, ...]]:
        return [*self.rows, self.totals] if self.totals else self.rows

    @property
    def worth_listing(self) -> bool:
        return bool(self.rows) and not (self.chart and self.chart.instead)

    def is_figure(self, index: int) -> bool:
        """Whether the column holds numbers, which are set to the right."""
        numbers = (type(row[index]) in (int, float) for row in self.rows)
        return self.columns[index].unit is not None or any(numbers)

    def column(self, name: str) -> tuple[Column, list[Any]]:
        index = [column.name for column in self.columns].index(name)
        values = (row[index] for row in self.rows)
        return self.columns[index], [None if each == _NONE_DUE else each for each in values]

    def trimmed(self) -> "Section":
        """The section without the columns that hold only their default, or nothing."""
        return self.without(
            {
                column.name
                for index, column in enumerate(self.columns)
                if all(r[index] == column.default or not column.text(r[index]) for r in self.rows)
            }
        )

    def without(self, names: set[str]) -> "Section":
        kept = [index for index, column in enumerate(self.columns) if column.name not in names]
        return self._replace(
            columns=[self.columns[index] for index in kept],
            rows=[tuple(row[index] for index in kept) for row in self.rows],
            totals=self.totals and tuple(self.totals[index] for index in kept),
        )


def subtitle(report: Report) -> str:
    days = str(report.day) + f" to {report.last_day}" * (report.last_day != report.day)
    return f"{days}, {report.status}, in {report.currency}"


def issuer(report: Report) -> str:
    """The house's name and licence, as far as it has set them."""
    licence = report.licence and f"Licence {report.licence}"
    return ", ".join(filter(None, [report.house, licence]))


def made_at(report: Report) -> datetime:
    return clock.now().astimezone(ZoneInfo(report.timezone))


def imprint(report: Report) -> str:
    return f"Made {made_at(report):%Y-%m-%d %H:%M %Z} by reddog {report.version}"


def facts(report: Report) -> list[tuple[Column, Any]]:
    """The single figures, without the heading, the checkpoint and the lines to sign."""
    return [
        (column, getattr(report, column.name))
        for column in columns(type(report))
        if column.name not in _APART and not isinstance(getattr(report, column.name), tuple)
    ]


def notable_facts(report: Report) -> list[tuple[str, str]]:
    """Each fact's title and text, leaving out those that are blank or only a default."""
    texts = ((c.title, c.text(value)) for c, value in facts(report) if value != c.default)
    return [(title, text) for title, text in texts if text]


def checkpoint_of(report: Report) -> str | None:
    return getattr(report, "checkpoint", None)


def signers_of(report: Report) -> tuple[str, ...]:
    return getattr(report, "to_be_signed_by", ())


def sections(report: Shape) -> list[Section]:
    found = []
    for name, field in type(report).model_fields.items():
        row_type = get_args(field.annotation)[0] if get_origin(field.annotation) is tuple else None
        if isinstance(row_type, type) and issubclass(row_type, Shape):
            rows = [_cells(row) for row in getattr(report, name)]
            is_summed = SUMMED in field.metadata and len(rows) > 1
            totals = _totals(list(row_type.model_fields), rows) if is_summed else None
            title, chart = field.title or _title(name), _mark(field, Chart)
            found.append(Section(name, title, columns(row_type), rows, totals, chart))
    return found


def _cells(row: Shape) -> tuple[Any, ...]:
    absent = _NONE_DUE if getattr(row, "periods", 1) == 0 else None
    return tuple(absent if value is None else value for _, value in row)


def columns(shape: type[Shape]) -> list[Column]:
    return [
        Column(
            name,
            field.title or _title(name),
            _mark(field, Unit),
            field.default,
            decimals=(_mark(field, Decimals) or Decimals(2)).places,
        )
        for name, field in shape.model_fields.items()
    ]


def _totals(names: list[str], rows: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    """The row of totals. Whole numbers are summed, and a hold is worked out from the sums."""
    totals: dict[str, Any] = {}
    for name, *values in zip(names, *rows, strict=True):
        if any(isinstance(each, float | str | date) and each != _NONE_DUE for each in values):
            totals[name] = None
        else:
            due = [each for each in values if each != _NONE_DUE]
            totals[name] = total(due) if due else _NONE_DUE
    if "hold" in totals:
        totals["hold"] = hold(totals.get("counted_win"), totals.get("drop"))
    return tuple((totals | {names[0]: "Total"}).values())


def _title(name: str) -> str:
    words = name.replace("_", " ")
    return _SPELLINGS.get(words, words).capitalize()


def _mark(field: FieldInfo, kind: type[M]) -> M | None:
    marks = [*field.metadata, *(m for arg in get_args(field.annotation) for m in get_args(arg))]
    return next((mark for mark in marks if isinstance(mark, kind)), None)
