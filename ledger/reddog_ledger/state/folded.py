"""What each stream folds into, and how each record changes that."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import reduce
from typing import NamedTuple

from reddog_ledger.game import hand as game
from reddog_ledger.game.hand import Hand, begin
from reddog_ledger.state import streams
from reddog_ledger.state.postings import Posting, gains
from reddog_schemas.base import Role
from reddog_schemas.events.cage import BoughtIn, CashedOut
from reddog_schemas.events.dispute import DisputeOpened, DisputeResolved
from reddog_schemas.events.hand import AntePlaced, Raised, SpotAntePlaced
from reddog_schemas.events.people import PlayerExcluded
from reddog_schemas.events.table import TableClosed
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules

WRONG_PINS = 5
LOCKOUT = timedelta(minutes=15)
KIND_OF_ENTRY = {"BoughtIn": "cage", "CashedOut": "cage", "Settled": "hands"}


class Link(NamedTuple):
    """An id that was merged into a player's, with the exclusion that it brought."""

    other: str
    exclusion: PlayerExcluded | None


class Player(NamedTuple):
    id: str
    own_exclusion: PlayerExcluded | None = None
    forgotten: bool = False
    identified: int | None = None
    """The position at which someone last saw their document."""
    merges: tuple[tuple[int, str | None], ...] = ()
    """Each position from which this id led to another or, with None, no longer did."""
    passed_on: int = 0
    """What the last merge has moved to the id that is kept, which its undoing moves back."""
    links: tuple[Link, ...] = ()

    @property
    def exclusion(self) -> PlayerExcluded | None:
        """The one that lasts longest, under any of their ids."""
        if not self.links:
            return self.own_exclusion
        every = filter(None, [self.own_exclusion, *(link.exclusion for link in self.links)])
        return max(every, key=lambda each: each.until or date.max, default=None)

    def excluded_on(self, day: date) -> bool:
        exclusion = self.exclusion
        return exclusion is not None and day <= (exclusion.until or date.max)

    def leads_to(self, until: int | None = None) -> str | None:
        """The id that this one is merged into, now or at the position `until`."""
        then = [into for since, into in self.merges if until is None or since <= until]
        return then[-1] if then else None


def evolve_player(player: Player | None, record: Record) -> Player | None:
    event = record.event
    if player is None:
        return Player(event.player) if event.type == "PlayerAdded" else None
    match event.type:
        case "PlayerExcluded":
            return player._replace(own_exclusion=event)
        case "PlayerReinstated":
            links = tuple(Link(link.other, None) for link in player.links)
            return player._replace(own_exclusion=None, links=links)
        case "PlayerForgotten":
            return player._replace(forgotten=True, identified=None)
        case "PlayerIdentified":
            return player._replace(identified=record.position)
        case "PlayerMerged":
            merges = (*player.merges, (record.position, event.into))
            return player._replace(merges=merges, passed_on=event.amount)
        case "BalanceCarried":
            return player._replace(passed_on=player.passed_on + event.amount)
        case "MergeUndone":
            return player._replace(merges=(*player.merges, (record.position, None)))
        case "PlayerLinked":
            others = [link for link in player.links if link.other != event.other]
            added = [Link(event.other, event.exclusion)] if event.linked else []
            return player._replace(links=(*others, *added))
    return player


class Staff(NamedTuple):
    id: str
    role: Role
    active: bool = True
    pin_set: int = 0
    """The position at which the PIN was last set."""
    disabled: int = 0
    """The position at which they were last disabled."""
    failures: tuple[Record, ...] = ()
    """The wrong PINs since the last right one."""

    @property
    def manages(self) -> bool:
        return self.active and self.role == "manager"

    def holds_sign_in(self, position: int) -> bool:
        """Whether a PIN that they gave when the log had this many records still counts."""
        return max(self.pin_set, self.disabled) <= position

    def locked_until(self, now: datetime, unlogged: int = 0) -> datetime | None:
        """`unlogged` wrong PINs are still waiting for the write lock."""
        if len(self.failures) % WRONG_PINS + unlogged >= WRONG_PINS:
            return now + LOCKOUT
        if not self.failures or len(self.failures) % WRONG_PINS:
            return None
        until = self.failures[-1].at + LOCKOUT
        return until if now < until else None


def evolve_staff(staff: Staff | None, record: Record) -> Staff | None:
    event = record.event
    if staff is None:
        added = event.type == "StaffAdded" and Staff(event.staff, event.role, True, record.position)
        return added or None
    match event.type:
        case "StaffChanged":
            disabled = staff.disabled if event.active else record.position
            return staff._replace(role=event.role, active=event.active, disabled=disabled)
        case "PinSet":
            return staff._replace(pin_set=record.position, failures=())
        case "SignInFailed":
            return staff._replace(failures=(*staff.failures, record))
        case "SignedIn":
            return staff._replace(failures=())
    return staff


class Terminal(NamedTuple):
    id: str
    token_hash: str
    table: str | None
    display: bool
    added: int
    active: bool = True


def evolve_terminal(terminal: Terminal | None, record: Record) -> Terminal | None:
    if (new := record.event).type == "TerminalAdded":
        return Terminal(new.terminal, new.token_hash, new.table, new.display, record.position)
    return terminal and terminal._replace(active=False)


class Table(NamedTuple):
    id: str
    rules: Rules
    position: int
    """The position of the record that last gave its rules, which each hand names."""
    opened: int
    """The position at which it was last opened."""
    closed: TableClosed | None = None

    @property
    def is_open(self) -> bool:
        return self.closed is None


def evolve_table(table: Table | None, record: Record) -> Table | None:
    event, position = record.event, record.position
    if event.type == "TableOpened":
        return Table(event.table, event.rules, position, position)
    if table and event.type == "RulesChanged":
        return table._replace(rules=event.rules, position=position)
    if table and event.type == "TableClosed":
        return table._replace(rules=event.rules, position=position, closed=event)
    return table


class Tray(NamedTuple):
    counted: int = 0
    """The position of the last count that was made while the table stayed open."""
    recounted: frozenset[int] = frozenset()
    """The positions of the counts that have been replaced or supplied since then."""


def evolve_tray(tray: Tray | None, record: Record) -> Tray | None:
    event, tray = record.event, tray or Tray()
    if event.type == "TrayRecounted":
        return tray._replace(recounted=tray.recounted | {event.position})
    return Tray(record.position) if event.type == "TrayCounted" else tray


class Drawer(NamedTuple):
    id: str
    opened: int
    day: date
    is_open: bool = True


def evolve_drawer(drawer: Drawer | None, record: Record) -> Drawer | None:
    if record.event.type == "DrawerOpened":
        return Drawer(record.event.drawer, record.position, record.day)
    closes = drawer and record.event.type == "DrawerClosed"
    return drawer._replace(is_open=False) if drawer and closes else drawer


class Numbers(NamedTuple):
    """Of a table's last hand, and of its last one that did not come from paper. 0 is none."""

    last: int
    live: int


def evolve_hand(hand: Hand | None, record: Record, rules_at: Callable[[int], Rules]) -> Hand | None:
    event = record.event
    if hand:
        return game.evolve(hand, event)
    if event.type != "HandOpened":
        return None
    id = record.stream.removeprefix(streams.HANDS)
    return begin(id, rules_at(event.rules), event, on_paper=bool(record.paper))


class Dispute(NamedTuple):
    id: str
    claim: DisputeOpened
    records: tuple[Record, ...]
    notified: datetime | None = None
    resolution: DisputeResolved | None = None
    resolved_at: datetime | None = None
    reopened: bool = False

    @property
    def remedies(self) -> list[int]:
        """The positions of those of all its rulings. Reopening a dispute undoes none."""
        return [at for record in self.records if (at := getattr(record.event, "remedy", None))]

    @property
    def owes_notice(self) -> bool:
        """A ruling does not end the duty to tell the regulator."""
        return self.claim.needs_notice and not self.notified


def evolve_dispute(case: Dispute | None, record: Record) -> Dispute | None:
    event = record.event
    if case is None:
        id = record.stream.removeprefix(streams.DISPUTES)
        return Dispute(id, event, (record,)) if event.type == "DisputeOpened" else None
    case = case._replace(records=(*case.records, record))
    match event.type:
        case "RegulatorNotified":
            return case._replace(notified=event.at)
        case "DisputeResolved":
            return case._replace(resolution=event, resolved_at=record.at)
        case "DisputeReopened":
            return case._replace(resolution=None, resolved_at=None, reopened=True)
    return case


def fold_dispute(records: Iterable[Record]) -> Dispute | None:
    return reduce(evolve_dispute, records, None)


def as_it_stood(case: Dispute, position: int) -> Dispute:
    return fold_dispute(record for record in case.records if record.position <= position) or case


@dataclass
class PaperRun:
    """The records of one import so far. It grows in place, as an import can have a million."""

    entries: Counter[str] = field(default_factory=Counter)
    moved: Counter[str] = field(default_factory=Counter)
    played: set[str] = field(default_factory=set)
    irregularities: Counter[tuple[str, str]] = field(default_factory=Counter)
    doubts: set[str] = field(default_factory=set)
    largest: int = 0


def evolve_paper(run: PaperRun | None, record: Record, postings: Iterable[Posting]) -> PaperRun:
    run, event = run or PaperRun(), record.event
    if isinstance(event, BoughtIn | AntePlaced | SpotAntePlaced):
        run.played.add(event.player)
    elif event.type == "Irregularity":
        run.irregularities[event.kind, event.player] += 1
    elif event.type == "SheetDoubted":
        run.doubts.add(event.kind)
    if isinstance(event, BoughtIn | CashedOut | AntePlaced | SpotAntePlaced | Raised):
        run.largest = max(run.largest, event.amount)
    if event.type in KIND_OF_ENTRY:
        run.entries[KIND_OF_ENTRY[event.type]] += 1
        for (book, player), gain in gains(postings).items():
            if book in ("bankroll", "stakes"):
                run.moved[player] += gain
    return run
