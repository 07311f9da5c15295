"""The tables at this moment: as the pit sees them, with its alerts, and as the players do."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.game.hand import Hand, bet_of
from reddog_ledger.game.rules import odds_for, spread_of
from reddog_ledger.projections import hands, periods, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.hands import Play
from reddog_ledger.reports.cash_days import cash_of_days, is_reportable
from reddog_ledger.reports.house import table_row
from reddog_ledger.reports.witnesses import witness_list
from reddog_ledger.state import streams
from reddog_ledger.state.counts import Figures
from reddog_ledger.state.currency import was_identified
from reddog_ledger.state.folded import Table
from reddog_ledger.state.trays import running_period
from reddog_ledger.state.words import subject_in_words
from reddog_ledger.subjects import clock
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.floor import Alert, Floor, FloorTable, ShownBet, ShownHand, TableDisplay
from reddog_schemas.money import format_money as money
from reddog_schemas.reads import ShowDisplay, ShowFloor
from reddog_schemas.settings import Rules
from reddog_schemas.text import split_bet

LAST_HANDS = 7


def floor(books: Books, read: ShowFloor) -> Floor:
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
    return totals.counted(books.db, [period])[0].latest


def _dealer_of(books: Books, hand: str) -> str:
    records = books.latest_first(streams.hand(hand))
    return next(record.by for record in records if record.event.type not in CORRECTIONS)


def _is_low(figures: Figures, rules: Rules) -> bool:
    """Under a quarter of its last count, or too little to pay one seat's greatest win."""
    if figures.expected_tray is None or figures.opener is None:
        return False
    greatest_win = rules.max_ante * max(2 * max(rules.pays), rules.trips_pay)
    return figures.expected_tray < max(figures.opener // 4, greatest_win)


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
        yield clock.doubt_in_words(books, doubt)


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


def table_display(books: Books, read: ShowDisplay) -> TableDisplay:
    table = books.table(read.table)
    seats, rows = table_row(books, table).seats, hands.latest_at(books.db, table.id, LAST_HANDS)
    latest = [books.hand(row.id) for row in rows if not row.on_paper]
    # A sheet's hands can be numbered after the one that is in play.
    if (live := books.latest_hand(table.id)) and not latest:
        latest = [live]
    return TableDisplay(
        house=books.house.profile.name,
        table=table.id,
        open=table.is_open,
        currency=books.house.currency,
        rules=table.rules,
        hands=tuple(shown(books, each, seats) for each in latest if is_since_opening(table, each)),
    )


def is_since_opening(table: Table, hand: Hand) -> bool:
    return table.is_open and hand.opened.rules >= table.opened


def shown(books: Books, hand: Hand, seats: Sequence[str | None]) -> ShownHand:
    """The cut is left out, since a player may have chosen their own name."""
    nets, bets = {bet_of(seat): seat.net for seat in hand.payouts}, []
    for bet, ante in hand.antes.items():
        id, spot = split_bet(bet)
        player = books.player(id).id
        bets.append(
            ShownBet(
                seat=seats.index(player) + 1 if player in seats else None,
                spot=spot,
                ante=ante,
                raised=hand.raises.get(bet, 0),
                net=None if hand.is_open else nets.get(bet, 0),
            )
        )
    spread = spread_of(hand.cards) if hand.cards else 0
    return ShownHand(
        hand=hand.id,
        status=hand.status,
        cards=hand.cards,
        spread=spread if spread > 0 else None,
        pays=odds_for(hand.rules, spread) or None,
        outcome=hand.outcome,
        mended=hand.mended,
        bets=tuple(bets),
        commitment=hand.opened.commitment,
        seed=hand.seed,
    )
