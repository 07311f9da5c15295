"""What the pit should look at now. An alert lasts as long as its cause, and is not logged."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reddog_ledger.books.books import Books
from reddog_ledger.reports.cash_days import cash_of_days, is_reportable
from reddog_ledger.reports.witnesses import witness_list
from reddog_ledger.rules import clock
from reddog_ledger.rules.cash import was_identified
from reddog_ledger.rules.words import subject_in_words
from reddog_schemas.answers.floor import Alert, FloorTable
from reddog_schemas.money import format_money as money


def alerts(books: Books, tables: Sequence[FloorTable]) -> tuple[Alert, ...]:
    """The gravest kind comes first."""
    texts = {
        "clock": _clock(books),
        "cash": _near_the_cash_line(books),
        "witness": (row.warning for row in witness_list(books).witnesses if row.warning),
        "tray": _low_trays(tables),
        "dispute": _open_disputes(books),
    }
    return tuple(Alert(kind=kind, text=text) for kind, each in texts.items() for text in each)


def _clock(books: Books) -> Iterator[str]:
    if doubt := books.clock_doubt():
        yield clock.in_words(books, doubt)


def _near_the_cash_line(books: Books) -> Iterator[str]:
    """Cash goes by the clock's day, even after an early close."""
    day, limits = books.house.calendar.day_of(books.now), books.house.thresholds
    line = limits.cash_reportable
    near, totals = books.house.patterns_at(None).structuring_from, Counter[tuple[str, str]]()
    for _, row in cash_of_days(books, day, day):
        player = books.player(row.player).id
        totals[player, "in"] += row.cash_in
        totals[player, "out"] += row.cash_out
    for (player, way), total in totals.most_common():
        if total > 0 and 100 * total >= near * line:
            where = "above" if is_reportable(limits, total) else "near"
            yield (
                f"{player}'s cash {way} today is {money(total)}, {where} the line of {money(line)}."
                + ("" if was_identified(books, player) else " Nobody has seen their document.")
            )


def _low_trays(tables: Sequence[FloorTable]) -> Iterator[str]:
    for table in tables:
        if table.tray_is_low:
            yield f"{table.table}'s tray is down to {money(table.tray or 0)}, and needs a fill."


def _open_disputes(books: Books) -> Iterator[str]:
    for case in books.disputes():
        if case.resolution is None:
            claim, about = case.claim, subject_in_words(case.claim)
            yield (
                f"{case.id} is open: {claim.player} claims {money(claim.amount)} on {about}."
                + (" The regulator has not been told." if case.owes_notice else "")
            )
