"""Every table at this moment: who deals it, what it has won and what its tray should hold."""

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.projections import hands, periods
from reddog_ledger.projections.hands import Play
from reddog_ledger.reports.alerts import alerts
from reddog_ledger.reports.lists import table_row
from reddog_ledger.reports.table_display import is_since_opening, shown
from reddog_ledger.rules import streams
from reddog_ledger.rules.counts import Figures
from reddog_ledger.rules.table import Table
from reddog_ledger.rules.tray import running_period
from reddog_ledger.text import natural_order
from reddog_schemas.answers.floor import Floor, FloorTable
from reddog_schemas.settings import Rules


def floor(books: Books) -> Floor:
    today, in_order = books.today, sorted(books.tables(), key=lambda t: natural_order(t.id))
    play = [row for row in hands.play(books.db, today, today) if not row.prior_day]
    tables = tuple(
        _table(books, table, [row for row in play if row.table_id == table.id])
        for table in in_order
    )
    return Floor(day=today, alerts=alerts(books, tables), tables=tables)


def _table(books: Books, table: Table, play: list[Play]) -> FloorTable:
    seats, hand = table_row(books, table).seats, books.latest_hand(table.id)
    hand = hand if hand and is_since_opening(table, hand) else None
    figures = _running_figures(books, table.id) if table.is_open else Figures()
    return FloorTable(
        table=table.id,
        open=table.is_open,
        rules=table.rules,
        dealer=_dealer_of(books, hand.id) if hand else None,
        seats=seats,
        hand=shown(books, hand, seats) if hand else None,
        hands=sum(row.hands for row in play),
        win=sum(row.win for row in play),
        tray=figures.expected_tray,
        tray_is_low=_is_low(figures, table.rules),
    )


def _running_figures(books: Books, table: str) -> Figures:
    period = periods.by_id(books.db, running_period(books, table))
    return days.counted(books.db, [period])[0].latest


def _dealer_of(books: Books, hand: str) -> str:
    records = books.latest_first(streams.hand(hand))
    return next(record.by for record in records if record.event.type not in CORRECTIONS)


def _is_low(figures: Figures, rules: Rules) -> bool:
    """Under a quarter of its last count, or too little to pay one seat's greatest win."""
    if figures.expected_tray is None or figures.opener is None:
        return False
    greatest_win = rules.max_ante * max(2 * max(rules.pays), rules.trips_pay)
    return figures.expected_tray < max(figures.opener // 4, greatest_win)
