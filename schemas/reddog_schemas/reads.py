"""Every question that the ledger answers, as data. Its `type` is the name of `Ledger`'s method."""

from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.answers.approvals import Approval, Approvals
from reddog_schemas.answers.cage import (
    Drawers,
    Entries,
    PlayerDetails,
    Players,
    PrintedReceipt,
    Rehearsal,
)
from reddog_schemas.answers.checks import Audit, Disputes, DisputeView, Replay
from reddog_schemas.answers.disputes import Document
from reddog_schemas.answers.evidence import Evidence, EvidenceFile
from reddog_schemas.answers.fairness import FairnessReport
from reddog_schemas.answers.floor import Floor, TableDisplay
from reddog_schemas.answers.hands import HandList, HandStory, HandView
from reddog_schemas.answers.month import MonthReport
from reddog_schemas.answers.receipts import (
    Bankrolls,
    ClockInfo,
    HouseInfo,
    Signed,
    StaffList,
    TableRow,
    Tables,
)
from reddog_schemas.answers.reports import CashReport, DailyReport, ExceptionsReport, Statement
from reddog_schemas.answers.terminals import Terminals
from reddog_schemas.answers.witnesses import CheckpointSent, Witnesses
from reddog_schemas.base import Day, Number, Result
from reddog_schemas.commands import AnyCommand
from reddog_schemas.request import (
    ANY_COLLECTION,
    A,
    DisputeId,
    HandId,
    Moment,
    PlayerId,
    Read,
    Role,
    TableId,
    choice_of,
    text_of,
)

# The house and its staff


class ShowHouse(Read[HouseInfo]):
    """The house's settings, its current day and the head of its log."""

    type: Literal["info"] = "info"


class ShowClock(Read[ClockInfo]):
    """What the clock reads beside the log and the server, and whether it is in doubt."""

    type: Literal["clock"] = "clock"


class ParseAmount(Read[int]):
    """Cents from an amount as people type it, in this ledger's currency."""

    type: Literal["parse_amount"] = "parse_amount"
    text: str


class ParseTime(Read[Moment]):
    """An instant from a local time as people type it: on `day`, or else when it last was."""

    type: Literal["parse_time"] = "parse_time"
    text: str
    day: Day | None = None


class RequireSignIn(Read[None]):
    """Refuse now, as the next write would, if there is staff and nobody is signed in."""

    type: Literal["require_sign_in"] = "require_sign_in"


class RequireRole(Read[None]):
    """Refuse now unless whoever is signed in may do this role's work."""

    type: Literal["require_role"] = "require_role"
    role: Role


class Rehearse(Read[Rehearsal]):
    """What a command would do, or its refusal. It needs no approver, and writes nothing."""

    type: Literal["rehearse"] = "rehearse"
    command: Annotated[AnyCommand, Field(discriminator="type")]


class ListStaff(Read[StaffList]):
    """Everyone on the staff, past and present."""

    type: Literal["staff"] = "staff"


class ListTerminals(Read[Terminals]):
    """Every terminal and display, past and present."""

    type: Literal["terminals"] = "terminals"


class ShowApproval(Read[Approval]):
    """One request, and what became of it."""

    type: Literal["approval"] = "approval"
    approval: Number


class ListApprovals(Read[Approvals]):
    """The requests that are waiting, oldest first, with what each would move."""

    type: Literal["approvals"] = "approvals"


# Tables and hands


class ShowTable(Read[TableRow]):
    """One table: its rules, its seats and its last hand."""

    type: Literal["table"] = "table"
    table: TableId


class ListTables(Read[Tables]):
    """Every table that has been opened, with its rules and its last hand."""

    type: Literal["tables"] = "tables"


class ShowFloor(Read[Floor]):
    """Every table with its dealer, hand, win and tray, and what the pit should look at."""

    type: Literal["floor"] = "floor"


class ShowDisplay(Read[TableDisplay]):
    """A table as its players may see it, with no id, name or bankroll."""

    type: Literal["table_display"] = "table_display"
    table: TableId


class RecentEntries(Read[Entries]):
    """A table's last buy-ins, tips, slips, counts and loose chips, in order."""

    type: Literal["recent_entries"] = "recent_entries"
    table: TableId
    limit: int = 5


class LatestHand(Read[HandView | None]):
    """The hand in play at a table, or else the last one dealt there."""

    type: Literal["latest_hand"] = "latest_hand"
    table: TableId


class ShowHand(Read[HandStory]):
    """A hand's story: who did what and when, and what it paid."""

    type: Literal["hand"] = "hand"
    hand: HandId


class ListHands(Read[HandList]):
    """The latest hands that match, or the nearest within half an hour of `around`, in order."""

    type: Literal["hands"] = "hands"
    table: TableId | None = None
    player: PlayerId | None = None
    dealer: str | None = None
    day: Day | None = None
    around: Moment | None = None
    outcome: Annotated[Result, choice_of(Result, "result")] | None = None
    mended: bool = False
    limit: int = 200


class ReplayHand(Read[Replay]):
    """Shuffle again from the seed, and play the recorded decisions through the rules."""

    type: Literal["replay"] = "replay"
    hand: HandId


# The cage and its players


class ListBankrolls(Read[Bankrolls]):
    """What these players hold, or all of them, now or at an earlier time."""

    type: Literal["bankrolls"] = "bankrolls"
    players: Annotated[tuple[PlayerId, ...], ANY_COLLECTION] = ()
    as_of: Moment | None = None


class ListPlayers(Read[Players]):
    """Everyone, or those with this text in their name or id, whatever its case or accents."""

    type: Literal["players"] = "players"
    find: Annotated[str, text_of("text to find", required=False)] | None = None


class ShowPlayer(Read[PlayerDetails]):
    """All that the register holds of one player."""

    type: Literal["player"] = "player"
    player: PlayerId


class PrintReceipt(Read[PrintedReceipt]):
    """A buy-in or a cash-out, as it is printed for the player."""

    type: Literal["receipt"] = "receipt"
    position: Number


class ListDrawers(Read[Drawers]):
    """Every drawer, with what it should hold or how it closed."""

    type: Literal["drawers"] = "drawers"


# Disputes and proof


class ShowDispute(Read[DisputeView]):
    """One dispute, with all that has happened in it."""

    type: Literal["dispute"] = "dispute"
    dispute: DisputeId


class ListDisputes(Read[Disputes]):
    """The disputes, oldest first. One that owes the regulator notice counts as open."""

    type: Literal["disputes"] = "disputes"
    only_open: bool = False


class DisputeLetter(Read[Document]):
    """The answer to the patron, as the text of a page with this file name."""

    type: Literal["dispute_letter"] = "dispute_letter"
    dispute: DisputeId
    name: str


class DisputeFile(Read[Document]):
    """The regulator's case file, as the text of a page with this file name."""

    type: Literal["dispute_file"] = "dispute_file"
    dispute: DisputeId
    name: str


class GatherEvidence(Read[Evidence]):
    """A hand's records with their proofs. `since` is a checkpoint that the reader holds."""

    type: Literal["evidence"] = "evidence"
    hand: HandId
    since: str | None = None


class MakeEvidenceFile(Read[EvidenceFile]):
    """A hand's evidence, as the text of a file with this name."""

    type: Literal["evidence_file"] = "evidence_file"
    hand: HandId
    name: str
    since: str | None = None


class SignCheckpoint(Read[Signed]):
    """Sign the log as it stands, so that any later rewriting can be shown."""

    type: Literal["checkpoint"] = "checkpoint"


class ListWitnesses(Read[Witnesses]):
    """What each witness last cosigned, and whether it is away or refuses. It asks none."""

    type: Literal["witnesses"] = "witnesses"


class SendCheckpoint(Read[CheckpointSent]):
    """Sign a checkpoint, and ask each witness to cosign it."""

    type: Literal["send_checkpoint"] = "send_checkpoint"


class RunAudit(Read[Audit]):
    """Check the chain, every hand, the books, and checkpoints that were kept elsewhere."""

    type: Literal["audit"] = "audit"
    checkpoints: Annotated[tuple[str, ...], ANY_COLLECTION] = ()
    since_close: bool = False


# Reports


class OfDays(Read[A]):
    """A report on one gaming day or, with `last`, on a range of them."""

    day: Day | None = None
    last: Day | None = None


class ReportDaily(OfDays[DailyReport]):
    """The master game report: tables, counts, cage, players and trial balance."""

    type: Literal["daily_report"] = "daily_report"


class ReportMonth(Read[MonthReport]):
    """A month's revenue, drop and hold by day, table and shift, as filed and as amended."""

    type: Literal["month_report"] = "month_report"
    month: str | None = None


class ReportExceptions(OfDays[ExceptionsReport]):
    """Corrections, rule changes, failed sign-ins and variances, with who asked and approved."""

    type: Literal["exceptions_report"] = "exceptions_report"


class ReportCash(OfDays[CashReport]):
    """Currency in and out for each player, its patterns, and the reports that are due."""

    type: Literal["cash_report"] = "cash_report"


class ReportFairness(OfDays[FairnessReport]):
    """Wins, cards, raises, voids and corrections against chance. With no day, every hand."""

    type: Literal["fairness_report"] = "fairness_report"


class ReportStatement(OfDays[Statement]):
    """Every movement of a player's bankroll. With no day given, its whole history."""

    type: Literal["statement"] = "statement"
    player: PlayerId
