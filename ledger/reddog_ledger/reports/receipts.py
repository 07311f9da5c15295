"""The answer to a command, made from its last record alone, so that a repeat gets the same one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.projections import accounts, entries, periods
from reddog_ledger.reports.cash_warnings import crossing_warnings, filing_warnings
from reddog_ledger.reports.openings import oddity
from reddog_ledger.rules import cash, streams
from reddog_ledger.rules.calendar import from_micros
from reddog_ledger.rules.counts import Period, difference
from reddog_ledger.rules.entries import in_words
from reddog_schemas.answers.cage import PrintedReceipt
from reddog_schemas.answers.receipts import Entry, PlayerReceipt, Receipt, TableReceipt
from reddog_schemas.errors import Refused, step
from reddog_schemas.money import format_money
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
    if event.type == "CashReportFiled":
        warnings = tuple(filing_warnings(books, event, record.position))
        return Receipt(**entry_fields(books, record), warnings=warnings)
    if getattr(event, "player", None):
        return player_receipt(books, record)
    return Receipt(**entry_fields(books, record))


def player_receipt(books: Books, record: Record) -> PlayerReceipt:
    player = books.player(_field(record, "player"), record.position).id
    balance, in_play = accounts.funds(books.db, player, record.position)
    owes = [f"{player} owes {format_money(-balance)}, and cannot ante until it is covered."]
    warnings = (*crossing_warnings(books, record), *owes * (balance < 0), *_cautions(books, record))
    return PlayerReceipt(
        **entry_fields(books, record),
        warnings=warnings,
        player=player,
        balance=balance,
        in_play=in_play,
    )


def printed_receipt(books: Books, position: int, *, with_warnings: bool = False) -> PrintedReceipt:
    """The warnings are for whoever enters it. A copy for the player has none."""
    record = books.record(position)
    if (event := record.event).type != "BoughtIn" and event.type != "CashedOut":
        raise Refused(
            "no_receipt",
            f"Record {position} is neither a buy-in nor a cash-out.",
            steps=[step("report statement", "PLAYER", purpose="Their numbers are in")],
        )
    entered = player_receipt(books, record)
    return PrintedReceipt(
        **dict(entered if with_warnings else entered.model_copy(update={"warnings": ()})),
        amount=event.amount,
        currency=books.house.currency,
        tender=event.tender,
        table=_field(record, "table"),
        drawer=event.drawer.id if event.drawer else None,
        reversed=books.last(streams.reversal(position)) is not None,
    )


def _cautions(books: Books, record: Record) -> Iterator[str]:
    if cash.is_large(books.house, record):
        line = format_money(books.house.controls_at(record.position).large)
        yield f"That is a large amount, above {line}, and is listed among the exceptions."
    event, position = record.event, record.position
    if event.type == "PlayerMerged" and books.player(event.into).excluded_on(record.day):
        yield f"{event.into} is excluded, under each of their ids."
    hand = books.open_hand(event.table) if event.type == "RulesChanged" else None
    if hand and hand.opened.rules < position:
        yield f"{hand.id} keeps the limits that it opened with."


def _missing_from_the_box(
    books: Books, record: Record, period: Period, short: int
) -> Iterator[str]:
    """A count of the notes alone leaves out the slips for checks, cards and wires."""
    taken = Counter[str]()
    for row in entries.buy_ins_of(books.db, period.table, period.id, record.position):
        taken[row.tender] += row.amount if row.tender != "cash" else 0
    if slips := [f"{format_money(amount)} by {tender}" for tender, amount in (+taken).items()]:
        yield (
            f"The drop is {format_money(short)} below the buy-ins, which include "
            f"{' and '.join(slips)}. If only the cash was counted, enter those as a further drop."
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
        by = format_money(off, signed=True)
        warnings += (f"The opener differs from the last closer by {by}.",)
    if unusual := oddity(books, record):
        warnings += (f"{unusual}.",)
    figures, ended = counts.before(after), period.ended is not None and period.ended < after
    if event.type == "SlipEntered" and event.kind == "drop" and (figures.drop_variance or 0) < 0:
        warnings += (*_missing_from_the_box(books, record, period, -(figures.drop_variance or 0)),)
    warnings += (*_cautions(books, record),)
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
        tray_over_short=difference(figures.closer, figures.expected_tray),
        not_counted=tuple(figures.missing()) if ended else (),
        checkpoint=checkpoint,
    )


def _field(record: Record, name: str) -> Any:
    event = record.event.original if record.event.type == "Reversed" else record.event
    return getattr(event, name, None)
