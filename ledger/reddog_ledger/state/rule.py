"""What a subject is made of: a handler for each of its commands, and a rule for each event."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date, datetime
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

from reddog_ledger.game.hand import Hand
from reddog_ledger.state.counts import Entry, Period
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.house import House
from reddog_ledger.state.postings import Posting
from reddog_ledger.state.state import State
from reddog_ledger.values.calendar import Month
from reddog_schemas.answers.checks import Replay
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import Refused
from reddog_schemas.events import Event
from reddog_schemas.events.approval import Effect
from reddog_schemas.events.house import AuditAtClose, FindingAccepted
from reddog_schemas.record import Doubt, DoubtKind, Paper, Record, Ref
from reddog_schemas.request import Command

C = TypeVar("C", bound=Command[Any])
E = TypeVar("E", bound=Event)


class Draft(NamedTuple):
    """An event on its way to the log, with what its record cannot work out from the event."""

    stream: str
    event: Event
    paper: Paper | None = None
    ref: Ref | None = None


Decision = Iterator[Event | Draft]
"""What a command writes. An event that does not name its stream comes as a `Draft`."""

Doubts = Iterator[tuple[DoubtKind, str]]


def drafts(stream: str, events: Iterable[Event]) -> list[Draft]:
    return [Draft(stream, event) for event in events]


Private = Literal["player", "staff", "document", "born"]
"""The name of a player or of a member of staff, or a detail of a player's document."""


class Context(Protocol):
    """All that a decision can need and the log does not hold. No `check` is given it."""

    now: datetime
    by: str
    accept: tuple[str, ...]
    """The kinds of doubt that the caller accepts."""

    began: int
    """The position of the command's first record or, if it was asked for, that of the request."""

    @property
    def today(self) -> date: ...

    @property
    def server_time(self) -> datetime | None: ...

    def new_seed(self) -> tuple[str, str]:
        """The nonce and the commitment for a hand that is about to open."""

    def seed_of(self, hand: Hand, *, required: bool = False) -> bytes | None:
        """None on a physical table and, unless it is required, where the dealing key is lost."""

    def new_signing_key(self) -> str: ...

    def has_pin(self, staff: str) -> bool: ...

    def store_pin(self, staff: str) -> None:
        """Store the hash of the command's PIN beside the log."""

    def store_private(self, kind: Private, id: str, text: str) -> None:
        """Store a name or a detail of a document beside the log, where it can be erased."""

    def erase_private(self, players: list[str]) -> None: ...

    def end_outage(self, witness: str) -> None: ...

    def excluded_namesake(self, player: str, name: str) -> str | None:
        """Another player, now excluded, who has this name."""

    def last_reportable_day(self, player: str) -> date | None:
        """The last day of theirs for which a cash report is due, or was filed."""

    def effect_of(self, command: AnyCommand) -> Effect:
        """What the command would write if it were approved now. Nothing is written."""

    def carry_out(
        self, command: AnyCommand, asking: Record, accept: tuple[str, ...]
    ) -> tuple[str, ...]:
        """Append its records in the name of whoever asked, with `by` as their approver.

        It gives the details of its answer.
        """

    def replay(self, hand: str) -> Replay: ...

    def periods(self, table: str, day: date | None) -> list[Period]:
        """A table's periods of one day, or else its last two. The latest comes first."""

    def entries(self, period: Period) -> list[Entry]: ...

    def period_with_variance(self, table: str) -> int:
        """The table's latest that is over or short, or else its latest that was counted."""

    def oldest_open_day(self, asked: date | None, closed_through: date) -> date: ...

    def uncounted(self, day: date) -> list[str]:
        """A sentence for each period of the day that lacks a count."""

    def day_totals(self, day: date) -> dict[str, int | None]: ...

    def audit_for_close(self, day: date, *, full: bool) -> AuditAtClose: ...

    def audited_month_totals(self, month: Month) -> dict[str, int]: ...

    def acceptance(self, position: int, reason: str) -> FindingAccepted:
        """The event that would accept what the audit finds at this position."""


@dataclass(frozen=True)
class Handler(Generic[C]):
    """A command's shape, its behaviour, and what the fronts must know of it."""

    shape: type[C]
    decide: Callable[[State, C, Context], Decision]
    duty: Duty | Callable[[C, str], Duty] | None
    """A function is given the command and who runs it. None asks for no PIN."""
    _: KW_ONLY
    askable: bool = False
    """Whether another screen can approve it. A request is logged, so no card, name or PIN."""
    doubtful: bool = False
    """Whether the command can raise a doubt."""
    signs: bool = False
    """Whether the command ends with a signed checkpoint."""
    rehearsable: bool = True
    """Not if that would show a secret card, make a key or run an audit."""
    slow: bool = False
    """On a server, it waits its turn apart from the tables."""
    served: bool = True
    """Not if it handles a key's file, asks for no PIN, or gives the server an address to call."""
    of_no_table: bool = False
    """A table's terminal may run it, though it is not about that table."""

    def duty_of(self, command: C, by: str) -> Duty | None:
        return self.duty(command, by) if callable(self.duty) else self.duty


class Rule(ABC, Generic[E]):
    """All that the ledger knows of one type of event. The write path and the audit both ask it."""

    exception: str | None = None
    """The event's kind in the exceptions report, unless it is routine."""

    is_a_remedy = False
    """Whether an auditor may write it, as the remedy of a dispute."""

    @property
    @abstractmethod
    def duty(self) -> Duty | None:
        """None is for what is written before anyone has given a PIN."""

    @abstractmethod
    def stream(self, event: E) -> str: ...

    @abstractmethod
    def sentence(self, event: E) -> str: ...

    @abstractmethod
    def postings(self, event: E, stream: str) -> Sequence[Posting]:
        """The stream tells at which table a hand's money was won."""

    @abstractmethod
    def check(self, state: State, record: Record, event: E) -> None:
        """Refuse the record, if it may not come next."""

    # Most events need none of the rest.

    def duty_of(self, state: State, record: Record, event: E) -> Duty | None:
        return self.duty

    def exception_of(self, event: E) -> str | None:
        return self.exception

    def belongs(self, event: E, stream: str) -> bool:
        return stream == self.stream(event)

    def concerns(self, state: State, stream: str, event: E) -> date | None:
        """The gaming day that it belongs to, if that need not be the current one."""
        return None

    def large_amount(self, house: House, record: Record, event: E) -> int:
        """What it moves, if that is above the house's line, and otherwise 0."""
        return 0

    def needs_approver(self, house: House, record: Record, event: E) -> str | None:
        """Why it needs a second person in a house with staff, whatever its duty."""
        return "A large amount" if self.large_amount(house, record, event) else None

    def doubts(self, state: State, record: Record, event: E) -> Doubts:
        return iter(())

    def check_next(self, state: State, record: Record, following: Record | None) -> None:
        """Refuse if the record is left without the rest of its command."""


class NoMoney(Rule[E]):
    """For an event that moves no money."""

    def postings(self, event: E, stream: str) -> Sequence[Posting]:
        return ()


Rulebook = dict[type[Event], Rule[Any]]


class Doubted(Refused):
    def __init__(self, doubts: Sequence[Doubt]) -> None:
        self.doubts = doubts
        kinds, details = sorted({each.kind for each in doubts}), [each.detail for each in doubts]
        flags = " ".join(f"--accept {kind}" for kind in kinds)
        super().__init__(
            "doubt_not_accepted",
            "There are doubts about this." if details[1:] else details[0],
            f"Nothing was written. If it is right as it stands, repeat it with {flags}.",
            details if details[1:] else (),
            accept=kinds,
        )
