"""The house: its calendar, its currency, its settings and its signing keys."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from reddog_ledger.values.calendar import Calendar
from reddog_ledger.values.errors import newer_format
from reddog_schemas.events.house import FORMAT, ClockDoubted, LedgerOpened
from reddog_schemas.record import Record
from reddog_schemas.settings import CashPatterns, Controls, Profile, Thresholds

LEEWAY = timedelta(minutes=5)
T = TypeVar("T")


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


def evolve_house(house: House | None, record: Record) -> House | None:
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


def doubt_in_force(house: House, last: Record | None, close: Record | None) -> ClockDoubted | None:
    """The doubt that is in force, given the last record of the clock and the last close."""
    if last is None or last.event.type != "ClockDoubted":
        return None
    ended = max(house.clock_confirmed, close.position if close else 0)
    return last.event if last.position > ended else None
