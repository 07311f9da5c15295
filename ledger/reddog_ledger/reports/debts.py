"""What is owed each way, the chips that nothing explains, and those that have not come back."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date

from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.projections import accounts, entries
from reddog_ledger.projections.books import Books
from reddog_ledger.state.debts import debt_records
from reddog_ledger.state.postings import Account, gains
from reddog_ledger.subjects.catalogue import postings
from reddog_ledger.subjects.staff import table_in
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.reports import ChipsOut, DebtLine, UnexplainedLine
from reddog_schemas.record import Record

_WITHOUT_THE_PLAYER = (
    "Owed",
    "Adjusted",
    "Mispaid",
    "ChipsExplained",
    "BalanceCarried",
    *CORRECTIONS,
)
"""These move a bankroll, and do not show that its player was there."""
_MOST_MOVEMENTS = 50


def debt_lines(
    books: Books, closing: Mapping[Account, int], day: date, close: int | None
) -> tuple[DebtLine, ...]:
    """As they stood at the end of a day, the oldest first."""
    holders = (holder for (book, holder), amount in closing.items() if book == "owed" and amount)
    ids = defaultdict[str, set[str]](set)
    for holder in holders:
        ids[books.player(holder, close).id].add(holder)
    lines = []
    for player, own in ids.items():
        owed, since = 0, day
        for record in _in_order_of_days(books, own, day):
            since = since if owed else record.day
            owed += sum(gains(postings(record))["owed", id] for id in own)
        lines += [DebtLine(player=player, amount=owed, since=since)] * bool(owed)
    return tuple(sorted(lines, key=lambda line: (line.since, natural_order(line.player))))


def _in_order_of_days(books: Books, ids: set[str], last: date) -> list[Record]:
    every = {each.position: each for id in ids for each in debt_records(books, id)}
    records = (each for each in every.values() if each.day <= last)
    return sorted(records, key=lambda record: (record.day, record.position))


def unexplained_lines(books: Books, first: date, last: date) -> tuple[UnexplainedLine, ...]:
    """Chips that are accounted for come off the line of whoever last accepted that player's."""
    sums, accepted_by = Counter[tuple[str, str]](), dict[str, str]()
    for row in entries.of_days(books.db, first, last, ("unexplained", "explained")):
        if row.kind == "unexplained":
            accepted_by[row.player] = row.staff
            sums[row.player, row.staff] += row.amount
        else:
            sums[row.player, accepted_by.get(row.player, row.staff)] -= row.amount
    return tuple(
        UnexplainedLine(player=player, accepted_by=staff, amount=amount)
        for (player, staff), amount in sorted(sums.items())
        if amount
    )


def chips_out(books: Books, closing: Mapping[Account, int], day: date) -> tuple[ChipsOut, ...]:
    """The most first."""
    held = {
        id: amount for (book, id), amount in closing.items() if book == "bankroll" and amount > 0
    }
    lines = []
    for player in sorted(held, key=lambda id: (-held[id], natural_order(id))):
        latest = map(books.record, accounts.last_movements(books.db, player, day, _MOST_MOVEMENTS))
        seen = next((each for each in latest if each.event.type not in _WITHOUT_THE_PLAYER), None)
        lines.append(
            ChipsOut(
                player=player,
                amount=held[player],
                last_seen=books.house.calendar.local(seen.happened) if seen else None,
                where=_where(seen) if seen else None,
            )
        )
    return tuple(lines)


def _where(record: Record) -> str | None:
    tray, is_at_the_cage = getattr(record.event, "from_tray", None), ("BoughtIn", "CashedOut")
    table = tray.table if tray else table_in(record)
    return table or ("cage" if record.event.type in is_at_the_cage else None)
