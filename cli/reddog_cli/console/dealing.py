"""Seat the players and play a hand: the antes, the deal, the raises and the third card."""

from contextlib import suppress

from reddog_cli.console import orders
from reddog_cli.console.approval import Context, approved
from reddog_cli.console.orders import SEAT_KEYS
from reddog_cli.console.replies import Dialogue, Reply, cause_for
from reddog_cli.console.table_view import FOR_THE_DEALER, Seating, key_of, player_of, with_seats_for
from reddog_cli.console.words import bets_in_words, hand_state
from reddog_cli.show.hands import amount
from reddog_ledger import BadInput, Refused, Unusable
from reddog_ledger.parsing import parse_amount
from reddog_schemas.answers.hands import HandView
from reddog_schemas.commands.hand import PlaceAntes, RaiseBets
from reddog_schemas.request import built

_REFUSALS_OF_ONE_PLAYER = (
    "insufficient_bankroll",
    "not_in_chips",
    "outside_limits",
    "player_excluded",
    "player_owes",
    "stake_elsewhere",
    "table_full",
    "under_age",
)


def sit(context: Context, order: orders.Sit) -> Reply:
    view = context.view
    player = context.ledger.bankroll(view.player(order.who)).player
    if order.seat is None:
        check_room(context, [player])
    seat = order.seat or view.seat_of(player) or view.seating.index(None) + 1
    if (taken_by := view.seating[seat - 1]) not in (None, player):
        raise Refused("seat_taken", f"{taken_by} has seat {seat}.", f"To free it: u {seat}")
    seats = [None if seated == player else seated for seated in view.seating]
    seats[seat - 1] = player
    _record(context, tuple(seats))
    return Reply(f"{player} has seat {seat}.")


def leave(context: Context, order: orders.Leave) -> Reply:
    view = context.view
    leaving = list(dict.fromkeys(map(view.player, order.who)))
    for player in leaving:
        if not view.seat_of(player):
            raise Refused("empty_seat", f"{player} has no seat here.", "Check the id.")
        if view.has_stake(player):
            advice = "Take the ante back, or finish the hand."
            raise Refused("live_stake", f"{player} has a stake in this hand.", advice)
    _record(context, tuple(None if seated in leaving else seated for seated in view.seating))
    return Reply(f"{', '.join(leaving)} left the table.")


def add_player(context: Context, order: orders.AddPlayer) -> Reply:
    added = context.refs.write(context.ledger.add_player, order.player, name=order.name)
    seat = seat_newcomer(context, added.player)
    then = f"Next: b {seat} AMOUNT" if seat else "There is no free seat."
    return Reply(f"{added.player} added. {then}", answer=added)


def seat_newcomer(context: Context, player: str) -> int | None:
    """Give a new player the first free seat, if there is one."""
    if None not in context.view.seating or not context.view.table.open:
        return None
    offer_seats(context, [player])
    return context.view.seating.index(None) + 1


def check_room(context: Context, players: list[str]) -> None:
    standing = [player for player in dict.fromkeys(players) if not context.view.seat_of(player)]
    if len(standing) > context.view.seating.count(None):
        cause = f"There is no free seat for {standing[-1]}."
        raise Refused("table_full", cause, "To free one: u SEAT")


def offer_seats(context: Context, players: list[str]) -> None:
    # The order has been carried out, so a failure to seat its players is not reported.
    with suppress(Refused, Unusable):
        _record(context, with_seats_for(context.view.seating, players))


def _record(context: Context, seating: Seating) -> None:
    if seating != context.view.table.seats:
        context.refs.write(context.ledger.seat_players, context.table, seating)


def open_hand(context: Context) -> Reply:
    hand = context.refs.write(context.ledger.open_hand, context.table)
    return _played(context, hand, f"{hand.hand} is open, with the commitment {hand.commitment}.")


def antes(context: Context, order: orders.Antes) -> Dialogue:
    bets = context.view.by_key(order.bets)
    check_room(context, [player_of(key) for key, ante in bets.items() if ante])
    about = f"Ante: {bets_in_words(bets)}"
    hand = yield from approved(context, built(PlaceAntes, table=context.table, bets=bets), about)
    return _played(context, hand, f"{about}.")


def again(context: Context) -> Reply:
    """Repeat each seated player's last antes, apart from any that is already down."""
    view = context.view
    if view.live and view.live.status == "dealt":
        raise Refused("out_of_turn", f"Betting is over: {view.live.hand} has been dealt.")
    down = {key_of(bet) for bet in view.live.seats} if view.live else set()
    bets = {key: ante for key, ante in _last_antes(context).items() if key not in down}
    if not bets:
        if down:
            return Reply("The antes are down.")
        raise Refused("no_antes", "There are no antes to repeat.", "Type them like: 3 25")
    try:
        hand = context.refs.write(context.ledger.antes, context.table, bets)
    except Refused as refusal:
        if refusal.code not in _REFUSALS_OF_ONE_PLAYER:
            raise
        return _ante_one_by_one(context, bets, refusal)
    return _played(context, hand, f"Antes repeated: {amount(sum(bets.values()))} in all.")


def deal(context: Context, order: orders.Deal) -> Reply:
    hand = context.refs.write(context.ledger.deal, context.table, order.cards, cut=order.cut)
    return _played(context, hand, f"{hand.hand} dealt.")


def cut(context: Context, order: orders.Cut) -> Reply:
    if _reads_as_a_cash_out(context, order.text):
        cause = "That reads as a cash-out, which the cage does. Nothing was dealt."
        raise BadInput("bad_usage", cause, "To deal with those words, type cut in full.")
    return deal(context, orders.Deal(cut=order.text))


def raises(context: Context, order: orders.Raises) -> Dialogue:
    bets = context.view.by_key(order.bets)
    hand = yield from approved(context, built(RaiseBets, table=context.table, bets=bets), "Raise")
    raised = {key_of(bet): bet.raised for bet in hand.seats if key_of(bet) in bets and bet.raised}
    taken_back = [key for key, raised in bets.items() if raised == 0]
    offer_seats(context, [bet.player for bet in hand.seats])
    parts = [
        f"Raise: {bets_in_words(raised)}." * bool(raised),
        f"Raise taken back: {', '.join(taken_back)}." * bool(taken_back),
    ]
    return Reply(" ".join(filter(None, parts)), answer=hand)


def draw(context: Context, order: orders.Draw) -> Reply:
    return _played(context, context.refs.write(context.ledger.draw, context.table, order.card), "")


def _reads_as_a_cash_out(context: Context, text: str) -> bool:
    """Whether the text begins with a seat or a player, and then `all` or an amount."""
    who, how_much, *_ = *text.split(), "", ""
    try:
        if how_much.lower() != "all":
            parse_amount(how_much, context.view.house.currency)
        if who not in SEAT_KEYS:
            context.ledger.bankroll(who.removeprefix("@"))
    except (BadInput, Refused):
        return False
    return True


def _last_antes(context: Context) -> dict[str, int]:
    """In the order of the seats. A bet for the dealer is a gift, and is never repeated unasked."""
    view, hand = context.view, context.view.hand
    if hand is None or view.live or not hand.seats:
        earlier = next((line for line in view.last_hands if line.players), None)
        hand = context.ledger.hand(earlier.hand) if earlier else None
    own = [bet for bet in hand.seats if bet.spot != FOR_THE_DEALER] if hand else []
    return {key_of(bet): bet.ante for seated in view.seating for bet in own if bet.player == seated}


def _ante_one_by_one(context: Context, bets: dict[str, int], first: Refused) -> Reply:
    """Place each ante apart, so that one player's refusal does not hold up the others."""
    hand, left_out = None, []
    for key, ante in bets.items():
        try:
            hand = context.refs.write(context.ledger.antes, context.table, {key: ante})
        except Refused:
            player = player_of(key)
            left_out.append(f"{context.view.seat_of(player)}{key.removeprefix(player)}")
    if hand is None:
        raise first
    if not left_out:
        return _played(context, hand, "Antes repeated.")
    text = f"Antes repeated, but not for seat {', '.join(left_out)}. {cause_for(first)}"
    return _played(context, hand, text)._replace(error=first)


def _played(context: Context, hand: HandView, text: str) -> Reply:
    offer_seats(context, [bet.player for bet in hand.seats])
    return Reply(hand_state(hand) or text, hand, answer=hand)
