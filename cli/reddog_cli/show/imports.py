"""What an import did, or would do."""

from collections.abc import Iterator

from reddog_cli.show.layout import paragraph
from reddog_cli.show.receipts import warnings
from reddog_ledger import format_money as money
from reddog_ledger.display import quoted
from reddog_schemas.answers.imports import Imported

_NOUNS = {"players": "player", "cage": "slip", "hands": "hand"}


def imported(done: Imported) -> Iterator[str]:
    yield from paragraph(_outcome(done))
    if done.first_day:
        yield from paragraph(_figures(done))
    if done.unread_columns:
        yield from paragraph(f"Columns not read: {', '.join(map(quoted, done.unread_columns))}.")
    yield from warnings(done.warnings)
    if done.irregularities and not done.dry_run:
        yield f"Listed among the exceptions: {_some(done.irregularities, 'warning')}."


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
