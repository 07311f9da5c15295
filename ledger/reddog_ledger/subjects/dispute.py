"""A patron's claim about a hand, an entry or a table, from the complaint to the ruling."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.game.hand import table_of
from reddog_ledger.state import streams
from reddog_ledger.state.debts import require_one_way
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.folded import Dispute
from reddog_ledger.state.guards import require_player, require_spelling, require_table
from reddog_ledger.state.postings import gains
from reddog_ledger.state.rule import Context, Decision, Doubts, Draft, Handler, NoMoney, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.state.words import subject_in_words
from reddog_ledger.subjects import debt, hand
from reddog_schemas.base import MAX_TEXT
from reddog_schemas.commands.cage import Adjust
from reddog_schemas.commands.dispute import (
    NoteDispute,
    OpenDispute,
    RecordNotice,
    ReopenDispute,
    ResolveDispute,
    check_remedies,
)
from reddog_schemas.commands.hand import CorrectHand, VoidHand
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events.dispute import (
    DisputeEvent,
    DisputeNoted,
    DisputeOpened,
    DisputeReopened,
    DisputeResolved,
    RegulatorNotified,
)
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record

E = TypeVar("E", bound=DisputeEvent)


class Payment(NamedTuple):
    ruling: Record
    remedy: Record
    amount: int
    """What the remedy gave the claimant or, below zero, took back."""


def open_dispute(state: State, command: OpenDispute, context: Context) -> Decision:
    replayed = None if command.hand is None else context.replay(command.hand)
    opened = DisputeOpened(
        hand=replayed.hand if replayed else "",
        entry=command.entry,
        table=None if command.table is None else state.table(command.table).id,
        around=command.around and state.house.calendar.instant(command.around),
        player=state.player(command.player).id,
        amount=command.amount,
        claim=command.claim,
        replay_ok=replayed.ok if replayed else True,
        verdict=replayed.verdict[:MAX_TEXT] if replayed else "",
        needs_notice=_needs_notice(state, command.amount),
    )
    yield Draft(streams.dispute(_next_id(state)), opened)


def note(state: State, command: NoteDispute, context: Context) -> Decision:
    yield _in(state.dispute(command.dispute), DisputeNoted(note=command.note))


def record_notice(state: State, command: RecordNotice, context: Context) -> Decision:
    case = state.dispute(command.dispute)
    told = state.house.calendar.instant(command.at) if command.at else context.now
    yield _in(case, RegulatorNotified(at=told))


def resolve(state: State, command: ResolveDispute, context: Context) -> Decision:
    case = state.dispute(command.dispute)
    _require_unresolved(case)
    made = [*_remedy(state, case, command, context)] if command.remedies else []
    remedy = state.position + len(made) if made else command.link
    yield from made
    yield _in(case, DisputeResolved(ruling=command.ruling, reason=command.reason, remedy=remedy))


def reopen(state: State, command: ReopenDispute, context: Context) -> Decision:
    yield _in(state.dispute(command.dispute), DisputeReopened(reason=command.reason))


def _in(case: Dispute, event: DisputeEvent) -> Draft:
    return Draft(streams.dispute(case.id), event)


def _remedy(state: State, case: Dispute, command: ResolveDispute, context: Context) -> Decision:
    """A ruling comes long after the hand, so its remedy is owed unless it says otherwise."""
    claim, reason = case.claim, f"{case.id}: {command.reason}"[:MAX_TEXT]
    how: dict[str, Any] = {"from_tray": command.from_tray, "as_paid": command.as_paid}
    if command.pay:
        require_one_way(**how, all_owed=bool(command.owed))
        payment = Adjust(player=claim.player, amount=command.pay, reason=reason, **how)
        return debt.adjust(state, payment, context)
    if not claim.hand:
        hint = "Pay the player, or put the hand or the entry right first and --link that record."
        raise Refused("wrong_remedy", f"{case.id} names no hand to correct or void.", hint)
    how["owed"] = command.owed or (() if any(how.values()) else ("all",))
    if true := command.correction:
        correction = CorrectHand(hand=claim.hand, correction=true, reason=reason, **how)
        return hand.correct(state, correction, context)
    return hand.void(state, VoidHand(hand=claim.hand, reason=reason, **how), context)


def _duty_to_resolve(command: ResolveDispute, by: str) -> Duty:
    return Duty.REMEDY if command.remedies else Duty.DISPUTE


class _DisputeRule(NoMoney[E]):
    duty = Duty.DISPUTE

    def stream(self, event: E) -> str:
        """Only the record's stream says which dispute it is."""
        return streams.DISPUTES

    def belongs(self, event: E, stream: str) -> bool:
        return stream.startswith(streams.DISPUTES)


class DisputeOpenedRule(_DisputeRule[DisputeOpened]):
    def sentence(self, event: DisputeOpened) -> str:
        about = subject_in_words(event)
        return f"{event.player} claims {money(event.amount)} on {about}: {event.claim}"

    def check(self, state: State, record: Record, event: DisputeOpened) -> None:
        id = record.stream.removeprefix(streams.DISPUTES)
        if id != (following := _next_id(state)):
            raise Refused("stream_gap", f"{id} is opened where {following} comes next.")
        _require_subject(state, event, record.at)
        require_player(state, event.player)
        if event.needs_notice != _needs_notice(state, event.amount):
            raise Refused("wrong_notice", f"{id} misstates whether the regulator must be told.")


class DisputeNotedRule(_DisputeRule[DisputeNoted]):
    def sentence(self, event: DisputeNoted) -> str:
        return f"Note: {event.note}"

    def check(self, state: State, record: Record, event: DisputeNoted) -> None:
        _require_case(state, record)


class RegulatorNotifiedRule(_DisputeRule[RegulatorNotified]):
    def sentence(self, event: RegulatorNotified) -> str:
        return f"Regulator notified at {event.at:%Y-%m-%d %H:%M} UTC"

    def check(self, state: State, record: Record, event: RegulatorNotified) -> None:
        case = _require_case(state, record)
        if event.at > record.at:
            raise Refused("in_the_future", "That time has not come yet.", "Check --at.")
        began, in_words = _earliest(state, case.claim)
        # A notice of this very moment stands, even if the clock has since gone back.
        if event.at != record.at and event.at < began.replace(second=0, microsecond=0):
            raise Refused("wrong_day", f"That is before {in_words}.", "Check --at.")


class DisputeResolvedRule(_DisputeRule[DisputeResolved]):
    def sentence(self, event: DisputeResolved) -> str:
        remedy = f", remedy #{event.remedy}" if event.remedy else ""
        return f"Ruling: {event.ruling}{remedy} ({event.reason})"

    def check(self, state: State, record: Record, event: DisputeResolved) -> None:
        case = _require_case(state, record)
        _require_unresolved(case)
        check_remedies(event.ruling, bool(event.remedy))
        if event.remedy:
            _require_remedy(state, case.claim, state.record(event.remedy))

    def doubts(self, state: State, record: Record, event: DisputeResolved) -> Doubts:
        if event.remedy:
            before = _require_case(state, record)
            case = before._replace(records=(*before.records, record))
            odd = odd_payments(state, case, claims_alike(state, case))
            yield from (("repeat", f"{words}.") for ruling, words in odd if ruling is record)


class DisputeReopenedRule(_DisputeRule[DisputeReopened]):
    exception = "dispute reopened"

    def sentence(self, event: DisputeReopened) -> str:
        return f"Dispute reopened ({event.reason})"

    def check(self, state: State, record: Record, event: DisputeReopened) -> None:
        if not (case := _require_case(state, record)).resolution:
            raise Refused(
                "no_change", f"{case.id} is open.", "Only a resolved dispute is reopened."
            )


def _require_case(state: State, record: Record) -> Dispute:
    case = state.dispute(id := record.stream.removeprefix(streams.DISPUTES))
    require_spelling(id, case.id, "dispute")
    return case


def _require_subject(state: State, claim: DisputeOpened, now: datetime) -> None:
    named = [each for each in (claim.hand or None, claim.entry, claim.table) if each is not None]
    if len(named) != 1 or (claim.around and claim.table is None):
        raise BadInput(
            "bad_usage",
            "A dispute is about one hand, one buy-in or cash-out, or one table.",
            "Only a table takes a time.",
        )
    if claim.hand:
        require_spelling(claim.hand, state.hand(claim.hand).id, "hand")
    elif claim.table is not None:
        require_table(state, claim.table)
        if claim.around and claim.around > now:
            raise Refused("in_the_future", "That time has not come yet.", "Check --around.")
    elif claim.entry and state.record(claim.entry).event.type not in ("BoughtIn", "CashedOut"):
        raise Refused(
            "no_receipt",
            f"Record {claim.entry} is neither a buy-in nor a cash-out.",
            steps=[step("report statement", claim.player, purpose="Their numbers are in")],
        )


def _earliest(state: State, claim: DisputeOpened) -> tuple[datetime, str]:
    """The time before which there was nothing to dispute, and what happened then."""
    if claim.hand:
        return state.hand_records(claim.hand)[0].happened, f"{claim.hand} was played"
    if claim.entry:
        return state.record(claim.entry).happened, f"entry #{claim.entry} was made"
    opened = state.stream(streams.table(claim.table or ""))[0]
    return opened.happened, f"{claim.table} was first opened"


def _require_remedy(state: State, claim: DisputeOpened, record: Record) -> None:
    event = record.event
    if event.type == "Adjusted" and state.player(event.player) == state.player(claim.player):
        return
    if event.type == "Reversed" and event.position == claim.entry:
        return
    corrected = streams.hand_in(record.stream) if event.type in CORRECTIONS else None
    if event.type == "Mispaid" and state.player(event.player) == state.player(claim.player):
        corrected = event.hand
    if corrected and (corrected == claim.hand or table_of(corrected) == claim.table):
        return
    if claim.hand:
        does, see = f"corrects {claim.hand}", step("hand show", claim.hand, purpose="See")
    else:
        does = f"reverses #{claim.entry}" if claim.entry else f"corrects a hand at {claim.table}"
        see = step("report exceptions", purpose="See")
    cause = f"Record {record.position} neither {does} nor adjusts {claim.player}'s bankroll."
    raise Refused("wrong_remedy", cause, steps=[see])


def _require_unresolved(case: Dispute) -> None:
    if case.resolution:
        raise Refused(
            "already_resolved",
            f"{case.id} has been resolved: {case.resolution.ruling}.",
            "Add a note, or reopen it.",
            steps=[step("dispute reopen", case.id, "--reason", "TEXT")],
        )


def _needs_notice(state: State, amount: int) -> bool:
    return amount >= state.house.thresholds.dispute_notice


def _next_id(state: State) -> str:
    return f"D{len(state.streams_under(streams.DISPUTES)) + 1}"


def claimant_ids(state: State, case: Dispute, until: int | None = None) -> list[str]:
    """Also those of any merge since the claim, now or at `until`."""
    return state.ids_of(state.player(case.claim.player, until).id, until)


def claims_alike(state: State, case: Dispute) -> list[Dispute]:
    """This claim and the same player's others on its hand or entry, oldest first."""
    claim = case.claim
    if claim.table:
        return [case]
    same = state.disputes_about(claim.hand, claim.entry)
    return [c for c in same if state.player(c.claim.player).id == state.player(claim.player).id]


def payments(state: State, case: Dispute, until: int | None = None) -> Iterator[Payment]:
    ids = claimant_ids(state, case, until)
    for ruling in case.records:
        if ruling.event.type == "DisputeResolved" and ruling.event.remedy:
            remedy = state.record(ruling.event.remedy)
            moved = gains(state.postings(remedy))
            amount = sum(moved["bankroll", id] + moved["stakes", id] for id in ids)
            yield Payment(ruling, remedy, -amount if remedy.event.type == "Mispaid" else amount)


def odd_payments(
    state: State, case: Dispute, claims: Sequence[Dispute]
) -> Iterator[tuple[Record, str]]:
    """Each of the dispute's rulings that pays too much or again, in words. `claims` are alike."""
    for paid in payments(state, case):
        pays, until = f"{case.id} pays {money(paid.amount)}", paid.ruling.position
        # A correction or a void pays what the rules say, whatever was claimed.
        if paid.remedy.event.type == "Adjusted" and paid.amount > case.claim.amount:
            yield paid.ruling, f"{pays}, which is above the claim of {money(case.claim.amount)}"
        earlier = _paid_before(state, claims, until)
        if paid.amount > 0 and earlier and paid.remedy.position not in earlier:
            yield paid.ruling, f"{pays}, a second payment after {' and '.join(earlier.values())}"


def _paid_before(state: State, claims: Sequence[Dispute], until: int) -> dict[int, str]:
    """By position, since several rulings may link to one payment."""
    found: dict[int, str] = {}
    for case in claims:
        for ruling, remedy, amount in payments(state, case):
            if amount > 0 and ruling.position < until:
                words = f"{money(amount)} under {case.id} (#{remedy.position})"
                found.setdefault(remedy.position, words)
    return found


COMMANDS = (
    Handler(OpenDispute, open_dispute, Duty.DISPUTE, signs=True),
    Handler(NoteDispute, note, Duty.DISPUTE),
    Handler(RecordNotice, record_notice, Duty.DISPUTE),
    Handler(ResolveDispute, resolve, _duty_to_resolve, askable=True, doubtful=True, signs=True),
    Handler(ReopenDispute, reopen, Duty.DISPUTE),
)
RULES: Rulebook = {
    DisputeOpened: DisputeOpenedRule(),
    DisputeNoted: DisputeNotedRule(),
    RegulatorNotified: RegulatorNotifiedRule(),
    DisputeResolved: DisputeResolvedRule(),
    DisputeReopened: DisputeReopenedRule(),
}
