"""Look up an earlier hand, entry or player, and put a mistake right."""

from collections.abc import Generator
from typing import Any, TypeVar, cast

from reddog_cli.console import orders, words
from reddog_cli.console.approval import NO_REASON_YET, Context, justified
from reddog_cli.console.replies import Dialogue, Question, Reply, receipt
from reddog_cli.console.table_view import TableView, key_of
from reddog_cli.console.words import bets_in_words, debts_in_words, hand_state
from reddog_cli.show.hands import amount, tipped
from reddog_ledger import Refused
from reddog_ledger.display import format_cards, quoted
from reddog_ledger.parsing import id_key
from reddog_schemas.answers.hands import HandStory, HandView
from reddog_schemas.commands.cage import RecordMispayment, Reverse
from reddog_schemas.commands.hand import CorrectHand, RetypeCards, TruePlay, VoidHand
from reddog_schemas.request import built

_LINES = 15
C = TypeVar("C", VoidHand, CorrectHand)


def find_hand(context: Context, which: orders.WhichHand, otherwise: str | None) -> HandStory:
    id = f"{context.table}-{which}" if isinstance(which, int) else which or otherwise
    if id is None:
        raise Refused("unknown_hand", f"No hand has been played at {context.table}.")
    return context.ledger.hand(id)


def show_hand(context: Context, order: orders.ShowHand) -> Reply:
    last = next((line.hand for line in context.view.last_hands), None)
    return Reply(page=tuple(words.story_in_words(find_hand(context, order.hand, last))))


def entries(context: Context) -> Reply:
    latest = context.ledger.recent_entries(context.table, limit=_LINES).entries[::-1]
    lines = [f"#{e.position} {e.at:%H:%M} {e.summary}, by {e.by}." for e in latest]
    return Reply(page=tuple(lines)) if lines else Reply("There are no entries yet.")


def find_player(context: Context, order: orders.FindPlayer) -> Reply:
    """Give only ids and names, because the players can see the screen."""
    found = context.ledger.players(find=order.text).players
    if not found:
        return Reply(f"No player matches {quoted(order.text)}. If they are new: add PLAYER NAME")
    lines = [f"{each.player}: {each.name}" if each.name else each.player for each in found]
    more = f"{len(found) - _LINES:,} more match: type more of the name."
    return Reply(page=(*lines[:_LINES], *[more] * (len(found) > _LINES), "To seat one: s PLAYER"))


def void(context: Context, order: orders.Void) -> Dialogue:
    hand = find_hand(context, order.hand, _on_the_screen(context.view))
    about = f"Void {hand.hand} ({format_cards(hand.cards) or 'not dealt'})"
    command = built(VoidHand, hand=hand.hand, reason=NO_REASON_YET)
    command = yield from _with_its_chips(context, command, about, order.difference)
    voided = yield from justified(context, command, about, order.justification)
    text = f"{hand.hand} is void. {_chips_to_move(hand, voided)}"
    return Reply(text, voided, answer=voided)


def correct(context: Context, order: orders.Correct) -> Dialogue:
    view = context.view
    hand = find_hand(context, order.hand, _last_played(view))
    antes = view.by_key(order.antes)
    true_antes = {id_key(key_of(bet)): bet.ante for bet in hand.seats}
    true_antes |= {id_key(key): ante for key, ante in antes.items()}
    raises = {}
    for key, raised in view.by_key(order.raises).items():
        if id_key(key) not in true_antes:
            raise Refused("not_in_hand", f"{key} has no ante in {hand.hand}.", "Give that too.")
        raises[key] = true_antes[id_key(key)] if raised is None else raised
    changes = [
        format_cards(order.cards),
        f"ante {bets_in_words(antes)}" * bool(antes),
        f"raise {bets_in_words(raises)}" * bool(raises),
    ]
    about = f"Correct {hand.hand} to {'; '.join(filter(None, changes))}"
    true = built(TruePlay, cards=order.cards, antes=antes, raises=raises)
    command = built(
        CorrectHand,
        hand=hand.hand,
        correction=true,
        reason=NO_REASON_YET,
    )
    command = yield from _with_its_chips(context, command, about, order.difference)
    corrected = yield from justified(context, command, about, order.justification)
    text = f"{hand.hand} is corrected. {_chips_to_move(hand, corrected)}"
    return Reply(text, corrected, answer=corrected)


def mispaid(context: Context, order: orders.Mispaid) -> Dialogue:
    hand = find_hand(context, order.hand, _last_played(context.view)).hand
    player, wrong = context.view.player(order.who), "little" if order.short else "much"
    about = f"{player} was handed {amount(order.amount)} too {wrong} on {hand}"
    fields = {"player": player, "amount": order.amount, "short": order.short}
    command = built(RecordMispayment, hand=hand, reason=NO_REASON_YET, **fields)
    return receipt((yield from justified(context, command, about, order.justification)))


def _last_played(view: TableView) -> str | None:
    """The next antes are often down by the time that a mistake is seen."""
    is_betting = view.live and view.live.status == "betting" and view.last_hands
    return view.last_hands[0].hand if is_betting else _on_the_screen(view)


def _on_the_screen(view: TableView) -> str | None:
    return view.hand.hand if view.hand else None


def retype(context: Context, order: orders.Retype) -> Dialogue:
    about = f"Retype the cards as {format_cards(order.cards)}"
    command = built(RetypeCards, table=context.table, cards=order.cards, reason=NO_REASON_YET)
    hand = yield from justified(context, command, about, order.justification)
    standing = {key_of(bet): bet.raised for bet in hand.seats}
    before = context.view.live.seats if context.view.live else ()
    returned = {key_of(b): b.raised for b in before if b.raised and not standing.get(key_of(b))}
    parts = [
        f"The cards are now {format_cards(hand.cards)}.",
        f"Give back the raises: {bets_in_words(returned)}." * bool(returned),
        hand_state(hand),
    ]
    return Reply(" ".join(filter(None, parts)), hand, answer=hand)


def reverse(context: Context, order: orders.Reverse) -> Dialogue:
    entry = next((each for each in context.view.entries if each.position == order.position), None)
    about = f"Reverse #{order.position}" + (f" ({entry.summary})" if entry else "")
    command = built(Reverse, position=order.position, reason=NO_REASON_YET)
    return receipt((yield from justified(context, command, about, order.justification)))


def _with_its_chips(
    context: Context, command: C, about: str, given: orders.Difference
) -> Generator[Question, str, C]:
    """Ask what becomes of the difference, if the ledger must be told."""
    owed = [who if who == "all" else context.view.player(who) for who in given.owed]
    command = built(type(command), **dict(command) | vars(given) | {"owed": owed})
    if not context.attended:
        return command
    # A command whose answer was lost cannot be rehearsed, so it keeps the choice made then.
    if context.refs.has_unconfirmed:
        lost = context.refs.unconfirmed_command
        is_again = isinstance(lost, type(command)) and lost.hand == command.hand
        chosen = {name: getattr(lost, name) for name in vars(given)} if is_again else {}
        return command.model_copy(update=chosen)
    try:
        context.ledger.rehearse(command)
        return command
    except Refused as refusal:
        if refusal.code != "chips_unclear":
            raise
    choices = {"m": {"from_tray": context.table}, "r": {"as_paid": True}, "o": {"owed": ("all",)}}
    prompt = "Do the chips move now (m), were they right all along (r), or are they owed (o)"
    question, answer = Question(prompt, f"{about}. Its period has ended", keys="mro"), ""
    while answer not in choices:
        answer = (yield question).strip().lower()
    return command.model_copy(update=cast(dict[str, Any], choices[answer]))


def _chips_to_move(before: HandView, after: HandView) -> str:
    if before.status in ("betting", "dealt"):
        return "The stakes go back."
    due = after.mend_pays or {}
    moves = {
        "Pay": {player: more for player, more in due.items() if more > 0},
        "Take from": {player: -more for player, more in due.items() if more < 0},
    }
    sentences = [f"{verb} {bets_in_words(bets)}." for verb, bets in moves.items() if bets]
    sentences += [debts_in_words(after.mend_owes)] if after.mend_owes else []
    if tips := sum(map(tipped, after.seats)) - sum(map(tipped, before.seats)):
        way = "Put {} in" if tips > 0 else "Take {} out of"
        sentences.append(f"{way.format(amount(abs(tips)))} the tip box.")
    return " ".join(sentences) or "No chips move."
