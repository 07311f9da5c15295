"""What the pit should look at now."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import takewhile
from typing import Any

from reddog_ledger.game.hand import Hand
from reddog_ledger.projections import periods, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.reports.cash_days import is_reportable, sums_by_person
from reddog_ledger.reports.witnesses import witness_list
from reddog_ledger.state import streams
from reddog_ledger.state.counts import Figures
from reddog_ledger.state.currency import was_identified
from reddog_ledger.state.folded import Table
from reddog_ledger.state.refs import digest_of
from reddog_ledger.state.trays import running_period
from reddog_ledger.state.words import subject_in_words
from reddog_ledger.subjects import clock
from reddog_ledger.subjects.catalogue import describe
from reddog_schemas.answers.floor import Alert, FloorTable
from reddog_schemas.money import format_money as money

CALLS_LAST = timedelta(hours=1)
"""A call that nobody has acknowledged by then is of no more use."""


def alerts(books: Books, tables: Sequence[FloorTable]) -> tuple[Alert, ...]:
    """The gravest kind comes first."""
    return (
        *(
            Alert(kind="clock", text=clock.doubt_in_words(books, d))
            for d in [books.clock_doubt()]
            if d
        ),
        *(call for call in _calls(books) if not call.acknowledged_by),
        *_near_the_cash_line(books),
        *_silent_witnesses(books),
        *_low_trays(books, tables),
        *_open_disputes(books),
    )


def _alert(books: Books, kind: str, same_while: object, text: str, **about: Any) -> Alert:
    """Once `same_while` changes, it is a new alert, which must be acknowledged again."""
    key = f"{kind}-{digest_of(str(same_while))[:16]}"
    seen = books.last(streams.alert(key))
    return Alert(kind=kind, text=text, key=key, acknowledged_by=seen.by if seen else None, **about)


def _calls(books: Books) -> Iterator[Alert]:
    latest = books.latest_first(streams.CALLS)
    for record in takewhile(lambda each: books.now <= each.at + CALLS_LAST, latest):
        if (call := record.event).type == "SupervisorCalled":
            text = f"{describe(call)}, at {books.house.calendar.local(record.at):%H:%M}."
            yield _alert(books, "call", record.position, text, table=call.table, player=call.player)


def _near_the_cash_line(books: Books) -> Iterator[Alert]:
    """Cash goes by the clock's day, even after an early close."""
    day, limits = books.house.calendar.day_of(books.now), books.house.thresholds
    line = limits.cash_reportable
    near = books.house.patterns_at(None).structuring_from
    for (player, way), total in sums_by_person(books, day, books.position).most_common():
        if total > 0 and 100 * total >= near * line:
            where = "above" if is_reportable(limits, total) else "near"
            text = (
                f"{player}'s cash {way} today is {money(total)}, {where} the line of {money(line)}."
            )
            text += " Nobody has seen their document." * (not was_identified(books, player))
            yield _alert(books, "cash", (str(day), player, way, where), text, player=player)


def _silent_witnesses(books: Books) -> Iterator[Alert]:
    for row in witness_list(books).witnesses:
        if row.warning:
            yield _alert(books, "witness", (row.url, row.state, row.size), row.warning)


def _low_trays(books: Books, tables: Sequence[FloorTable]) -> Iterator[Alert]:
    for table in tables:
        if table.tray_needs:
            down = f"{table.table}'s tray is down to {money(table.tray or 0)}"
            text = f"{down}, {table.tray_is_low_for}. It needs a fill of {money(table.tray_needs)}."
            fills = running_figures(books, table.table).fills
            same_while = books.table(table.table).opened, fills
            yield _alert(books, "tray", same_while, text, table=table.table)


def running_figures(books: Books, table: str) -> Figures:
    return _figures(books, running_period(books, table))


def _figures(books: Books, period: int) -> Figures:
    return totals.counted(books.db, [periods.by_id(books.db, period)])[0].latest


def fill_needed(books: Books, table: Table, now: Figures, hand: Hand | None) -> tuple[int, str]:
    """How much a tray needs, and why. It is held to its opening count, which no recount lowers."""
    if (held := now.expected_tray) is None:
        return 0, ""
    full, rules = _figures(books, table.opened).opener or now.opener or 0, table.rules
    ante = max(hand.antes.values(), default=0) if hand else 0
    greatest_win = ante * max(2 * max(rules.pays), rules.trips_pay)
    if held < full // 4:
        why = f"under a quarter of the {money(full)} that it opened with"
    elif held < greatest_win:
        why = f"and the last ante of {money(ante)} could win {money(greatest_win)}"
    else:
        return 0, ""
    needed = max(full, greatest_win) - held
    return needed + -needed % max(rules.chips), why


def _open_disputes(books: Books) -> Iterator[Alert]:
    for case in books.pending_disputes():
        if case.resolution is None:
            claim, about = case.claim, subject_in_words(case.claim)
            text = f"{case.id} is open: {claim.player} claims {money(claim.amount)} on {about}."
            text += " The regulator has not been told." * case.owes_notice
            yield _alert(books, "dispute", case.id, text, dispute=case.id)
