"""The tables at this moment: as the pit sees them, and as the players do."""

from collections.abc import Sequence

from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.game.hand import ENDINGS, Hand, bet_of
from reddog_ledger.game.rules import odds_for, spread_of
from reddog_ledger.projections import hands
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.hands import Play
from reddog_ledger.reports.alerts import alerts, fill_needed, running_figures
from reddog_ledger.reports.house import seats_at, terminals_of
from reddog_ledger.state import streams
from reddog_ledger.state.counts import Figures
from reddog_ledger.state.folded import Table
from reddog_ledger.store import sign_ins
from reddog_ledger.store.sign_ins import SignIn
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.floor import Floor, FloorTable, ShownBet, ShownHand, TableDisplay
from reddog_schemas.reads import ShowDisplay, ShowFloor
from reddog_schemas.text import split_bet

LAST_HANDS = 7


def floor(books: Books, read: ShowFloor) -> Floor:
    today, in_order = books.today, sorted(books.tables(), key=lambda t: natural_order(t.id))
    play = [row for row in hands.play(books.db, today, today) if not row.prior_day]
    present = _signed_in(books)
    tables = tuple(
        _table(books, table, [row for row in play if row.table_id == table.id], present)
        for table in in_order
    )
    return Floor(day=today, alerts=alerts(books, tables), tables=tables)


def _table(books: Books, table: Table, play: list[Play], present: list[SignIn]) -> FloorTable:
    seats, hand = seats_at(books, table, books.position), books.latest_hand(table.id)
    hand = hand if hand and is_since_opening(table, hand) else None
    figures = running_figures(books, table.id) if table.is_open else Figures()
    needed, why = fill_needed(books, table, figures, hand)
    return FloorTable(
        table=table.id,
        open=table.is_open,
        rules=table.rules,
        dealer=_dealer_at(books, table.id, hand, present),
        seats=seats,
        hand=shown(books, hand, seats) if hand else None,
        hands=sum(row.hands for row in play),
        win=sum(row.win for row in play),
        tray=figures.expected_tray,
        tray_is_low=bool(needed),
        tray_needs=needed,
        tray_is_low_for=why,
    )


def _dealer_at(books: Books, table: str, hand: Hand | None, present: list[SignIn]) -> str | None:
    if places := {each.token_hash for each in terminals_of(books, table) if not each.display}:
        return next((each.staff for each in present if each.place in places), None)
    played = books.latest_first(streams.hand(hand.id)) if hand else ()
    return next((each.by for each in played if each.event.type not in CORRECTIONS), None)


def _signed_in(books: Books) -> list[SignIn]:
    """The latest first."""
    rows = sign_ins.current(books.db, int(books.now.timestamp()))
    return [row for row in rows if books.staff(row.staff).holds_sign_in(row.position)]


def table_display(books: Books, read: ShowDisplay) -> TableDisplay:
    table = books.table(read.table)
    rows = hands.latest_at(books.db, table.id, LAST_HANDS)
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
        hands=tuple(
            shown(books, each, _seats_of(books, table, each))
            for each in latest
            if is_since_opening(table, each) and (each.antes or each.is_open)
        ),
    )


def _seats_of(books: Books, table: Table, hand: Hand) -> Sequence[str | None]:
    """A hand that has ended keeps its bets where they lay, whoever has moved since."""
    ends = (r.position for r in books.hand_records(hand.id) if r.event.type in ENDINGS)
    return seats_at(books, table, next(ends, books.position))


def is_since_opening(table: Table, hand: Hand) -> bool:
    return table.is_open and hand.opened.rules >= table.opened


def shown(books: Books, hand: Hand, seats: Sequence[str | None]) -> ShownHand:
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
        cut=hand.cut,
        rules=hand.rules,
    )
