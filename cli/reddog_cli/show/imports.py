"""What an import did, or would do."""

from collections.abc import Iterator, Sequence

from reddog_cli.show.layout import paragraph, table
from reddog_cli.show.receipts import warnings
from reddog_ledger import format_money as money
from reddog_ledger.display import quoted
from reddog_schemas.answers.imports import Imported, Preview, SheetTotal

_NOUNS = {"players": "player", "cage": "slip", "hands": "hand"}


def imported(done: Imported) -> Iterator[str]:
    if done.dry_run and done.preview and done.preview.rows:
        yield from _preview(done.preview)
    yield from paragraph(_outcome(done))
    if done.first_day:
        yield from paragraph(_figures(done))
    if done.unread_columns:
        yield from paragraph(f"Columns not read: {', '.join(map(quoted, done.unread_columns))}.")
    yield from warnings(done.warnings)
    if done.irregularities and not done.dry_run:
        yield f"Listed among the exceptions: {_some(done.irregularities, 'warning')}."


def _preview(preview: Preview) -> Iterator[str]:
    filled = [at for at, _ in enumerate(preview.columns) if any(row[at] for row in preview.rows)]
    heads, *rows = ([row[at] for at in filled] for row in (preview.columns, *preview.rows))
    yield from table([head.capitalize() for head in heads], rows)
    if more := preview.length - len(rows):
        yield f"... and {_some(more, 'more row')}."
    yield ""
    if preview.totals:
        tender = ["Tender"] if preview.totals[0].tender else []
        heads = ["Gaming day", "Type", *tender, "Rows", "Amount"]
        yield from table(heads, [[c for c in row if c] for row in _totals(preview.totals)])
        yield ""


def _totals(totals: Sequence[SheetTotal]) -> Iterator[list[str]]:
    """Each day's totals, and below them those for all days and all tenders where they differ."""
    groups: dict[tuple[str, str, str], list[SheetTotal]] = {}
    for each in totals:
        groups.setdefault((str(each.day), each.type, each.tender or ""), []).append(each)
    for each in totals if len({each.day for each in totals}) > 1 else ():
        groups.setdefault(("all", each.type, each.tender or ""), []).append(each)
    for each in totals if len({each.tender for each in totals}) > 1 else ():
        groups.setdefault(("all", each.type, "all"), []).append(each)
    for key in sorted(groups, key=lambda key: (key[0], key[1], key[2] == "all", key[2])):
        rows, amount = sum(e.rows for e in groups[key]), sum(e.amount for e in groups[key])
        yield [*key, f"{rows:,}", money(amount)]


def _outcome(done: Imported) -> str:
    new = _some(done.added, f"new {_NOUNS[done.kind]}")
    known = f", and {done.skipped:,} known already" * bool(done.skipped)
    if done.position:
        return f"#{done.position} Imported {new}{known}."
    return (
        f"{'Dry run: the' if done.dry_run else 'The'} sheet has {new}{known}. Nothing was written."
    )


def _figures(done: Imported) -> str:
    days = f"day {done.first_day}"
    if done.last_day != done.first_day:
        days = f"days {done.first_day} to {done.last_day}"
    sums = f"house win {money(done.win)}"
    if done.kind == "cage":
        sums = f"buy-ins {money(done.buy_ins)}, cash-outs {money(done.cash_outs)}"
    late = f" For days already closed: {_some(done.prior_day_items, 'prior-day item')}."
    return f"Gaming {days}: {sums}.{late * bool(done.prior_day_items)}"


def _some(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
