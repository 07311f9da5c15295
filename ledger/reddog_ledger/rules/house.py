"""The house: its calendar, its currency, its settings and its signing keys."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, NamedTuple, TypeVar, assert_never
from zoneinfo import ZoneInfo

from reddog_ledger.rules import streams, witness
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.values.calendar import Calendar, check_shifts
from reddog_ledger.values.errors import newer_format
from reddog_schemas.base import Shape
from reddog_schemas.commands.house import ChangeSettings, HouseCommand
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events import Event
from reddog_schemas.events.house import (
    FORMAT,
    CashPatternsChanged,
    ClockConfirmed,
    ControlsChanged,
    LedgerOpened,
    ProfileChanged,
    SigningKeyReplaced,
    ThresholdsChanged,
    WitnessAdded,
    WitnessRemoved,
)
from reddog_schemas.record import Record
from reddog_schemas.settings import CashPatterns, Controls, Profile, Thresholds, revised
from reddog_schemas.text import free_text

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

T = TypeVar("T")
S = TypeVar("S", bound=Shape)


class House(NamedTuple):
    all_formats: tuple[tuple[int, int], ...]
    origin: str
    calendar: Calendar
    currency: str
    demo: bool
    all_thresholds: tuple[tuple[int, Thresholds], ...]
    """Each set that the house has had, with the position at which it came into force."""
    public_keys: tuple[str, ...]
    """Every verifier key that the ledger has had, the current one last."""
    controls_since: date | None = None
    all_controls: tuple[tuple[int, Controls], ...] = ()
    clock_confirmed: int = 0
    """The position at which a manager last confirmed the clock."""
    server_lead: timedelta = timedelta(0)
    """How far ahead the database server's clock then was."""
    all_profiles: tuple[tuple[int, Profile], ...] = ()
    all_patterns: tuple[tuple[int, CashPatterns], ...] = ()

    @property
    def format(self) -> int:
        return self.all_formats[-1][1]

    def format_at(self, position: int | None) -> int:
        return _in_force(self.all_formats, position) or self.format

    @property
    def profile(self) -> Profile:
        return self.profile_at(None)

    def profile_at(self, position: int | None) -> Profile:
        return _in_force(self.all_profiles, position) or Profile()

    def patterns_at(self, position: int | None) -> CashPatterns:
        return _in_force(self.all_patterns, position) or CashPatterns()

    @property
    def strict(self) -> bool:
        """Whether the controls apply that format 2 left to the house's choice."""
        return self.format >= 3 or bool(self.controls_at(None).strict)

    @property
    def large(self) -> int:
        return self.controls_at(None).large

    def controls_at(self, position: int | None) -> Controls:
        return _in_force(self.all_controls, position) or Controls()

    @property
    def controls(self) -> bool:
        """Whether every write needs a PIN."""
        return self.controls_since is not None

    @property
    def thresholds(self) -> Thresholds:
        return self.all_thresholds[-1][1]

    def thresholds_at(self, position: int | None) -> Thresholds:
        """Those in force then, so that a new setting does not change a closed day's reports."""
        return _in_force(self.all_thresholds, position) or self.thresholds


def _in_force(history: Sequence[tuple[int, T]], position: int | None) -> T | None:
    then = [each for since, each in history if not position or since <= position]
    return then[-1] if then else None


def calendar_of(opened: LedgerOpened) -> Calendar:
    return Calendar(ZoneInfo(opened.timezone), opened.day_starts)


def evolve(house: House | None, record: Record) -> House | None:
    event = record.event
    if (event.type == "LedgerOpened" or event.type == "FormatRaised") and event.format > FORMAT:
        raise newer_format(event.format)
    if house is None:
        if event.type != "LedgerOpened":
            return None
        return House(
            ((record.position, event.format),),
            event.origin,
            calendar_of(event),
            event.currency,
            event.demo,
            ((record.position, event.thresholds),),
            (event.public_key,),
        )
    match event.type:
        case "FormatRaised":
            return house._replace(all_formats=(*house.all_formats, (record.position, event.format)))
        case "ThresholdsChanged":
            changed = record.position, event.thresholds
            return house._replace(all_thresholds=(*house.all_thresholds, changed))
        case "ControlsChanged":
            chosen = record.position, event.controls
            return house._replace(all_controls=(*house.all_controls, chosen))
        case "ProfileChanged":
            named = record.position, event.profile
            return house._replace(all_profiles=(*house.all_profiles, named))
        case "CashPatternsChanged":
            sought = record.position, event.patterns
            return house._replace(all_patterns=(*house.all_patterns, sought))
        case "ClockConfirmed":
            lead = timedelta(seconds=event.server_lead)
            return house._replace(clock_confirmed=record.position, server_lead=lead)
        case "ControlsTurnedOn":
            return house._replace(controls_since=house.controls_since or record.day)
        case "SigningKeyReplaced":
            return house._replace(public_keys=(*house.public_keys, event.public_key))
    return house


def decide(state: State, command: HouseCommand, context: Context) -> Iterator[Draft]:
    match command.type:
        case "house set":
            yield from _changed_settings(state.house, command)
        case "house clock":
            lead = (context.server_time or context.now) - context.now
            yield Draft(streams.HOUSE, ClockConfirmed(server_lead=round(lead.total_seconds())))
        case "key replace":
            key = context.new_signing_key()
            yield Draft(streams.HOUSE, SigningKeyReplaced(public_key=key, reason=command.reason))
        case "witness add":
            url, key = witness.parse_url(command.url), witness.parse_key(command.key)
            yield Draft(streams.HOUSE, WitnessAdded(url=url, key=key))
        case "witness remove":
            yield Draft(streams.HOUSE, WitnessRemoved(url=witness.parse_url(command.url)))
        case "finding accept":
            yield Draft(streams.FINDINGS, context.acceptance(command.position, command.reason))
        case _:
            assert_never(command)


def _changed_settings(house: House, command: ChangeSettings) -> Iterator[Draft]:
    thresholds = _revised_by(command, house.thresholds)
    controls = _revised_by(command, house.controls_at(None))
    profile = _revised_by(command, house.profile)
    patterns = _revised_by(command, house.patterns_at(None))
    changes: list[Event] = []
    if controls != house.controls_at(None):
        changes.append(ControlsChanged(controls=controls.model_copy(update={"strict": None})))
    if profile != house.profile:
        changes.append(ProfileChanged(profile=profile))
    if patterns != house.patterns_at(None):
        changes.append(CashPatternsChanged(patterns=patterns))
    # When nothing differs, `check` refuses this one.
    if thresholds != house.thresholds or not changes:
        changes.append(ThresholdsChanged(thresholds=thresholds))
    return (Draft(streams.HOUSE, change) for change in changes)


def _revised_by(command: ChangeSettings, settings: S) -> S:
    return revised(settings, **{name: getattr(command, name, None) for name, _ in settings})


def check(state: State, record: Record) -> None:
    event, house = record.event, state.house
    match event.type:
        case "LedgerOpened":
            raise Refused("already_exists", "A log has one opening record, its first.")
        case "FormatRaised" if event.format <= house.format:
            raise Refused("no_change", f"The ledger is in format {house.format} already.")
        case "ThresholdsChanged" if event.thresholds == house.thresholds:
            raise Refused("no_change", "The house has those settings.", "Give one that differs.")
        case "ControlsChanged" if event.controls == house.controls_at(None):
            raise Refused("no_change", "The house has those controls.", "Give one that differs.")
        case "ProfileChanged":
            free_text(event.profile.name, "name")
            free_text(event.profile.licence, "licence")
            check_shifts(event.profile.shifts)
        case "CashPatternsChanged":
            days, within = event.patterns.structuring_days, event.patterns.structuring_within
            if days > within:
                hint = "Lower --structuring-days, or raise --structuring-within."
                raise BadInput("bad_setting", f"{days} days cannot fall within {within}.", hint)
        case "ControlsTurnedOn" if house.controls or not _follows_new_staff(state):
            raise Refused("out_of_turn", "Controls come on once, with the first manager.")
        case "SigningKeyReplaced" if event.public_key in house.public_keys:
            cause = "The signing key's file holds a key that this ledger has used."
            hint = "Move that file away, and try again."
            raise Refused(
                "key_in_place", cause, hint, steps=[step("house show", purpose="To find it")]
            )
        case "WitnessAdded" | "WitnessRemoved":
            witness.check(state, event)
        case "ClockConfirmed" if not state.running_doubt:
            raise Refused("no_change", "The clock is not in doubt.", "There is nothing to confirm.")
        case "FindingAccepted" if event.position >= record.position:
            raise Refused("unknown_record", f"There is no record {event.position} to accept yet.")


def _follows_new_staff(state: State) -> bool:
    return state.previous is not None and state.previous.event.type == "StaffAdded"
