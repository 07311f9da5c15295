"""The case file: a claim, its notes, the notice to the regulator, and the ruling."""

from datetime import datetime

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft
from reddog_ledger.desks.desk import Desk, try_checkpoint
from reddog_ledger.desks.door import Approver
from reddog_ledger.desks.mends import Correction, adjusting, correcting, voiding
from reddog_ledger.errors import BadInput, Refused
from reddog_ledger.money import checked_amount
from reddog_ledger.reports.disputes import dispute_view
from reddog_ledger.rules import streams
from reddog_ledger.rules.dispute import Dispute, check_unresolved, parse_dispute_id
from reddog_ledger.rules.staff import Duty
from reddog_ledger.text import free_text, id_key, one_of, reason_text
from reddog_schemas.answers.checks import Disputes, DisputeView
from reddog_schemas.base import MAX_TEXT, Ruling
from reddog_schemas.events.dispute import (
    DisputeNoted,
    DisputeOpened,
    DisputeResolved,
    RegulatorNotified,
)
from reddog_schemas.record import Record


class DisputeDesk(Desk):
    def open_dispute(
        self, hand: str, player: str, amount: int, *, claim: str, ref: str | None = None
    ) -> DisputeView:
        """Record a claim with the verdict of a replay, and sign a checkpoint."""
        from reddog_ledger.audit.stored_hand import replay_stored

        amount, claim = checked_amount(amount, zero=True), free_text(claim, "claim", required=True)

        def decide(books: Books) -> list[Draft]:
            replayed = replay_stored(books, hand)
            opened = DisputeOpened(
                hand=replayed.hand,
                player=books.player(player).id,
                amount=amount,
                claim=claim,
                replay_ok=replayed.ok,
                verdict=replayed.verdict[:MAX_TEXT],
                needs_notice=amount >= books.house.thresholds.dispute_notice,
            )
            return [Draft(streams.dispute(f"D{len(books.disputes()) + 1}"), opened)]

        request = "dispute open", id_key(hand), id_key(player), amount, claim
        return self._write(Duty.DISPUTE, request, decide, _signed_view, ref)

    def note_dispute(self, dispute: str, note: str, *, ref: str | None = None) -> DisputeView:
        """Add a note. It is in the log for ever, so leave names out."""
        id, noted = (
            parse_dispute_id(dispute),
            DisputeNoted(note=free_text(note, "note", required=True)),
        )

        def decide(books: Books) -> list[Draft]:
            return [Draft(streams.dispute(books.dispute(id).id), noted)]

        return self._write(Duty.DISPUTE, ("dispute note", id, note), decide, _view, ref)

    def record_notice(
        self, dispute: str, *, at: datetime | None = None, ref: str | None = None
    ) -> DisputeView:
        """Record when the regulator was told: now, unless given."""
        id = parse_dispute_id(dispute)

        def decide(books: Books) -> list[Draft]:
            told = books.house.calendar.instant(at) if at else books.now
            if told > books.now:
                raise Refused("in_the_future", "That time has not come yet.", "Check --at.")
            hand = books.dispute(id).claim.hand
            if at and told < books.hand_records(hand)[0].happened.replace(second=0, microsecond=0):
                raise Refused("wrong_day", f"That is before {hand} was played.", "Check --at.")
            return [Draft(streams.dispute(id), RegulatorNotified(at=told))]

        return self._write(Duty.DISPUTE, ("dispute notice", id, at), decide, _view, ref)

    def resolve_dispute(
        self,
        dispute: str,
        ruling: str,
        *,
        reason: str,
        pay: int | None = None,
        correction: Correction | None = None,
        void: bool = False,
        link: int | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> DisputeView:
        """Rule on a claim. Unless it is denied, give one remedy, or link one already made."""
        id, ruled = parse_dispute_id(dispute), one_of(ruling, Ruling, "ruling")
        reason, paid = reason_text(reason), None if pay is None else checked_amount(pay)
        mends = bool(paid or correction or void)
        if sum([bool(paid), bool(correction), void, link is not None]) != (ruled != "denied"):
            raise BadInput(
                "wrong_remedy",
                f"A ruling of '{ruled}' takes {'no' if ruled == 'denied' else 'one'} remedy.",
                "The remedies: --pay AMOUNT; --raise, --ante or --card; --void; --link POSITION.",
            )

        def decide(books: Books) -> list[Draft]:
            case = books.dispute(id)
            check_unresolved(case)
            why, made = f"{id}: {reason}"[:MAX_TEXT], []
            if paid:
                made = adjusting(books, case.claim.player, paid, why)
            elif correction:
                made = correcting(books, case.claim.hand, correction, why)
            elif void:
                made = voiding(books, case.claim.hand, why)
            elif link is not None:
                _check_link(books, case, link)
            remedy = books.head.position + 1 if made else link
            resolved = DisputeResolved(ruling=ruled, reason=reason, remedy=remedy)
            return [*made, Draft(streams.dispute(id), resolved)]

        remedy = paid, correction and correction.request, void, link
        request = "dispute resolve", id, ruled, reason, remedy
        return self._write(
            Duty.DISPUTE, request, decide, _signed_view, ref, approver, moves_money=mends
        )

    def dispute(self, dispute: str) -> DisputeView:
        """One dispute, with all that has happened in it."""
        with self._reading() as books:
            return dispute_view(books, books.dispute(dispute))

    def disputes(self, *, only_open: bool = False) -> Disputes:
        """The disputes, oldest first."""
        with self._reading() as books:
            wanted = (case for case in books.disputes() if not (only_open and case.resolution))
            return Disputes(disputes=tuple(dispute_view(books, case) for case in wanted))


def _check_link(books: Books, case: Dispute, position: int) -> None:
    record, claim = books.record(position), case.claim
    event = record.event
    mends_hand = event.type in ("HandCorrected", "HandVoided")
    pays_player = event.type == "Adjusted" and event.player == claim.player
    if not (pays_player or (mends_hand and record.stream == streams.hand(claim.hand))):
        raise Refused(
            "wrong_remedy",
            f"Record {position} neither mends {claim.hand} nor adjusts {claim.player}'s bankroll.",
            f"See: reddog hand show {claim.hand}",
        )


def _case_at(books: Books, record: Record) -> Dispute:
    return books.dispute(record.stream.removeprefix(streams.DISPUTES), until=record.position)


def _view(books: Books, record: Record) -> DisputeView:
    return dispute_view(books, _case_at(books, record))


def _signed_view(books: Books, record: Record) -> DisputeView:
    return dispute_view(books, _case_at(books, record), *try_checkpoint(books, record))
