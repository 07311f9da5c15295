"""The way back from a mistake: always a further event with a reason, the original left as it is."""

from collections.abc import Mapping, Sequence
from datetime import date

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft, drafts
from reddog_ledger.desks.desk import Desk
from reddog_ledger.desks.door import Approver
from reddog_ledger.desks.play import bets_by_key
from reddog_ledger.desks.seeds import recover_seed
from reddog_ledger.errors import Refused
from reddog_ledger.game import corrections
from reddog_ledger.game.cards import parse_card
from reddog_ledger.money import checked_amount
from reddog_ledger.reports.hands import hand_view
from reddog_ledger.reports.receipts import player_receipt, receipt
from reddog_ledger.rules import streams
from reddog_ledger.rules.describe import describe
from reddog_ledger.rules.staff import Duty
from reddog_ledger.text import id_key, reason_text
from reddog_schemas.answers.hands import HandView
from reddog_schemas.answers.receipts import PlayerReceipt, Receipt
from reddog_schemas.events.cage import Adjusted, Reversed, Reversible


class Correction:
    """The cards and bets that should have been entered. Whatever is left out stands."""

    def __init__(
        self,
        cards: Sequence[str] = (),
        antes: Mapping[str, int] | None = None,
        raises: Mapping[str, int] | None = None,
    ) -> None:
        self.cards = [parse_card(card) for card in cards]
        self.antes, self.raises = dict(antes or {}), dict(raises or {})
        self.request = self.cards, *(bets_by_key(b, zero=True) for b in (self.antes, self.raises))


class MendDesk(Desk):
    def void(
        self, hand: str, *, reason: str, approver: Approver | None = None, ref: str | None = None
    ) -> HandView:
        """Return an open hand's stakes, or undo a settled one. Either way its seed is revealed."""
        request = "void", id_key(hand), reason_text(reason)
        return self._write(
            Duty.MEND_HAND, request, lambda b: voiding(b, hand, reason), hand_view, ref, approver
        )

    def correct(
        self,
        hand: str,
        cards: Sequence[str] = (),
        *,
        antes: Mapping[str, int] | None = None,
        raises: Mapping[str, int] | None = None,
        reason: str,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> HandView:
        """Settle a hand again, and post the differences against table win. 0 removes a bet."""
        correction = Correction(cards, antes, raises)

        def decide(books: Books) -> list[Draft]:
            return correcting(books, hand, correction, reason)

        request = "correct", id_key(hand), correction.request, reason_text(reason)
        return self._write(Duty.MEND_HAND, request, decide, hand_view, ref, approver)

    def reverse(
        self,
        position: int,
        *,
        reason: str,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> Receipt:
        """Undo a buy-in, cash-out, tip, fill, credit or drop, once."""

        def decide(books: Books) -> list[Draft]:
            record = books.record(position)
            if not isinstance(record.event, Reversible):
                raise Refused(
                    "not_reversible",
                    f"Record {position} cannot be reversed ({describe(record.event)}).",
                    "Void or correct a hand, replace a count, or adjust a bankroll.",
                )
            if earlier := books.last(streams.reversal(position)):
                cause = f"Record {position} was reversed already, at {earlier.position}."
                raise Refused("already_reversed", cause, "If it was right, enter it again.")
            undone = Reversed(position=position, original=record.event, reason=reason)
            return [Draft(streams.reversal(position), undone, record.prior_day or record.day)]

        request = "reverse", position, reason_text(reason)
        return self._write(Duty.MEND_ENTRY, request, decide, receipt, ref, approver)

    def adjust(
        self,
        player: str,
        amount: int,
        *,
        charge: bool = False,
        reason: str,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> PlayerReceipt:
        """Pay a player out of goodwill or, with `charge`, take from their bankroll."""
        signed = -checked_amount(amount) if charge else checked_amount(amount)

        def decide(books: Books) -> list[Draft]:
            return adjusting(books, player, signed, reason)

        request = "adjust", id_key(player), signed, reason_text(reason)
        return self._write(Duty.ADJUST, request, decide, player_receipt, ref, approver)


def voiding(books: Books, id: str, reason: str) -> list[Draft]:
    hand = books.hand(id)
    events = corrections.void(hand, reason, recover_seed(books, hand))
    return drafts(streams.hand(hand.id), events, _day_settled(books, id))


def correcting(books: Books, id: str, correction: Correction, reason: str) -> list[Draft]:
    hand = books.hand(id)
    antes, raises = (
        {books.player(player).id: amount for player, amount in bets.items()}
        for bets in (correction.antes, correction.raises)
    )
    events = corrections.correct(hand, reason, correction.cards, antes, raises)
    return drafts(streams.hand(hand.id), events, _day_settled(books, id))


def adjusting(books: Books, player: str, amount: int, reason: str) -> list[Draft]:
    adjusted = Adjusted(player=books.player(player).id, amount=amount, reason=reason)
    return [Draft(streams.bankroll(player), adjusted)]


def _day_settled(books: Books, id: str) -> date | None:
    settled = (record for record in books.hand_records(id) if record.event.type == "Settled")
    return next((record.prior_day or record.day for record in settled), None)
