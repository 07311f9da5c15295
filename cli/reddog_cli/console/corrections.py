"""Voids, corrections and reversals: each asks for its reason and, if need be, a supervisor."""

from collections.abc import Callable, Generator
from textwrap import wrap
from typing import Any, TypeVar

from reddog_cli.console import orders
from reddog_cli.console.refs import Refs
from reddog_cli.console.replies import Dialogue, Question, Reply
from reddog_cli.console.table_view import TableView
from reddog_cli.console.words import bets_in_words
from reddog_ledger import Approver, Ledger, Refused
from reddog_ledger.display import format_cards
from reddog_ledger.parsing import free_text, id_key
from reddog_schemas.answers.hands import HandView

T = TypeVar("T")

_WIDTH = 76


def void(ledger: Ledger, refs: Refs, view: TableView, order: orders.Void) -> Dialogue:
    hand = _find(ledger, view, order.hand, view.table.hand)
    about = f"Void {hand.hand} ({format_cards(hand.cards) or 'not dealt'})"
    voided = yield from _approved(about, order.justification, refs, ledger.void, hand.hand)
    return _uncut_reply(f"{hand.hand} is void. {_chips_to_move(hand, voided)}", voided)


def correct(ledger: Ledger, refs: Refs, view: TableView, order: orders.Correct) -> Dialogue:
    # The next antes are often down by the time that a mistake is seen.
    showing = view.table.hand
    if view.live and view.live.status == "betting" and view.last_hands:
        showing = view.last_hands[0].hand
    hand = _find(ledger, view, order.hand, showing)
    antes = view.by_player(order.antes)
    true_antes = {id_key(bet.player): bet.ante for bet in hand.seats}
    true_antes |= {id_key(player): ante for player, ante in antes.items()}
    raises = {}
    for player, raised in view.by_player(order.raises).items():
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
        order.justification,
        refs,
        ledger.correct,
        hand.hand,
        order.cards,
        antes=antes,
        raises=raises,
    )
    return _uncut_reply(f"{hand.hand} is corrected. {_chips_to_move(hand, corrected)}", corrected)


def reverse(ledger: Ledger, refs: Refs, order: orders.Reverse) -> Dialogue:
    about = f"Reverse #{order.position}"
    done = yield from _approved(about, order.justification, refs, ledger.reverse, order.position)
    return Reply(f"{done.summary}.")


def _approved(
    about: str,
    justification: orders.Justification,
    refs: Refs,
    method: Callable[..., T],
    *args: Any,
    **kwargs: Any,
) -> Generator[Question, str, T]:
    """Make a correction, asking for a reason and for any approval that the ledger demands."""
    typed = justification.reason or (yield Question("Reason", about)).strip()
    reason = free_text(typed, "reason", required=True)
    about = f"{about}: {reason}"
    approver = Approver(justification.approver) if justification.approver else None
    while True:
        try:
            return refs.write(method, *args, **kwargs, reason=reason, approver=approver)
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


def _find(
    ledger: Ledger, view: TableView, which: orders.WhichHand, showing: str | None
) -> HandView:
    id = f"{view.table.table}-{which}" if isinstance(which, int) else which or showing
    if id is None:
        raise Refused("unknown_hand", f"No hand has been dealt at {view.table.table}.")
    return ledger.hand(id)


def _uncut_reply(text: str, hand: HandView) -> Reply:
    """Put a long reply on its own page, because a list of chips to move must never be cut short."""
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
