"""The answer to a command, made from its last record alone, so that a repeat gets the same one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Any, cast

from reddog_ledger.game.odds import house_edge
from reddog_ledger.game.rules import pay_table
from reddog_ledger.projections import accounts, entries, notable, periods, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.totals import drawer_line
from reddog_ledger.reports.cash_days import crossing_warnings, filing_warnings
from reddog_ledger.reports.heading import clock_notes
from reddog_ledger.reports.players import namesakes
from reddog_ledger.state import streams
from reddog_ledger.state.counts import Period, difference
from reddog_ledger.state.debts import debts_of
from reddog_ledger.state.words import outstanding_in_words, rules_in_words
from reddog_ledger.store import side_tables
from reddog_ledger.subjects import catalogue
from reddog_ledger.subjects.catalogue import entry_in_words
from reddog_ledger.values.calendar import ONE_DAY, from_micros
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.cage import (
    DrawerLine,
    DrawerReceipt,
    DrawerRow,
    Drawers,
    PrintedReceipt,
)
from reddog_schemas.answers.errors import Caution
from reddog_schemas.answers.receipts import (
    DayReceipt,
    Entry,
    MonthReceipt,
    PlayerReceipt,
    Receipt,
    TableReceipt,
)
from reddog_schemas.errors import Refused, caution, step
from reddog_schemas.events.house import DayClosed, MonthClosed
from reddog_schemas.money import format_money
from reddog_schemas.reads import ListDrawers, PrintReceipt
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules


def entry_fields(books: Books, record: Record) -> dict[str, Any]:
    return entry_in_words(record, books.house.calendar.zone)


def entry(books: Books, record: Record) -> Entry:
    return Entry(**entry_fields(books, record))


def receipt(books: Books, record: Record) -> Receipt:
    """Make the most detailed kind of receipt that the record allows."""
    event = record.acted_on
    if event.type == "SlipEntered":
        return table_receipt(books, record)
    if event.type == "CashReportFiled":
        cautions = tuple(filing_warnings(books, event, record.position))
        return Receipt(**entry_fields(books, record), cautions=cautions)
    if getattr(event, "player", None):
        return player_receipt(books, record)
    return Receipt(**entry_fields(books, record))


def player_receipt(books: Books, record: Record) -> PlayerReceipt:
    player = books.player(_field(record, "player"), record.position).id
    balance, in_play = accounts.funds(books.db, player, record.position)
    cautions = crossing_warnings(books, record)
    if balance < 0:
        owes = f"{player} owes {format_money(-balance)}, and cannot ante until it is covered."
        cautions += [caution("player_owes", owes)]
    return PlayerReceipt(
        **entry_fields(books, record),
        cautions=(*cautions, *_cautions(books, record)),
        player=player,
        balance=balance,
        in_play=in_play,
        owed=debts_of(books, player, record.position).owed,
    )


def players_copy(books: Books, read: PrintReceipt) -> PrintedReceipt:
    """The warnings were for whoever entered it."""
    return printed_receipt(books, books.record(read.position)).model_copy(update={"cautions": ()})


def printed_receipt(books: Books, record: Record) -> PrintedReceipt:
    if (event := record.event).type != "BoughtIn" and event.type != "CashedOut":
        raise Refused(
            "no_receipt",
            f"Record {record.position} is neither a buy-in nor a cash-out.",
            steps=[step("report statement", "PLAYER", purpose="Their numbers are in")],
        )
    return PrintedReceipt(
        **dict(player_receipt(books, record)),
        amount=event.amount,
        currency=books.house.currency,
        tender=event.tender,
        table=_field(record, "table"),
        drawer=event.drawer.id if event.drawer else None,
        reversed=books.last(streams.reversal(record.position)) is not None,
    )


def _cautions(books: Books, record: Record) -> Iterator[Caution]:
    if catalogue.is_large(books.house, record):
        line = format_money(books.house.controls_at(record.position).large)
        cause = f"That is a large amount, above {line}, and is listed among the exceptions."
        yield caution("large", cause)
    event, position = record.event, record.position
    if event.type == "PlayerMerged" and books.player(event.into).excluded_on(record.day):
        yield caution("player_excluded", f"{event.into} is excluded, under each of their ids.")
    if event.type in ("PlayerAdded", "PlayerRenamed"):
        player = _field(record, "player")
        if name := side_tables.name_of(books.db, "player", player):
            yield from namesakes(books, player, name)
    hand = books.open_hand(event.table) if event.type == "RulesChanged" else None
    if hand and hand.opened.rules < position:
        yield caution("old_limits", f"{hand.id} keeps the limits that it opened with.")
    if unusual := odd_opening(books, record):
        yield caution("unusual_rules", f"{unusual}.")


def _missing_from_the_box(
    books: Books, record: Record, period: Period, short: int
) -> Iterator[Caution]:
    """A count of the notes alone leaves out the slips for checks, cards and wires."""
    taken = Counter[str]()
    for row in entries.of_period(books.db, period, "buy-in"):
        if row.tender != "cash" and row.position <= record.position:
            taken[row.tender] += row.amount
    if slips := [f"{format_money(amount)} by {tender}" for tender, amount in (+taken).items()]:
        yield caution(
            "drop_short",
            f"The drop is {format_money(short)} below the buy-ins, which include "
            f"{' and '.join(slips)}. If only the cash was counted, enter those as a further drop.",
        )


def table_receipt(books: Books, record: Record) -> TableReceipt:
    db, event, after, cautions = books.db, record.event, record.position + 1, list[Caution]()
    table = _field(record, "table")
    if period_id := _field(record, "period"):
        period = periods.by_id(db, period_id)
    elif event.type == "TrayRecounted":
        period = periods.first_of(periods.bounded_by(db, table, event.position))
    else:
        period = periods.first_of(periods.latest(db, table, before=after))
    [counts] = totals.counted(db, [period])
    if event.type == "TableOpened" and (off := totals.opener_variance(db, counts, after)):
        by = format_money(off, signed=True)
        cautions += [caution("opener_differs", f"The opener differs from the last closer by {by}.")]
    figures, ended = counts.before(after), period.ended is not None and period.ended < after
    if event.type == "SlipEntered" and event.kind == "drop" and (figures.drop_variance or 0) < 0:
        cautions += _missing_from_the_box(books, record, period, -(figures.drop_variance or 0))
    state = books.log.last(streams.table(table), record.position) or record
    return TableReceipt(
        **entry_fields(books, record),
        cautions=(*cautions, *_cautions(books, record)),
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
        tray_over_short=figures.tray_over_short,
        not_counted=tuple(figures.missing()) if ended else (),
        checkpoint=None,
    )


def _field(record: Record, name: str) -> Any:
    event = record.acted_on
    return getattr(event, name, None)


def odd_opening(books: Books, record: Record) -> str | None:
    """A sentence if this record opens a table with other rules than its last, or unusual odds."""
    if (opened := record.event).type != "TableOpened":
        return None
    before = books.log.last(streams.table(opened.table), record.position - 1)
    last = books.rules_at(before.position) if before else None
    oddities = ["other rules than its last"] if last and last != opened.rules else []
    # A house that pays other odds is told once, unless those odds favour the players.
    if pay_table(opened.rules) != pay_table(Rules()):
        is_new = not last or pay_table(last) != pay_table(opened.rules)
        if (edge := house_edge(opened.rules)) <= 0 or is_new:
            oddities.append(f"an unusual pay table (house edge {float(edge):.1%})")
    if not oddities:
        return None
    return f"{opened.table} opened with {' and '.join(oddities)}: {rules_in_words(opened.rules)}"


def drawers_of_days(books: Books, first: date, last: date) -> tuple[DrawerLine, ...]:
    """Those opened in these days, and any of an earlier, closed day whose result they changed."""
    closes, lines = notable.closes(books.db), []
    for opened in entries.drawers_of_days(books.db, first, last):
        line = drawer_line(books.db, books, opened, closes.get(last))
        if first <= line.day <= last:
            lines.append(line)
        elif line.day < first and line.day in closes:
            before = drawer_line(
                books.db, books, opened, closes.get(first - ONE_DAY) or closes[line.day]
            )
            lines += [line] if _results(before) != _results(line) else []
    return tuple(sorted(lines, key=lambda line: (natural_order(line.drawer), line.opened)))


def _results(line: DrawerLine) -> tuple[int | None, int | None]:
    return line.cash_over_short, line.chips_over_short


def drawer_list(books: Books, read: ListDrawers) -> Drawers:
    rows = (
        DrawerRow(
            **dict(drawer_line(books.db, books, drawer.opened)),
            open=drawer.is_open,
            opened_by=books.record(drawer.opened).by,
        )
        for drawer in sorted(books.drawers(), key=lambda drawer: natural_order(drawer.id))
    )
    return Drawers(drawers=tuple(rows))


def drawer_receipt(books: Books, record: Record) -> DrawerReceipt:
    named = record.event.drawer if record.event.type == "DrawerMoved" else record.event
    line = drawer_line(books.db, books, getattr(named, "opened", record.position), record.position)
    return DrawerReceipt(
        **entry_fields(books, record),
        cautions=tuple(_against_the_last_closer(books, record, line)),
        drawer=line.drawer,
        open=line.closed is None,
        cash_over_short=line.cash_over_short,
        chips_over_short=line.chips_over_short,
    )


def _against_the_last_closer(books: Books, record: Record, line: DrawerLine) -> Iterator[Caution]:
    if record.event.type != "DrawerOpened":
        return
    earlier = books.log.latest_first(streams.drawer(line.drawer), record.position - 1)
    if opening := next((each for each in earlier if each.event.type == "DrawerOpened"), None):
        last = drawer_line(books.db, books, opening.position, record.position)
        for what, now, then in (
            ("cash", line.opening_cash, last.closing_cash),
            ("chips", line.opening_chips, last.closing_chips),
        ):
            if off := difference(now, then):
                by = format_money(off, signed=True)
                yield caution(
                    "opener_differs", f"The count of {what} differs from the last by {by}."
                )


def day_receipt(books: Books, record: Record) -> DayReceipt:
    closed = cast(DayClosed, record.event)
    closes = [each.event for each in books.stream(streams.DAYS)] if closed.through else []
    together = (e.day for e in closes if e.type == "DayClosed" and e.through == closed.through)
    notes = clock_notes(books, closed.day, closed.day, record.position)
    return DayReceipt(
        **entry_fields(books, record),
        totals=closed.totals,
        outstanding=outstanding_in_words(closed),
        checkpoint=None,
        audited_since=closed.audit.since if closed.audit else 0,
        closed=tuple(together) or (closed.day,),
        cautions=tuple(caution("clock_in_doubt", note) for note in notes),
    )


def month_receipt(books: Books, record: Record) -> MonthReceipt:
    closed, cautions = cast(MonthClosed, record.event), []
    if uncounted := closed.totals["uncounted_periods"]:
        left_out = f"Periods left out for want of a count: {uncounted:,}."
        cautions += [
            caution("uncounted", f"{left_out} Each will be an amendment once it is counted.")
        ]
    return MonthReceipt(
        **entry_fields(books, record),
        month=closed.month,
        filed_win=closed.totals["counted_win"],
        totals=closed.totals,
        checkpoint=None,
        cautions=tuple(cautions),
    )
