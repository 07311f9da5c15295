"""A table as its players see it. No id, name or bankroll gets into these shapes."""

from collections.abc import Sequence

from reddog_ledger.books.books import Books
from reddog_ledger.game.hand import Hand, bet_of
from reddog_ledger.game.rules import odds_for, spread_of
from reddog_ledger.projections import hands
from reddog_ledger.reports.lists import table_row
from reddog_ledger.rules.table import Table
from reddog_schemas.answers.floor import ShownBet, ShownHand, TableDisplay
from reddog_schemas.text import split_bet

LAST_HANDS = 7


def table_display(books: Books, typed: str) -> TableDisplay:
    table = books.table(typed)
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
