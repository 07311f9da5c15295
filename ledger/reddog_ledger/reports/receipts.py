"""The answer to a command, made from its last record alone, so that a repeat gets the same one."""

from typing import Any

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.money import format_money
from reddog_ledger.projections import accounts, periods
from reddog_ledger.reports.cash import crossing_warnings
from reddog_ledger.reports.openings import oddity
from reddog_ledger.rules import streams
from reddog_ledger.rules.calendar import from_micros
from reddog_ledger.rules.entries import in_words
from reddog_schemas.answers.receipts import Entry, PlayerReceipt, Receipt, TableReceipt
from reddog_schemas.record import Record


def entry_fields(books: Books, record: Record) -> dict[str, Any]:
    return in_words(record, books.house.calendar.zone)


def entry(books: Books, record: Record) -> Entry:
    return Entry(**entry_fields(books, record))


def receipt(books: Books, record: Record) -> Receipt:
    """Make the most detailed kind of receipt that the record allows."""
    event = record.event.original if record.event.type == "Reversed" else record.event
    if event.type == "SlipEntered":
        return table_receipt(books, record)
    if hasattr(event, "player"):
        return player_receipt(books, record)
    return Receipt(**entry_fields(books, record))


def player_receipt(books: Books, record: Record) -> PlayerReceipt:
    player: str = _field(record, "player")
    balance, in_play = accounts.funds(books.db, player, record.position)
    owes = [f"{player} owes {format_money(-balance)}, and cannot ante until it is covered."]
    warnings = (*crossing_warnings(books, record), *owes * (balance < 0))
    return PlayerReceipt(
        **entry_fields(books, record),
        warnings=warnings,
        player=player,
        balance=balance,
        in_play=in_play,
    )


def table_receipt(
    books: Books, record: Record, checkpoint: str | None = None, warnings: tuple[str, ...] = ()
) -> TableReceipt:
    db, event, after = books.db, record.event, record.position + 1
    table = _field(record, "table")
    if period_id := _field(record, "period"):
        period = periods.by_id(db, period_id)
    elif event.type == "TrayRecounted":
        period = periods.first_of(periods.bounded_by(db, table, event.position))
    else:
        period = periods.first_of(periods.latest(db, table, before=after))
    [counts] = days.counted(db, [period])
    if event.type == "TableOpened" and (off := days.opener_variance(db, counts, after)):
        difference = format_money(off, signed=True)
        warnings += (f"The opener differs from the last closer by {difference}.",)
    warnings += tuple(f"{words}." for words in [oddity(books, record)] if words)
    figures, ended = counts.before(after), period.ended is not None and period.ended < after
    state = books.log.last(streams.table(table), record.position) or record
    return TableReceipt(
        **entry_fields(books, record),
        warnings=warnings,
        table=table,
        open=state.event.type != "TableClosed",
        rules=_field(state, "rules"),
        slip=_field(record, "slip"),
        period=period.id,
        period_day=period.day,
        period_began=books.house.calendar.local(from_micros(period.started_at)),
        win=figures.win if ended else None,
        counted_win=figures.counted_win,
        over_short=figures.over_short,
        not_counted=tuple(figures.missing()) if ended else (),
        checkpoint=checkpoint,
    )


def _field(record: Record, name: str) -> Any:
    event = record.event.original if record.event.type == "Reversed" else record.event
    return getattr(event, name, None)
