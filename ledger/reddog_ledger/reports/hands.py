"""A hand for the dealer, its story for the auditor, and finding one from what is remembered."""

from datetime import date, datetime, timedelta
from typing import Any, cast

from reddog_ledger.game.hand import ENDINGS, Hand, bet_of, hand_id, parse_hand_id, players_in
from reddog_ledger.game.play import legal_actions
from reddog_ledger.game.rules import odds_for, spread_of
from reddog_ledger.projections import hands
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.hands import HandRow
from reddog_ledger.reports.receipts import entry
from reddog_ledger.state import streams
from reddog_ledger.state.debts import debt_records
from reddog_ledger.state.postings import gains
from reddog_ledger.state.words import arithmetic
from reddog_ledger.subjects.catalogue import postings
from reddog_ledger.values.calendar import ONE_DAY, YEARS, from_micros, to_micros
from reddog_schemas.answers.hands import HandLine, HandList, HandStory, HandView, Seat, SeatStory
from reddog_schemas.base import Outcome
from reddog_schemas.errors import BadInput
from reddog_schemas.reads import LatestHand, ListHands, ShowHand
from reddog_schemas.record import Record
from reddog_schemas.text import parse_id, split_bet

AROUND = timedelta(minutes=30)
MOST_HANDS = 100_000


def hand_view(books: Books, record: Record) -> HandView:
    """The hand as it stood at this record of it."""
    hand = books.hand(record.stream.removeprefix(streams.HANDS), until=record.position)
    differences = _differences(books, record) if hand.mended else {}
    return HandView(**_view_fields(books, hand, record.position), **differences)


def latest_view(books: Books, read: LatestHand) -> HandView | None:
    hand = books.latest_hand(books.table(read.table).id)
    last = books.last(streams.hand(hand.id)) if hand else None
    return hand_view(books, last) if last else None


def _differences(books: Books, record: Record) -> dict[str, Any]:
    """What a void or a correction hands over now, and what it leaves owed."""
    made = books.just_before("Owed", "BalanceCarried", until=record.position - 1)
    owes = {each.player: each.amount for each in made if each.type == "Owed"}
    moved = () if getattr(record.event, "as_paid", None) else gains(postings(record)).items()
    gained = {name: gain for (book, name), gain in moved if book == "bankroll" and gain}
    pays = {id: n for id, n in gained.items() if books.player(id, record.position).id not in owes}
    return {"mend_pays": pays, "mend_owes": owes}


def debts_on(books: Books, hand: str) -> list[Record]:
    """What corrections of a hand left owed, and what it was found to have paid wrongly."""
    records = books.hand_records(hand)
    seats = (seat for each in records for seat in getattr(each.event, "seats", ()))
    named = {seat.player for seat in seats} | set(players_in(books.hand(hand)))
    found = (each for id in named for each in debt_records(books, books.player(id).id))
    own = {each.position: each for each in found if getattr(each.event, "hand", None) == hand}
    return [own[position] for position in sorted(own)]


def _balances(books: Books, players: list[str], position: int) -> list[int]:
    """A hand that is corrected after a merge shows the bankroll that its old id leads to."""
    return books.balances_at([books.player(id, position).id for id in players], position)


def _view_fields(books: Books, hand: Hand, position: int) -> dict[str, Any]:
    nets = {bet_of(seat): seat.net for seat in hand.payouts}
    spread = spread_of(hand.cards) if hand.cards else 0
    bets = [(bet, ante, *split_bet(bet)) for bet, ante in hand.antes.items()]
    balances = _balances(books, [player for _, _, player, _ in bets], position)
    seats = [
        Seat(
            player=player,
            ante=ante,
            raised=hand.raises.get(bet, 0),
            net=None if hand.is_open else nets.get(bet, 0),
            balance=balance,
            spot=spot,
        )
        for (bet, ante, player, spot), balance in zip(bets, balances, strict=True)
    ]
    return {
        "hand": hand.id,
        "table": hand.table,
        "position": position,
        "status": hand.status,
        "cards": hand.cards,
        "spread": spread if spread > 0 else None,
        "pays": odds_for(hand.rules, spread) or None,
        "outcome": hand.outcome,
        "seats": tuple(seats),
        "commitment": hand.opened.commitment,
        "seed": hand.seed,
        "cut": hand.cut,
        "mended": hand.mended,
        "rules": hand.rules,
        "next": legal_actions(hand),
    }


def story(books: Books, read: ShowHand) -> HandStory:
    id = read.hand
    hand, records = books.hand(id), books.hand_records(id)
    end = next((r for r in records if r.event.type in ENDINGS), records[-1])
    payouts = {bet_of(seat): seat for seat in hand.payouts}
    first, bankrolls = books.hand(id, until=end.position), []
    first_payouts = {bet_of(seat): seat for seat in first.payouts}
    for bet in dict.fromkeys([*first.antes, *hand.antes]):
        (player, spot), seat, was = split_bet(bet), payouts.get(bet), first_payouts.get(bet)
        at_first = arithmetic(first.rules, first.cards, was) if was else "no bet"
        bets = (r for r in records if getattr(r.event, "player", None) == player)
        bankrolls.append(
            SeatStory(
                player=player,
                before=_balances(books, [player], next(bets, end).position - 1)[0],
                after=_balances(books, [player], end.position)[0],
                arithmetic=arithmetic(hand.rules, hand.cards, seat) if seat else None,
                spot=spot,
                at_first=None if seat == was else at_first,
                difference=(seat.net if seat else 0) - (was.net if was else 0),
            )
        )
    table, number = parse_hand_id(hand.id)
    following = hand_id(table, number + 1)
    with_their_debts = sorted([*records, *debts_on(books, hand.id)], key=lambda r: r.position)
    return HandStory(
        **_view_fields(books, hand, records[-1].position),
        day=end.day,
        events=tuple(entry(books, record) for record in with_their_debts),
        bankrolls=tuple(bankrolls),
        disputes=tuple(case.id for case in books.disputes_about(hand.id)),
        previous=hand_id(table, number - 1) if number > 1 else None,
        following=following if books.last(streams.hand(following)) else None,
    )


def hand_line(books: Books, row: HandRow) -> HandLine:
    # The index holds cards and seats only for settled hands, so the others come from the log.
    unsettled = books.hand(row.id) if row.result in ("open", "void") else None
    return HandLine(
        hand=row.id,
        at=books.house.calendar.local(from_micros(row.at)),
        day=date.fromisoformat(row.day),
        dealer=row.dealer,
        status=unsettled.status if unsettled else "settled",
        cards=unsettled.cards if unsettled else tuple(row.cards.split()),
        outcome=None if unsettled else cast(Outcome, row.result),
        players=tuple(players_in(unsettled) if unsettled else row.players.split()),
        win=row.win,
        mended=bool(row.mended),
    )


def find_hands(books: Books, wanted: ListHands) -> HandList:
    player, dealer, day, limit = wanted.player, wanted.dealer, wanted.day, wanted.limit
    if not 1 <= limit <= MOST_HANDS:
        raise BadInput("bad_number", f"The limit must be 1 to {MOST_HANDS:,}.", "Change it.")
    table = None if wanted.table is None else books.table(wanted.table).id
    ids = [] if player is None else books.ids_of(books.player(player).id)
    moment = wanted.around and books.house.calendar.instant(wanted.around)
    if table and not (player or dealer or day or moment or wanted.outcome or wanted.mended):
        rows = hands.latest_at(books.db, table, limit + 1)
    else:
        rows = hands.search(
            books.db,
            table=table,
            players=ids,
            dealer=dealer and parse_id(dealer, "staff"),
            day=_with_its_hours(books, day) if day else None,
            between=(moment - AROUND, moment + AROUND) if moment else None,
            result=wanted.outcome,
            mended=wanted.mended,
            # Each table's open hand passes `player`, and may be dropped below.
            limit=MOST_HANDS if moment else limit + 1 + bool(player) * len(books.tables()),
        )
    if player:
        rows = [r for r in rows if r.result != "open" or {*ids} & {*players_in(books.hand(r.id))}]
    nearest = sorted(rows, key=lambda r: abs(r.at - to_micros(moment)) if moment else 0)
    kept = {row.id for row in nearest[:limit]}
    return HandList(
        hands=tuple(hand_line(books, row) for row in reversed(rows) if row.id in kept),
        more=len(rows) > limit,
        around=moment and books.house.calendar.local(moment),
    )


def _with_its_hours(books: Books, day: date) -> tuple[date, datetime, datetime]:
    start_of = books.house.calendar.start_of
    if day.year not in YEARS:
        return day, books.now, books.now
    return day, start_of(day), start_of(day + ONE_DAY)
