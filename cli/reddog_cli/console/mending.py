"""Voids, corrections and reversals: each asks for its reason and, if need be, a supervisor."""

from collections.abc import Callable, Generator
from textwrap import wrap
from typing import Any, TypeVar

from reddog_cli.console import orders
from reddog_cli.console.felt import Felt
from reddog_cli.console.refs import Refs
from reddog_cli.console.replies import Dialogue, Question, Reply
from reddog_cli.console.words import bets_in_words
from reddog_ledger import Approver, Ledger, Refused
from reddog_ledger.game.cards import format_cards
from reddog_ledger.game.hand import hand_id
from reddog_ledger.text import id_key, reason_text
from reddog_schemas.answers.hands import HandView

T = TypeVar("T")

_WIDTH = 76


def void(ledger: Ledger, refs: Refs, felt: Felt, order: orders.Void) -> Dialogue:
    hand = _find(ledger, felt, order.hand, felt.table.hand)
    about = f"Void {hand.hand} ({format_cards(hand.cards) or 'not dealt'})"
    voided = yield from _approved(about, order.grounds, refs, ledger.void, hand.hand)
    return _whole(f"{hand.hand} is void. {_chips_to_move(hand, voided)}", voided)


def correct(ledger: Ledger, refs: Refs, felt: Felt, order: orders.Correct) -> Dialogue:
    # The next antes are often down by the time that a mistake is seen.
    showing = felt.table.hand
    if felt.live and felt.live.status == "betting" and felt.last_hands:
        showing = felt.last_hands[0].hand
    hand = _find(ledger, felt, order.hand, showing)
    antes = felt.by_player(order.antes)
    true_antes = {id_key(bet.player): bet.ante for bet in hand.seats}
    true_antes |= {id_key(player): ante for player, ante in antes.items()}
    raises = {}
    for player, raised in felt.by_player(order.raises).items():
        if id_key(player) not in true_antes:
            raise Refused("not_in_hand", f"{player} has no ante in {hand.hand}.", "Give that too.")
        raises[player] = true_antes[id_key(player)] if raised is None else raised
    changes = [
        format_cards(order.cards),
        f"ante {bets_in_words(antes)}" * bool(antes),
        f"raise {bets_in_words(raises)}" * bool(raises),
    ]
    about = f"Correct {hand.hand} to {'; '.join(filter(None, changes))}"
    corrected = yield from _approved(
        about,
        order.grounds,
        refs,
        ledger.correct,
        hand.hand,
        order.cards,
        antes=antes,
        raises=raises,
    )
    return _whole(f"{hand.hand} is corrected. {_chips_to_move(hand, corrected)}", corrected)


def reverse(ledger: Ledger, refs: Refs, order: orders.Reverse) -> Dialogue:
    about = f"Reverse #{order.position}"
    done = yield from _approved(about, order.grounds, refs, ledger.reverse, order.position)
    return Reply(f"{done.summary}.")


def _approved(
    about: str,
    grounds: orders.Grounds,
    refs: Refs,
    mend: Callable[..., T],
    *args: Any,
    **kwargs: Any,
) -> Generator[Question, str, T]:
    """The ledger alone decides whether a second person is needed: ask for what it misses."""
    reason = reason_text(grounds.reason or (yield Question("Reason", about)).strip())
    about = f"{about}: {reason}"
    approver = Approver(grounds.approver) if grounds.approver else None
    while True:
        try:
            return refs.write(mend, *args, **kwargs, reason=reason, approver=approver)
        except Refused as refusal:
            if refusal.code == "approval_required":
                approver = Approver((yield Question("Supervisor's id", about)).strip())
            elif refusal.code == "approver_pin_required" and approver:
                asked = Question(f"PIN of {approver.id}", about, True, "REDDOG_APPROVER_PIN")
                approver = Approver(approver.id, (yield asked))
            elif refusal.code == "wrong_pin" and approver:
                asked = Question(f"PIN of {approver.id}", about, True, after=refusal)
                approver = Approver(approver.id, (yield asked))
            else:
                raise


def _find(ledger: Ledger, felt: Felt, which: orders.WhichHand, showing: str | None) -> HandView:
    id = hand_id(felt.table.table, which) if isinstance(which, int) else which or showing
    if id is None:
        raise Refused("unknown_hand", f"No hand has been dealt at {felt.table.table}.")
    return ledger.hand(id)


def _whole(text: str, hand: HandView) -> Reply:
    """On a page if need be: a list of chips to move must never be cut short."""
    lines = wrap(text, _WIDTH)
    return Reply(text, hand) if len(lines) <= 2 else Reply(hand=hand, page=tuple(lines))


def _chips_to_move(before: HandView, after: HandView) -> str:
    if before.status in ("betting", "dealt"):
        return "The stakes go back."
    owed = after.mend_pays or {}
    moves = {
        "Pay": {player: more for player, more in owed.items() if more > 0},
        "Take from": {player: -more for player, more in owed.items() if more < 0},
    }
    sentences = [f"{verb} {bets_in_words(bets)}." for verb, bets in moves.items() if bets]
    return " ".join(sentences) or "No chips move."
