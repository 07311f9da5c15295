"""The house itself: its settings, its signing key, its witnesses and the findings it accepts.

A witness is an outsider who cosigns the house's checkpoints, so that it cannot rewrite them.
"""

import re
from contextlib import suppress
from typing import TypeVar
from urllib.parse import urlsplit

from reddog_ledger.proof.notes import parse_witness_key
from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.rule import Context, Decision, Handler, NoMoney, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.state.words import patterns_in_words
from reddog_ledger.values.calendar import check_shifts, shifts_in_words
from reddog_ledger.values.text import is_loopback
from reddog_schemas.base import Shape
from reddog_schemas.commands.house import (
    AcceptFinding,
    AddWitness,
    ChangeSettings,
    RemoveWitness,
    ReplaceSigningKey,
)
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events import Event
from reddog_schemas.events.house import (
    CashPatternsChanged,
    ControlsChanged,
    ControlsTurnedOn,
    FindingAccepted,
    FormatRaised,
    LedgerOpened,
    ProfileChanged,
    SigningKeyReplaced,
    ThresholdsChanged,
    WitnessAdded,
    WitnessRemoved,
)
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record
from reddog_schemas.settings import revised
from reddog_schemas.text import free_text

E = TypeVar("E", bound=Event)
S = TypeVar("S", bound=Shape)

MOST_WITNESSES = 16


_PLAIN_URL = re.compile(r"(?ai)https?://[\w.:\[\]-]{1,260}(/[\w.~%+=:/-]{0,400})?")


def change_settings(state: State, command: ChangeSettings, context: Context) -> Decision:
    def changed(settings: S) -> S:
        return revised(settings, **{name: getattr(command, name, None) for name, _ in settings})

    house, changes = state.house, list[Event]()
    thresholds = changed(house.thresholds)
    if (controls := changed(house.controls_at(None))) != house.controls_at(None):
        changes.append(ControlsChanged(controls=controls.model_copy(update={"strict": None})))
    if (profile := changed(house.profile)) != house.profile:
        changes.append(ProfileChanged(profile=profile))
    if (patterns := changed(house.patterns_at(None))) != house.patterns_at(None):
        changes.append(CashPatternsChanged(patterns=patterns))
    # When nothing differs, its rule refuses this one.
    if thresholds != house.thresholds or not changes:
        changes.append(ThresholdsChanged(thresholds=thresholds))
    yield from changes


def replace_key(state: State, command: ReplaceSigningKey, context: Context) -> Decision:
    yield SigningKeyReplaced(public_key=context.new_signing_key(), reason=command.reason)


def add_witness(state: State, command: AddWitness, context: Context) -> Decision:
    yield WitnessAdded(url=parse_witness_url(command.url), key=str(parse_witness_key(command.key)))


def remove_witness(state: State, command: RemoveWitness, context: Context) -> Decision:
    url = parse_witness_url(command.url)
    yield WitnessRemoved(url=url)
    context.end_outage(url)


def accept_finding(state: State, command: AcceptFinding, context: Context) -> Decision:
    yield context.acceptance(command.position, command.reason)


class _HouseRule(NoMoney[E]):
    duty: Duty | None = Duty.MANAGE

    def stream(self, event: E) -> str:
        return streams.HOUSE


class LedgerOpenedRule(_HouseRule[LedgerOpened]):
    duty = None

    def sentence(self, event: LedgerOpened) -> str:
        starts = f"gaming days start at {event.day_starts:%H:%M} {event.timezone}"
        return f"Ledger opened in {event.currency}; {starts}"

    def check(self, state: State, record: Record, event: LedgerOpened) -> None:
        """The first record is not checked, as there is no house to hold it against."""
        raise Refused("already_exists", "A log has one opening record, its first.")


class FormatRaisedRule(_HouseRule[FormatRaised]):
    duty = None

    def sentence(self, event: FormatRaised) -> str:
        return f"Ledger raised to format {event.format}"

    def check(self, state: State, record: Record, event: FormatRaised) -> None:
        if event.format <= state.house.format:
            raise Refused("no_change", f"The ledger is in format {state.house.format} already.")


class ThresholdsChangedRule(_HouseRule[ThresholdsChanged]):
    exception = "thresholds changed"

    def sentence(self, event: ThresholdsChanged) -> str:
        each = (f"{name.replace('_', ' ')} {money(amount)}" for name, amount in event.thresholds)
        return f"House thresholds: {', '.join(each)}"

    def check(self, state: State, record: Record, event: ThresholdsChanged) -> None:
        if event.thresholds == state.house.thresholds:
            raise Refused("no_change", "The house has those settings.", "Give one that differs.")


class ControlsChangedRule(_HouseRule[ControlsChanged]):
    exception = "controls changed"

    def sentence(self, event: ControlsChanged) -> str:
        controls = event.controls
        large = f"an amount above {money(controls.large)} is large"
        if controls.strict is None:
            return f"Players must be {controls.min_age} or older; {large}"
        return f"Strict controls {'on' if controls.strict else 'off'}; {large}"

    def check(self, state: State, record: Record, event: ControlsChanged) -> None:
        if event.controls == state.house.controls_at(None):
            raise Refused("no_change", "The house has those controls.", "Give one that differs.")


class ProfileChangedRule(_HouseRule[ProfileChanged]):
    exception = "profile changed"

    def sentence(self, event: ProfileChanged) -> str:
        name, licence = event.profile.name or "not named", event.profile.licence or "not given"
        shifts = shifts_in_words(event.profile.shifts) or "not named"
        return f"House {name}; licence {licence}; shifts {shifts}"

    def check(self, state: State, record: Record, event: ProfileChanged) -> None:
        free_text(event.profile.name, "name")
        free_text(event.profile.licence, "licence")
        check_shifts(event.profile.shifts)


class CashPatternsChangedRule(_HouseRule[CashPatternsChanged]):
    exception = "cash patterns changed"

    def sentence(self, event: CashPatternsChanged) -> str:
        return f"Cash patterns: {patterns_in_words(event.patterns)}"

    def check(self, state: State, record: Record, event: CashPatternsChanged) -> None:
        days, within = event.patterns.structuring_days, event.patterns.structuring_within
        if days > within:
            hint = "Lower --structuring-days, or raise --structuring-within."
            raise BadInput("bad_setting", f"{days} days cannot fall within {within}.", hint)


class ControlsTurnedOnRule(_HouseRule[ControlsTurnedOn]):
    def sentence(self, event: ControlsTurnedOn) -> str:
        return "Staff controls turned on"

    def check(self, state: State, record: Record, event: ControlsTurnedOn) -> None:
        follows_new_staff = state.previous and state.previous.event.type == "StaffAdded"
        if state.house.controls or not follows_new_staff:
            raise Refused("out_of_turn", "Controls come on once, with the first manager.")


class SigningKeyReplacedRule(_HouseRule[SigningKeyReplaced]):
    exception = "signing key replaced"

    def sentence(self, event: SigningKeyReplaced) -> str:
        return f"Signing key replaced ({event.reason})"

    def check(self, state: State, record: Record, event: SigningKeyReplaced) -> None:
        if event.public_key in state.house.public_keys:
            raise Refused(
                "key_in_place",
                "The signing key's file holds a key that this ledger has used.",
                "Move that file away, and try again.",
                steps=[step("house show", purpose="To find it")],
            )


class WitnessAddedRule(_HouseRule[WitnessAdded]):
    exception = "witness added"

    def sentence(self, event: WitnessAdded) -> str:
        return f"Witness {event.key.partition('+')[0]} added at {event.url}"

    def check(self, state: State, record: Record, event: WitnessAdded) -> None:
        url, key = parse_witness_url(event.url), str(parse_witness_key(event.key))
        known = witnesses(state)
        if same := next((each for each in known if each == url or known[each] == key), None):
            cause = f"{same} is a witness already" + ("." if same == url else ", with that key.")
            remove = step("witness remove", same, purpose="To change its address or key, first")
            raise Refused("already_exists", cause, steps=[remove])
        if len(known) >= MOST_WITNESSES:
            cause = f"A house has at most {MOST_WITNESSES} witnesses."
            see = step("witness list", purpose="See")
            raise Refused("too_many_witnesses", cause, "Remove one first.", steps=[see])


class WitnessRemovedRule(_HouseRule[WitnessRemoved]):
    exception = "witness removed"

    def sentence(self, event: WitnessRemoved) -> str:
        return f"Witness at {event.url} removed"

    def check(self, state: State, record: Record, event: WitnessRemoved) -> None:
        if event.url not in witnesses(state):
            see = step("witness list", purpose="See")
            raise Refused("unknown_witness", f"{event.url} is not a witness.", steps=[see])


class FindingAcceptedRule(NoMoney[FindingAccepted]):
    duty, exception = Duty.ACCEPT_FINDING, "finding accepted"

    def duty_of(self, state: State, record: Record, event: FindingAccepted) -> Duty | None:
        return None if event.on_restore else self.duty

    def stream(self, event: FindingAccepted) -> str:
        return streams.FINDINGS

    def sentence(self, event: FindingAccepted) -> str:
        where = f"#{event.position}" + (" on a restore" if event.on_restore else "")
        return f"Accepted {where} ({event.reason}): {' '.join(event.findings.values())}".rstrip(".")

    def check(self, state: State, record: Record, event: FindingAccepted) -> None:
        if event.position >= record.position:
            raise Refused("unknown_record", f"There is no record {event.position} to accept yet.")


def witnesses(state: State, until: int | None = None) -> dict[str, str]:
    """The key of each witness by its address: now, or as they stood at a position."""
    found = {}
    for record in state.stream(streams.HOUSE):
        if until is None or record.position <= until:
            if record.event.type == "WitnessAdded":
                found[record.event.url] = record.event.key
            elif record.event.type == "WitnessRemoved":
                found.pop(record.event.url, None)
    return found


def parse_witness_url(typed: str) -> str:
    """A witness's address as it is stored, with no `/add-checkpoint` at its end."""
    if not (spelled := _spelled(typed.strip())):
        # The text is not echoed: it could hold a password.
        raise BadInput(
            "bad_witness_url",
            "That is not a witness's address.",
            "Write it like https://witness.example/path. It is logged for ever, so it may hold no "
            "password and no query.",
        )
    if spelled.startswith("http:") and not is_loopback(urlsplit(spelled).hostname or ""):
        cause = "Plain HTTP is only for a witness on this machine."
        raise BadInput("bad_witness_url", cause, "Give its https:// address.")
    return spelled


def _spelled(url: str) -> str | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if _PLAIN_URL.fullmatch(url) and parts.port != 0 and (parts.hostname or "").encode("idna"):
            path = re.sub("(/+add-checkpoint)*/*$", "", parts.path)
            return f"{parts.scheme}://{parts.netloc.lower()}{path}"
    return None


COMMANDS = (
    Handler(ChangeSettings, change_settings, Duty.MANAGE, rehearsable=False),
    Handler(
        ReplaceSigningKey, replace_key, Duty.MANAGE, signs=True, rehearsable=False, served=False
    ),
    Handler(AddWitness, add_witness, Duty.MANAGE, rehearsable=False, served=False),
    Handler(RemoveWitness, remove_witness, Duty.MANAGE, rehearsable=False),
    Handler(AcceptFinding, accept_finding, Duty.ACCEPT_FINDING, rehearsable=False, slow=True),
)
RULES: Rulebook = {
    LedgerOpened: LedgerOpenedRule(),
    FormatRaised: FormatRaisedRule(),
    ThresholdsChanged: ThresholdsChangedRule(),
    ControlsChanged: ControlsChangedRule(),
    ProfileChanged: ProfileChangedRule(),
    CashPatternsChanged: CashPatternsChangedRule(),
    ControlsTurnedOn: ControlsTurnedOnRule(),
    SigningKeyReplaced: SigningKeyReplacedRule(),
    WitnessAdded: WitnessAddedRule(),
    WitnessRemoved: WitnessRemovedRule(),
    FindingAccepted: FindingAcceptedRule(),
}
