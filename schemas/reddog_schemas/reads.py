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
from reddog_schemas.answers.month import MonthReport, Outstanding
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
from reddog_schemas.answers.variances import Explanation
from reddog_schemas.answers.witnesses import CheckpointSent, Witnesses
from reddog_schemas.base import Day, Number, Result, Text
from reddog_schemas.commands import AnyCommand
from reddog_schemas.request import (
    ANY_COLLECTION,
    A,
    Argument,
    DisputeId,
    DrawerId,
    HandId,
    Moment,
    Option,
    PlayerId,
    Read,
    Role,
    TableId,
    WhichPeriod,
    choice_of,
    text_of,
)

_Result = Annotated[Result, choice_of(Result, "result")]
_Journal = Literal["hledger", "beancount", "csv"]
_Sought = Annotated[str, text_of("text to find", required=False)]


# The house and its staff


class ShowHouse(Read[HouseInfo]):
    """Show the settings, the current day, the head of the log and where the keys are."""

    example = "house show"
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
    """List the staff, past and present."""

    example = "staff list"
    type: Literal["staff"] = "staff"


class ListTerminals(Read[Terminals]):
    """List the terminals and displays, past and present."""

    example = "terminal list"
    type: Literal["terminals"] = "terminals"


class ShowApproval(Read[Approval]):
    """One request, and what became of it."""

    type: Literal["approval"] = "approval"
    approval: Number


class ListApprovals(Read[Approvals]):
    """List the requests that are waiting, oldest first, with what each would move."""

    example = "approval list"
    type: Literal["approvals"] = "approvals"


class ListOwnRequests(Read[Approvals]):
    """Your own last few requests of this shift, latest first, and what became of each."""

    type: Literal["own_requests"] = "own_requests"


# Tables and hands


class ShowTable(Read[TableRow]):
    """One table: its rules, its seats and its last hand."""

    type: Literal["table"] = "table"
    table: TableId


class ListTables(Read[Tables]):
    """List the tables, with their rules and last hands."""

    example = "table list"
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
    """Tell a hand's story: who did what and when, and what it paid."""

    example = "hand show T1-1"
    type: Literal["hand"] = "hand"
    hand: HandId


class ListHands(Read[HandList]):
    """List the latest hands that match, in the order in which they were played."""

    type: Literal["hands"] = "hands"
    table: Annotated[TableId | None, Option("TABLE", "At this table.")] = None
    player: Annotated[PlayerId | None, Option("PLAYER", "With this player.")] = None
    dealer: Annotated[str | None, Option("ID", "Dealt by this person.")] = None
    day: Annotated[Day | None, Option("DAY", "On this gaming day.")] = None
    around: Moment | None = None
    """The nearest hands, within half an hour of this."""
    outcome: Annotated[
        _Result | None, Option("RESULT", "win, loss, push, trips, void or open.")
    ] = None
    mended: Annotated[bool, Option("", "Only voided or corrected.")] = False
    limit: Annotated[int, Option("N", "The most hands to list.")] = 200


class ReplayHand(Read[Replay]):
    """Play a hand again from its seed, and compare it with the record."""

    example = "replay T1-1"
    type: Literal["replay"] = "replay"
    hand: HandId


class ExplainVariance(Read[Explanation]):
    """List the slips that would leave a tray over or short by just its amount."""

    example = "variance explain T1"
    type: Literal["explain_variance"] = "explain_variance"
    table: TableId
    period: WhichPeriod = None


# The cage and its players


class ListBankrolls(Read[Bankrolls]):
    """What these players hold, or all of them, now or at an earlier time."""

    type: Literal["bankrolls"] = "bankrolls"
    players: Annotated[tuple[PlayerId, ...], ANY_COLLECTION] = ()
    as_of: Moment | None = None


class ListPlayers(Read[Players]):
    """List the players, or find one."""

    example = "player list --find garcia"
    type: Literal["players"] = "players"
    find: Annotated[
        _Sought | None, Option("TEXT", "Part of a name or id, in any case or accents.")
    ] = None


class ShowPlayer(Read[PlayerDetails]):
    """Show all that the register holds of a player."""

    example = "player show ann"
    type: Literal["player"] = "player"
    player: PlayerId


class PrintReceipt(Read[PrintedReceipt]):
    """Print the receipt for a buy-in or a cash-out."""

    example = "receipt 14"
    type: Literal["receipt"] = "receipt"
    position: Annotated[Number, Argument("POSITION", "The # of the entry.")]


class ListCageEntries(Read[Entries]):
    """The last few entries of an open drawer, of a player, or of both, in order."""

    type: Literal["cage_entries"] = "cage_entries"
    drawer: DrawerId | None = None
    player: PlayerId | None = None


class ListDrawers(Read[Drawers]):
    """List the drawers, with what each should hold or how it closed."""

    example = "drawer list"
    type: Literal["drawers"] = "drawers"


# Disputes and proof


class ShowDispute(Read[DisputeView]):
    """Show a dispute, and all that has happened in it."""

    example = "dispute show D1"
    type: Literal["dispute"] = "dispute"
    dispute: DisputeId


class ListDisputes(Read[Disputes]):
    """List the disputes, oldest first, with their ages."""

    example = "dispute list --open"
    type: Literal["disputes"] = "disputes"
    only_open: Annotated[
        bool, Option("", "Only those not resolved, or that owe notice.", flags="--open")
    ] = False


class DisputeLetter(Read[Document]):
    """The answer to the patron, as the text of a page with this file name."""

    type: Literal["dispute_letter"] = "dispute_letter"
    dispute: DisputeId
    name: str
    text: Annotated[Text, text_of("text", required=False)] = ""
    """What the house says to the patron. It is not logged."""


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
    """List the witnesses, with what each last cosigned. It asks none of them."""

    example = "witness list"
    type: Literal["witnesses"] = "witnesses"


class SendCheckpoint(Read[CheckpointSent]):
    """Sign a checkpoint, and ask each witness to cosign it. It is not ok if one does not."""

    example = "witness send"
    type: Literal["send_checkpoint"] = "send_checkpoint"


class RunAudit(Read[Audit]):
    """Check the chain, every hand, the books, and checkpoints that were kept elsewhere."""

    type: Literal["audit"] = "audit"
    checkpoints: Annotated[tuple[str, ...], ANY_COLLECTION] = ()
    since_close: bool = False


# Reports


class ShowOutstanding(Read[Outstanding]):
    """The day that closes next, with the counts that it lacks and all that is still open."""

    type: Literal["outstanding"] = "outstanding"


class OfDays(Read[A]):
    """A report on one gaming day or, with `last`, on a range of them."""

    day: Day | None = None
    last: Day | None = None


class ReportDaily(OfDays[DailyReport]):
    """The master game report: tables, counts, cage, players and trial balance."""

    type: Literal["daily_report"] = "daily_report"


class MakeJournal(OfDays[str]):
    """The text of a journal of each day's sums, with the counts. With no day, of every day."""

    type: Literal["journal"] = "journal"
    format: Annotated[_Journal, choice_of(_Journal, "format of journal")]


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
