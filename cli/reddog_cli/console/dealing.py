"""Play a hand: the antes, the deal, the raises and the third card."""

from reddog_cli.console import orders
from reddog_cli.console.advice import cause_for
from reddog_cli.console.context import Context
from reddog_cli.console.replies import Reply
from reddog_cli.console.seating import check_room, offer_seats
from reddog_cli.console.table_view import FOR_THE_DEALER, key_of, player_of
from reddog_cli.console.verbs import SEAT_KEYS
from reddog_cli.console.words import amount, bets_in_words, hand_state
from reddog_ledger import BadInput, Refused
from reddog_ledger.parsing import parse_amount
from reddog_schemas.answers.hands import HandView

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


def open_hand(context: Context) -> Reply:
    hand = context.refs.write(context.ledger.open_hand, context.table)
    return _played(context, hand, f"{hand.hand} is open, with the commitment {hand.commitment}.")


def antes(context: Context, order: orders.Antes) -> Reply:
    bets = context.view.by_key(order.bets)
    check_room(context, [player_of(key) for key, ante in bets.items() if ante])
    hand = context.refs.write(context.ledger.antes, context.table, bets)
    return _played(context, hand, f"Ante: {bets_in_words(bets)}.")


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


def raises(context: Context, order: orders.Raises) -> Reply:
    bets = context.view.by_key(order.bets)
    hand = context.refs.write(context.ledger.raise_bets, context.table, bets)
    raised = {key_of(bet): bet.raised for bet in hand.seats if key_of(bet) in bets and bet.raised}
    taken_back = [key for key, raised in bets.items() if raised == 0]
    offer_seats(context, [bet.player for bet in hand.seats])
    parts = [
        f"Raise: {bets_in_words(raised)}." * bool(raised),
        f"Raise taken back: {', '.join(taken_back)}." * bool(taken_back),
    ]
    return Reply(" ".join(filter(None, parts)), warnings=hand.warnings)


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
    return Reply(hand_state(hand) or text, hand, warnings=hand.warnings)
