"""`Ledger`: the whole API, as a flat list of short methods.

TLS and the readers of sheets load slowly, so they are imported only by the methods that need them.
"""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, Self, TypedDict, TypeVar, Unpack, cast

from reddog_ledger.documents import backups
from reddog_ledger.documents.bundle import write_bundle
from reddog_ledger.documents.files import File, write_text
from reddog_ledger.documents.journal import Scope
from reddog_ledger.projections.rebuilding import open_current, rebuild
from reddog_ledger.reports.house import new_token, with_token
from reddog_ledger.service.backend import Backend, Direct, create_ledger
from reddog_ledger.service.sign_in import Approver
from reddog_ledger.service.write import Options, kinds_of_doubt
from reddog_ledger.store.engines import Location, is_served
from reddog_ledger.store.lock import forked
from reddog_ledger.values.errors import server_only
from reddog_ledger.values.progress import Progress, unwatched
from reddog_schemas import reads
from reddog_schemas.answers.approvals import Approval, Approvals
from reddog_schemas.answers.archives import BackedUp, Exported, Restored
from reddog_schemas.answers.cage import (
    DrawerReceipt,
    Drawers,
    Entries,
    PlayerDetails,
    Players,
    PrintedReceipt,
    Rehearsal,
)
from reddog_schemas.answers.checks import Audit, Disputes, DisputeView, Replay
from reddog_schemas.answers.disputes import Document, DocumentWritten
from reddog_schemas.answers.evidence import BundleWritten, Evidence, EvidenceFile, EvidenceWritten
from reddog_schemas.answers.fairness import FairnessReport
from reddog_schemas.answers.floor import Floor, TableDisplay
from reddog_schemas.answers.hands import HandList, HandStory, HandView
from reddog_schemas.answers.imports import Imported
from reddog_schemas.answers.month import MonthReport
from reddog_schemas.answers.receipts import (
    Bankroll,
    Bankrolls,
    ClockInfo,
    DayReceipt,
    HouseInfo,
    MonthReceipt,
    PlayerReceipt,
    Rebuilt,
    Receipt,
    Signed,
    StaffList,
    TableReceipt,
    TableRow,
    Tables,
)
from reddog_schemas.answers.reports import CashReport, DailyReport, ExceptionsReport, Statement
from reddog_schemas.answers.terminals import TerminalReceipt, Terminals
from reddog_schemas.answers.variances import Explanation, TrayCheck
from reddog_schemas.answers.witnesses import CheckpointSent, Witnesses
from reddog_schemas.base import Shape
from reddog_schemas.commands import COMMANDS, AnyCommand
from reddog_schemas.commands.approval import AskApproval, DeclineApproval, GrantApproval
from reddog_schemas.commands.cage import (
    AbandonEntry,
    Adjust,
    AdmitGuest,
    BuyIn,
    CashOut,
    MoveChips,
    Pay,
    PayTips,
    RecordMispayment,
    Reverse,
    Tip,
    Transfer,
)
from reddog_schemas.commands.compliance import RecordFiling
from reddog_schemas.commands.dispute import (
    NoteDispute,
    OpenDispute,
    RecordNotice,
    ReopenDispute,
    ResolveDispute,
)
from reddog_schemas.commands.drawer import CloseDrawer, MoveFloat, OpenDrawer, RecountDrawer
from reddog_schemas.commands.hand import (
    CorrectHand,
    Deal,
    Draw,
    OpenHand,
    PlaceAntes,
    RaiseBets,
    RetypeCards,
    TruePlay,
    VoidHand,
)
from reddog_schemas.commands.house import (
    AcceptFinding,
    AddWitness,
    ChangeSettings,
    CloseDay,
    CloseMonth,
    ConfirmClock,
    RemoveWitness,
    ReplaceSigningKey,
)
from reddog_schemas.commands.people import (
    AddPlayer,
    AddStaff,
    ChangeStaff,
    ExcludePlayer,
    ForgetPlayer,
    IdentifyPlayer,
    MergePlayers,
    RecoverPin,
    ReinstatePlayer,
    RenamePlayer,
    SetPin,
)
from reddog_schemas.commands.table import (
    ChangeRules,
    CheckTray,
    CloseTable,
    CountTray,
    EnterSlip,
    NoteVariance,
    OpenTable,
    RecountTray,
    RuleChanges,
    SeatPlayers,
)
from reddog_schemas.commands.terminal import AddTerminal, RevokeTerminal
from reddog_schemas.errors import BadInput, Unusable
from reddog_schemas.events.house import SheetKind
from reddog_schemas.events.table import Count
from reddog_schemas.request import Command, Read, built
from reddog_schemas.settings import Shift
from reddog_schemas.text import bet_key, parse_staff_id

A = TypeVar("A")
S = TypeVar("S", bound=Shape)

DAY_STARTS = time(6)


class WriteOptions(TypedDict, total=False):
    """What every method that writes takes. `accept` lists the kinds of doubt to accept."""

    approver: Approver | None
    ref: str | None
    accept: Iterable[str]
    progress: Progress


class ImportOptions(TypedDict, total=False):
    dry_run: bool
    encoding: str | None
    accept: Iterable[str]
    ref: str | None
    progress: Progress


class Correction:
    """The cards and bets that should have been entered. Whatever is left out stands."""

    def __init__(
        self,
        cards: Sequence[str] = (),
        antes: Mapping[str, int] | None = None,
        raises: Mapping[str, int] | None = None,
    ) -> None:
        self.play = built(TruePlay, cards=cards, antes=antes, raises=raises)


def _chips(from_tray: str | None, as_paid: bool, owed: Iterable[str]) -> dict[str, Any]:
    """What becomes of the chips that a correction is about."""
    named = [owed] if isinstance(owed, str) else owed
    return {"from_tray": from_tray, "as_paid": as_paid, "owed": named}


def _write(file: File, text: str, answer: S) -> S:
    """Write a document, and put the file's whole path in its answer."""
    write_text(file, text)
    return answer.model_copy(update={"file": str(file)})


class Ledger:
    """One open ledger. Threads that share it take turns. Amounts are integers of cents.

    A method that writes does all of its work or none. Given the same `ref` and arguments again, it
    writes nothing and gives its first answer. Every refusal is a `LedgerError`.
    """

    # Opening and signing in

    def __init__(self, backend: Backend) -> None:
        self._backend, self._process = backend, os.getpid()
        self._lock, self._closed = threading.RLock(), False

    @classmethod
    def open(
        cls,
        location: Location,
        *,
        by: str | None = None,
        pin: str | None = None,
        token: str | None = None,
        progress: Progress = unwatched,
    ) -> Self:
        """Open an existing ledger, acting as `by` or else as the OS user.

        Stored figures that are missing or out of date are rebuilt first, which `progress` follows.
        A server's URL needs the terminal's `token`, which is otherwise taken from REDDOG_TOKEN.
        """
        if is_served(location):
            from reddog_ledger.service.client import Client

            return cls(Client(str(location), token, by, pin))
        by = by and parse_staff_id(by)
        return cls(Direct(open_current(location, progress), by, pin))

    @classmethod
    def create(
        cls,
        location: Location,
        *,
        timezone: str | None = None,
        day_starts: time = DAY_STARTS,
        currency: str = "USD",
        by: str | None = None,
        demo: bool = False,
        ref: str | None = None,
    ) -> Self:
        """Start a ledger and its two key files. The time zone is this machine's unless given."""
        create_ledger(location, timezone, day_starts, currency, by, demo=demo, ref=ref)
        return cls.open(location, by=by)

    def close(self) -> None:
        """Let go of the database. A `with` block does this by itself."""
        # In a forked child, the connection is the parent's.
        if os.getpid() == self._process:
            with self._lock:
                self._closed = True
                self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def by(self) -> str:
        """Whom the next write will name."""
        return self._backend.by

    def sign_in(self, staff: str, pin: str | None = None, *, role: str | None = None) -> None:
        """Act as this person from now on. If it is refused, whoever was signed in still is.

        With `role`, it is refused unless they may do that role's work.
        """
        with self._turn() as backend:
            backend.sign_in(staff, pin, role)

    def require_sign_in(self) -> None:
        """Refuse now, as the next write would, if staff controls are on and nobody is signed in."""
        self._read(reads.RequireSignIn)

    def require_role(self, role: str) -> None:
        """Refuse now unless whoever is signed in may do this role's work."""
        self._read(reads.RequireRole, role=role)

    def rehearse(self, command: Command[Any]) -> Rehearsal:
        """What a command would do, or its refusal. It needs no approver, and writes nothing."""
        return self._read(reads.Rehearse, command=command)

    def execute(
        self,
        command: Command[A],
        *,
        approver: Approver | None = None,
        ref: str | None = None,
        accept: Iterable[str] = (),
        progress: Progress = unwatched,
    ) -> A:
        """Run one of `reddog_schemas.commands`. Every method that writes is short for this."""
        options = Options(approver, ref, kinds_of_doubt(accept), progress)
        with self._turn() as backend:
            return cast(A, backend.run(_as_command(command), options))

    def read(self, read: Read[A], *, progress: Progress = unwatched) -> A:
        """Answer one of `reddog_schemas.reads`. Every method that reads is short for this."""
        with self._turn() as backend:
            return cast(A, backend.read(read, progress))

    def _run(self, shape: type[Command[A]], options: WriteOptions, /, **fields: object) -> A:
        return self.execute(built(shape, **fields), **options)

    def _read(self, shape: type[Read[A]], /, **fields: object) -> A:
        return self.read(built(shape, **fields))

    @contextmanager
    def _turn(self) -> Iterator[Backend]:
        if os.getpid() != self._process:
            raise forked()
        with self._lock:
            if self._closed:
                raise Unusable("ledger_closed", "This Ledger has been closed.", "Open a new one.")
            yield self._backend

    @contextmanager
    def _direct(self) -> Iterator[Direct]:
        """For what handles the ledger's own files, which no server does for a terminal."""
        with self._turn() as backend:
            if not isinstance(backend, Direct):
                raise server_only()
            yield backend

    def parse_amount(self, text: str) -> int:
        """Cents from an amount as people type it, in this ledger's currency."""
        return self._read(reads.ParseAmount, text=text)

    def parse_time(self, text: str, day: date | None = None) -> datetime:
        """An instant from a local time as people type it: on `day`, or else when it last was."""
        return self._read(reads.ParseTime, text=text, day=day)

    # Dealing

    def open_hand(self, table: str, **options: Unpack[WriteOptions]) -> HandView:
        """Fix the next seeded hand before any bet, so that its commitment can be shown."""
        return self._run(OpenHand, options, table=table)

    def ante(
        self,
        table: str,
        player: str,
        amount: int,
        *,
        spot: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> HandView:
        """Place an ante, opening a hand if need be. A second replaces it, and 0 takes it back."""
        return self.antes(table, {bet_key(player, spot): amount}, **options)

    def antes(
        self, table: str, bets: Mapping[str, int], **options: Unpack[WriteOptions]
    ) -> HandView:
        """Place several antes, all or none. A further spot is named `ID/2` or `ID/dealer`."""
        return self._run(PlaceAntes, options, table=table, bets=bets)

    def deal(
        self,
        table: str,
        cards: Sequence[str] = (),
        *,
        cut: str = "",
        **options: Unpack[WriteOptions],
    ) -> HandView:
        """Deal two cards: those given on a physical table, the shuffle's on a seeded one."""
        return self._run(Deal, options, table=table, cards=cards, cut=cut)

    def raise_bet(
        self,
        table: str,
        player: str,
        amount: int | None = None,
        *,
        spot: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> HandView:
        """Raise by the ante, or by less where the table allows it. 0 takes a raise back."""
        return self.raise_bets(table, {bet_key(player, spot): amount}, **options)

    def raise_bets(
        self, table: str, bets: Mapping[str, int | None], **options: Unpack[WriteOptions]
    ) -> HandView:
        """Raise for several players: all of them, or none. None raises by the ante."""
        return self._run(RaiseBets, options, table=table, bets=bets)

    def retype(
        self, table: str, cards: Sequence[str], *, reason: str, **options: Unpack[WriteOptions]
    ) -> HandView:
        """Type the two physical cards again, before the third. Raises that they forbid go back."""
        return self._run(RetypeCards, options, table=table, cards=cards, reason=reason)

    def draw(
        self, table: str, card: str | None = None, **options: Unpack[WriteOptions]
    ) -> HandView:
        """Draw the third card and settle every seat."""
        return self._run(Draw, options, table=table, card=card)

    def seat_players(
        self, table: str, seats: Sequence[str | None], **options: Unpack[WriteOptions]
    ) -> Receipt:
        """Say who sits where, from seat 1. Seats only help the dealer: a bet names its player."""
        return self._run(SeatPlayers, options, table=table, seats=seats)

    def tip(
        self, table: str, player: str, amount: int, **options: Unpack[WriteOptions]
    ) -> PlayerReceipt:
        """Move chips from a player to the table's tip box."""
        return self._run(Tip, options, table=table, player=player, amount=amount)

    def guest(
        self,
        table: str,
        amount: int,
        *,
        tender: str = "cash",
        drawer: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> PlayerReceipt:
        """Take in someone with no name, at a table or the "cage". The tender may be "chips"."""
        return self._run(
            AdmitGuest, options, table=table, amount=amount, tender=tender, drawer=drawer
        )

    def transfer(
        self, player: str, to: str, amount: int, **options: Unpack[WriteOptions]
    ) -> PlayerReceipt:
        """Enter chips that one player handed to another."""
        return self._run(Transfer, options, player=player, to=to, amount=amount)

    def chips_in(self, player: str, amount: int, **options: Unpack[WriteOptions]) -> PlayerReceipt:
        """Enter chips that a player brought from the house's other games."""
        return self._run(MoveChips, options, player=player, way="in", amount=amount)

    def chips_out(self, player: str, amount: int, **options: Unpack[WriteOptions]) -> PlayerReceipt:
        """Enter chips that a player carried off to the house's other games."""
        return self._run(MoveChips, options, player=player, way="out", amount=amount)

    def abandon_entry(
        self, table: str, amount: int, player: str | None = None, **options: Unpack[WriteOptions]
    ) -> Receipt:
        """Log that cash was offered, and withdrawn when a supervisor was needed."""
        return self._run(AbandonEntry, options, table=table, amount=amount, player=player)

    def recent_entries(self, table: str, *, limit: int = 5) -> Entries:
        """A table's last buy-ins, tips, slips, counts and loose chips, in order."""
        return self._read(reads.RecentEntries, table=table, limit=limit)

    # The cage and its players

    def buy_in(
        self,
        player: str,
        amount: int,
        *,
        table: str | None = None,
        tender: str = "cash",
        drawer: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> PrintedReceipt:
        """Sell chips at the cage or, into its drop, at a table."""
        sale = {"player": player, "amount": amount, "table": table, "tender": tender}
        return self._run(BuyIn, options, drawer=drawer, **sale)

    def cash_out(
        self,
        player: str,
        amount: int | None,
        *,
        tender: str = "cash",
        drawer: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> PrintedReceipt:
        """Redeem chips. An amount of None redeems all that are not in play."""
        return self._run(
            CashOut, options, player=player, amount=amount, tender=tender, drawer=drawer
        )

    def pay(
        self,
        player: str,
        amount: int | None = None,
        *,
        collect: bool = False,
        from_tray: str | None = None,
        drawer: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> PlayerReceipt:
        """Pay what is owed to a player, or `collect` what they owe: in chips, or else in cash."""
        how = {"collect": collect, "from_tray": from_tray, "drawer": drawer}
        return self._run(Pay, options, player=player, amount=amount, **how)

    def pay_tips(
        self, table: str, amount: int, *, drawer: str | None = None, **options: Unpack[WriteOptions]
    ) -> Receipt:
        """Cash the chips from a table's tip box."""
        return self._run(PayTips, options, table=table, amount=amount, drawer=drawer)

    def receipt(self, position: int) -> PrintedReceipt:
        """A buy-in or a cash-out, as it is printed for the player."""
        return self._read(reads.PrintReceipt, position=position)

    def open_drawer(
        self, drawer: str, *, cash: int, chips: int, **options: Unpack[WriteOptions]
    ) -> DrawerReceipt:
        """Open a cashier's drawer on a count of its cash and its chips."""
        return self._run(OpenDrawer, options, drawer=drawer, cash=cash, chips=chips)

    def close_drawer(
        self, drawer: str, *, cash: int, chips: int, **options: Unpack[WriteOptions]
    ) -> DrawerReceipt:
        """Close a drawer on a count, which gives its over/short."""
        return self._run(CloseDrawer, options, drawer=drawer, cash=cash, chips=chips)

    def recount_drawer(
        self,
        drawer: str,
        *,
        cash: int,
        chips: int,
        replaces: int,
        reason: str,
        **options: Unpack[WriteOptions],
    ) -> DrawerReceipt:
        """Replace the opening or closing count that was entered at the position `replaces`."""
        count = {"drawer": drawer, "cash": cash, "chips": chips}
        return self._run(RecountDrawer, options, replaces=replaces, reason=reason, **count)

    def move_float(
        self,
        drawer: str,
        way: str,
        *,
        cash: int = 0,
        chips: int = 0,
        reason: str,
        **options: Unpack[WriteOptions],
    ) -> DrawerReceipt:
        """Enter what comes "in" to a drawer from the vault, or goes "out" to it."""
        moved = {"way": way, "cash": cash, "chips": chips}
        return self._run(MoveFloat, options, drawer=drawer, reason=reason, **moved)

    def drawers(self) -> Drawers:
        """Every drawer, with what it should hold or how it closed."""
        return self._read(reads.ListDrawers)

    def bankrolls(self, *players: str, as_of: datetime | None = None) -> Bankrolls:
        """Of these players, or of all. A time with no zone is the house's local time."""
        return self._read(reads.ListBankrolls, players=players, as_of=as_of)

    def bankroll(self, player: str, *, as_of: datetime | None = None) -> Bankroll:
        """What one player holds, and has in play."""
        return self.bankrolls(player, as_of=as_of).bankrolls[0]

    def add_player(
        self, player: str, *, name: str = "", **options: Unpack[WriteOptions]
    ) -> PlayerReceipt:
        """Register a player. The id is in the log for ever; the name stays outside it."""
        return self._run(AddPlayer, options, player=player, name=name)

    def players(self, *, find: str | None = None) -> Players:
        """Everyone, or those with this text in their name or id, whatever its case or accents."""
        return self._read(reads.ListPlayers, find=find)

    def player(self, player: str) -> PlayerDetails:
        """All that the register holds of one player."""
        return self._read(reads.ShowPlayer, player=player)

    def rename_player(
        self, player: str, *, name: str, **options: Unpack[WriteOptions]
    ) -> PlayerReceipt:
        """Change the name that is kept outside the log."""
        return self._run(RenamePlayer, options, player=player, name=name)

    def identify_player(
        self,
        player: str,
        *,
        document: str,
        born: date | None = None,
        **options: Unpack[WriteOptions],
    ) -> PlayerReceipt:
        """Log who saw a player's document, and when. Its details stay outside the log."""
        return self._run(IdentifyPlayer, options, player=player, document=document, born=born)

    def merge_players(
        self, player: str, into: str, *, reason: str, **options: Unpack[WriteOptions]
    ) -> PlayerReceipt:
        """Join two ids of one person, so that the first leads to `into`. `reverse` undoes it."""
        return self._run(MergePlayers, options, player=player, into=into, reason=reason)

    def exclude_player(
        self,
        player: str,
        *,
        reason: str,
        until: date | None = None,
        **options: Unpack[WriteOptions],
    ) -> PlayerReceipt:
        """Bar buy-ins and antes through the gaming day `until`, or until reinstated."""
        return self._run(ExcludePlayer, options, player=player, reason=reason, until=until)

    def reinstate_player(
        self, player: str, *, reason: str, **options: Unpack[WriteOptions]
    ) -> PlayerReceipt:
        """End an exclusion."""
        return self._run(ReinstatePlayer, options, player=player, reason=reason)

    def forget_player(self, player: str, **options: Unpack[WriteOptions]) -> PlayerReceipt:
        """Erase the name and document from the files. The id, the totals and the chain stay."""
        return self._run(ForgetPlayer, options, player=player)

    # Tables and their counts

    def open_table(
        self,
        table: str,
        *,
        tray: int | Count | None = None,
        day: date | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
        accept: Iterable[str] = (),
        **rules: Unpack[RuleChanges],
    ) -> TableReceipt:
        """Open a table with its opener. It keeps any earlier rules, unless they are changed."""
        opening = built(OpenTable, table=table, tray=tray, day=day, rules=rules)
        return self.execute(opening, approver=approver, ref=ref, accept=accept)

    def change_rules(
        self,
        table: str,
        *,
        ref: str | None = None,
        accept: Iterable[str] = (),
        **rules: Unpack[RuleChanges],
    ) -> TableReceipt:
        """Change the limits, which apply from the next hand, or any other rule between hands."""
        return self.execute(built(ChangeRules, table=table, rules=rules), ref=ref, accept=accept)

    def close_table(
        self, table: str, *, tray: int | Count | None = None, **options: Unpack[WriteOptions]
    ) -> TableReceipt:
        """Close a table with its closer, and sign a checkpoint."""
        return self._run(CloseTable, options, table=table, tray=tray)

    def table(self, table: str) -> TableRow:
        """One table: its rules, its seats and its last hand."""
        return self._read(reads.ShowTable, table=table)

    def tables(self) -> Tables:
        """Every table that has been opened."""
        return self._read(reads.ListTables)

    def floor(self) -> Floor:
        """Every table with its dealer, hand, win and tray, and what the pit should look at."""
        return self._read(reads.ShowFloor)

    def table_display(self, table: str) -> TableDisplay:
        """A table as its players may see it, with no id, name or bankroll."""
        return self._read(reads.ShowDisplay, table=table)

    def count_tray(
        self,
        table: str,
        tray: int | Count,
        *,
        day: date | None = None,
        **options: Unpack[WriteOptions],
    ) -> TableReceipt:
        """End the running period and start one for `day`, or give a closed table its closer."""
        return self._run(CountTray, options, table=table, tray=tray, day=day)

    def check_tray(
        self, table: str, tray: int | Count, **options: Unpack[WriteOptions]
    ) -> TrayCheck:
        """Count a tray quickly. It ends no period, and needs no approver."""
        return self._run(CheckTray, options, table=table, tray=tray)

    def explain_variance(self, table: str, *, period: int | None = None) -> Explanation:
        """The single slips that would leave a tray over or short by just its amount."""
        return self._read(reads.ExplainVariance, table=table, period=period)

    def note_variance(
        self, place: str, note: str, *, period: int | None = None, **options: Unpack[WriteOptions]
    ) -> Receipt:
        """Record what was found about a table's or a drawer's over/short."""
        return self._run(NoteVariance, options, place=place, note=note, period=period)

    def fill(
        self,
        table: str,
        chips: int | Count,
        *,
        day: date | None = None,
        period: int | None = None,
        drawer: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> TableReceipt:
        """Chips from the cage to the tray: in `period`, or the latest one (of `day`)."""
        slip = {"table": table, "count": chips, "day": day, "period": period, "drawer": drawer}
        return self._run(EnterSlip, options, kind="fill", **slip)

    def credit(
        self,
        table: str,
        chips: int | Count,
        *,
        day: date | None = None,
        period: int | None = None,
        drawer: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> TableReceipt:
        """Chips from the tray back to the cage: in `period`, or the latest one (of `day`)."""
        slip = {"table": table, "count": chips, "day": day, "period": period, "drawer": drawer}
        return self._run(EnterSlip, options, kind="credit", **slip)

    def drop(
        self,
        table: str,
        counted: int | Count,
        *,
        day: date | None = None,
        period: int | None = None,
        **options: Unpack[WriteOptions],
    ) -> TableReceipt:
        """A box's count: for `period`, or an ended one that still lacks it, or the latest."""
        slip = {"table": table, "count": counted, "day": day, "period": period}
        return self._run(EnterSlip, options, kind="drop", **slip)

    # Putting a mistake right

    def void(
        self,
        hand: str,
        *,
        reason: str,
        from_tray: str | None = None,
        as_paid: bool = False,
        owed: Iterable[str] = (),
        **options: Unpack[WriteOptions],
    ) -> HandView:
        """Return an open hand's stakes, or undo a settled one. Either way its seed is revealed."""
        how = _chips(from_tray, as_paid, owed)
        return self._run(VoidHand, options, hand=hand, reason=reason, **how)

    def correct(
        self,
        hand: str,
        cards: Sequence[str] = (),
        *,
        antes: Mapping[str, int] | None = None,
        raises: Mapping[str, int] | None = None,
        reason: str,
        from_tray: str | None = None,
        as_paid: bool = False,
        owed: Iterable[str] = (),
        **options: Unpack[WriteOptions],
    ) -> HandView:
        """Settle a hand again, and post the differences against table win. 0 removes a bet.

        Once its period has ended, say whether the chips move now `from_tray`, were right `as_paid`,
        or are `owed` to these players or to "all".
        """
        how = {"correction": Correction(cards, antes, raises).play} | _chips(
            from_tray, as_paid, owed
        )
        return self._run(CorrectHand, options, hand=hand, reason=reason, **how)

    def mispaid(
        self,
        hand: str,
        player: str,
        amount: int,
        *,
        short: bool = False,
        reason: str,
        **options: Unpack[WriteOptions],
    ) -> PlayerReceipt:
        """Record that a player was handed too much on a hand or, with `short`, too little."""
        wrong = {"player": player, "amount": amount, "short": short}
        return self._run(RecordMispayment, options, hand=hand, reason=reason, **wrong)

    def reverse(
        self,
        position: int,
        *,
        reason: str,
        drawer: str | None = None,
        as_paid: bool = False,
        **options: Unpack[WriteOptions],
    ) -> Receipt:
        """Undo an entry of the cage's or a table's, or a merge, once.

        If its drawer has closed, name the `drawer` that hands the money back, or say `as_paid`.
        """
        how = {"drawer": drawer, "as_paid": as_paid}
        return self._run(Reverse, options, position=position, reason=reason, **how)

    def adjust(
        self,
        player: str,
        amount: int,
        *,
        charge: bool = False,
        reason: str,
        from_tray: str | None = None,
        as_paid: bool = False,
        **options: Unpack[WriteOptions],
    ) -> PlayerReceipt:
        """Grant a player goodwill, `charge` them, or write a debt off. It is owed until paid."""
        how = {"charge": charge, "reason": reason, "from_tray": from_tray, "as_paid": as_paid}
        return self._run(Adjust, options, player=player, amount=amount, **how)

    def recount_tray(
        self,
        table: str,
        tray: int | Count,
        *,
        replaces: int,
        reason: str,
        day: date | None = None,
        **options: Unpack[WriteOptions],
    ) -> TableReceipt:
        """Replace the count at the position `replaces`. `day` moves the period that it began."""
        true = {"tray": tray, "day": day}
        return self._run(
            RecountTray, options, table=table, replaces=replaces, reason=reason, **true
        )

    # Staff

    def add_staff(
        self, staff: str, *, role: str, pin: str, name: str = "", **options: Unpack[WriteOptions]
    ) -> Receipt:
        """Add a member of staff. The first, a manager, turns the controls on for good."""
        return self._run(AddStaff, options, staff=staff, role=role, pin=pin, name=name)

    def change_staff(
        self,
        staff: str,
        *,
        role: str | None = None,
        active: bool | None = None,
        **options: Unpack[WriteOptions],
    ) -> Receipt:
        """Give someone another role, or disable or enable them. The last manager stays."""
        return self._run(ChangeStaff, options, staff=staff, role=role, active=active)

    def set_pin(self, staff: str, pin: str, **options: Unpack[WriteOptions]) -> Receipt:
        """Change your own PIN or, as a manager, reset another's, which also unlocks it."""
        return self._run(SetPin, options, staff=staff, pin=pin)

    def recover_pin(self, manager: str, pin: str, **options: Unpack[WriteOptions]) -> Receipt:
        """Give a manager a PIN when none has one, as after restoring an export. It is logged."""
        return self._run(RecoverPin, options, staff=manager, pin=pin)

    def staff(self) -> StaffList:
        """Everyone on the staff, past and present."""
        return self._read(reads.ListStaff)

    # Terminals, and approval from another screen

    def add_terminal(
        self,
        name: str,
        *,
        table: str | None = None,
        display: bool = False,
        **options: Unpack[WriteOptions],
    ) -> TerminalReceipt:
        """Let a terminal use the server. Its token is in this answer, and is kept nowhere."""
        token, hashed = new_token()
        tie = {"table": table, "display": display}
        added = self._run(AddTerminal, options, terminal=name, token_hash=hashed, **tie)
        return with_token(added, token)

    def revoke_terminal(self, name: str, **options: Unpack[WriteOptions]) -> TerminalReceipt:
        """Stop a terminal at once, with whoever is signed in at it."""
        return self._run(RevokeTerminal, options, terminal=name)

    def terminals(self) -> Terminals:
        """Every terminal and display, past and present."""
        return self._read(reads.ListTerminals)

    def ask_approval(self, command: Command[Any], **options: Unpack[WriteOptions]) -> Approval:
        """Log a command with what it would move, for a supervisor to approve within 15 minutes."""
        return self._run(AskApproval, options, command=_as_command(command).model_dump(mode="json"))

    def grant_approval(self, approval: int, **options: Unpack[WriteOptions]) -> Approval:
        """Run a request's command in the asker's name, if it still does what it showed."""
        return self._run(GrantApproval, options, approval=approval)

    def decline_approval(
        self, approval: int, *, reason: str | None = None, **options: Unpack[WriteOptions]
    ) -> Approval:
        """Turn a request down, or take back your own."""
        return self._run(DeclineApproval, options, approval=approval, reason=reason)

    def approval(self, approval: int) -> Approval:
        """One request, and what became of it."""
        return self._read(reads.ShowApproval, approval=approval)

    def approvals(self) -> Approvals:
        """The requests that are waiting, oldest first."""
        return self._read(reads.ListApprovals)

    # Finding, replaying and auditing

    def hand(self, hand: str) -> HandStory:
        """A hand's whole story."""
        return self._read(reads.ShowHand, hand=hand)

    def latest_hand(self, table: str) -> HandView | None:
        """The hand in play at a table, or else the last one dealt there."""
        return self._read(reads.LatestHand, table=table)

    def hands(
        self,
        *,
        table: str | None = None,
        player: str | None = None,
        dealer: str | None = None,
        day: date | None = None,
        around: datetime | None = None,
        outcome: str | None = None,
        mended: bool = False,
        limit: int = 200,
    ) -> HandList:
        """The latest hands that match, or the nearest within half an hour of `around`, in order."""
        return self._read(
            reads.ListHands,
            table=table,
            player=player,
            dealer=dealer,
            day=day,
            around=around,
            outcome=outcome,
            mended=mended,
            limit=limit,
        )

    def replay(self, hand: str) -> Replay:
        """Shuffle again from the seed, and play the recorded decisions through the rules."""
        return self._read(reads.ReplayHand, hand=hand)

    def audit(
        self,
        checkpoints: Iterable[str] = (),
        *,
        since_close: bool = False,
        progress: Progress = unwatched,
    ) -> Audit:
        """Check everything, also against checkpoints that were kept elsewhere. It only reads.

        With `since_close`, it carries on from the state that the last day's close signed.
        """
        return self.read(
            built(reads.RunAudit, checkpoints=checkpoints, since_close=since_close),
            progress=progress,
        )

    def accept_finding(
        self, position: int, *, reason: str, **options: Unpack[WriteOptions]
    ) -> Receipt:
        """Let closes and backups go on despite what the audit finds in one record. It is logged."""
        return self._run(AcceptFinding, options, position=position, reason=reason)

    def rebuild(self, *, progress: Progress = unwatched) -> Rebuilt:
        """Make every projection anew from the log alone. Tables play on meanwhile."""
        with self._direct() as own:
            return Rebuilt(records=rebuild(own.books.db, progress))

    # Disputes and evidence

    def open_dispute(
        self,
        hand: str | None,
        player: str,
        amount: int,
        *,
        claim: str,
        entry: int | None = None,
        table: str | None = None,
        around: datetime | None = None,
        **options: Unpack[WriteOptions],
    ) -> DisputeView:
        """Record a claim with the verdict of a replay, and sign a checkpoint.

        With no hand, give the `entry` of a buy-in or cash-out, or a `table` and about when.
        """
        about = {"hand": hand, "entry": entry, "table": table, "around": around}
        return self._run(OpenDispute, options, player=player, amount=amount, claim=claim, **about)

    def note_dispute(self, dispute: str, note: str, **options: Unpack[WriteOptions]) -> DisputeView:
        """Add a note. It is in the log for ever, so leave names out."""
        return self._run(NoteDispute, options, dispute=dispute, note=note)

    def record_notice(
        self, dispute: str, *, at: datetime | None = None, **options: Unpack[WriteOptions]
    ) -> DisputeView:
        """Record when the regulator was told: now, unless given."""
        return self._run(RecordNotice, options, dispute=dispute, at=at)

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
        from_tray: str | None = None,
        as_paid: bool = False,
        owed: Iterable[str] = (),
        **options: Unpack[WriteOptions],
    ) -> DisputeView:
        """Rule on a claim. Unless it is denied, give one remedy, or link one already made."""
        ruled = {"dispute": dispute, "ruling": ruling, "reason": reason} | _chips(
            from_tray, as_paid, owed
        )
        remedy = {
            "pay": pay,
            "correction": correction and correction.play,
            "void": void,
            "link": link,
        }
        return self._run(ResolveDispute, options, **ruled, **remedy)

    def reopen_dispute(
        self, dispute: str, *, reason: str, **options: Unpack[WriteOptions]
    ) -> DisputeView:
        """Set a ruling aside, so that there can be another. Its remedy stands."""
        return self._run(ReopenDispute, options, dispute=dispute, reason=reason)

    def dispute(self, dispute: str) -> DisputeView:
        """One dispute, with all that has happened in it."""
        return self._read(reads.ShowDispute, dispute=dispute)

    def disputes(self, *, only_open: bool = False) -> Disputes:
        """The disputes, oldest first. One that owes the regulator notice counts as open."""
        return self._read(reads.ListDisputes, only_open=only_open)

    def write_dispute_letter(self, dispute: str, file: File, *, text: str = "") -> DocumentWritten:
        """Write the answer to the patron as an `.html` page. `text` is what the house says."""
        made = self.dispute_letter(dispute, Path(file).name, text=text)
        return _write(file, made.text, made.written)

    def write_dispute_file(self, dispute: str, file: File) -> DocumentWritten:
        """Write the regulator's case file as an `.html` page, with the hand's evidence in it."""
        made = self.dispute_file(dispute, Path(file).name)
        return _write(file, made.text, made.written)

    def dispute_letter(self, dispute: str, name: str, *, text: str = "") -> Document:
        """The text that `write_dispute_letter` would write to a file of this name."""
        return self._read(reads.DisputeLetter, dispute=dispute, name=name, text=text)

    def dispute_file(self, dispute: str, name: str) -> Document:
        """The text that `write_dispute_file` would write to a file of this name."""
        return self._read(reads.DisputeFile, dispute=dispute, name=name)

    def evidence(self, hand: str, *, since: str | None = None) -> Evidence:
        """A hand's records with their proofs. `since` is a checkpoint that the reader holds.

        It signs a checkpoint. A copy of the ledger that cannot sign uses its last one, if the
        hand had ended by then.
        """
        return self._read(reads.GatherEvidence, hand=hand, since=since)

    def write_evidence(self, hand: str, file: File, *, since: str | None = None) -> EvidenceWritten:
        """Write it as `.json`, or as a printable `.html` page that carries the same JSON."""
        made = self.evidence_file(hand, Path(file).name, since=since)
        return _write(file, made.text, made.written)

    def evidence_file(self, hand: str, name: str, *, since: str | None = None) -> EvidenceFile:
        """The text that `write_evidence` would write to a file of this name."""
        return self._read(reads.MakeEvidenceFile, hand=hand, name=name, since=since)

    def write_bundle(
        self,
        first: date,
        last: date,
        file: File,
        *,
        since: str | None = None,
        progress: Progress = unwatched,
    ) -> BundleWritten:
        """Write every record of these closed days, with proofs, as a `.zip` for a regulator."""
        with self._direct() as own:
            return write_bundle(own.books, first, last, file, since, progress)

    # The day and its reports

    def close_day(
        self,
        day: date | None = None,
        *,
        reason: str | None = None,
        full: bool = False,
        through: date | None = None,
        **options: Unpack[WriteOptions],
    ) -> DayReceipt:
        """Audit, record the totals and sign a checkpoint. The default is the oldest open day.

        The audit carries on from the last close, unless `full` asks for the whole log.
        With `through`, every open day up to that one is closed, or else none is.
        """
        return self._run(CloseDay, options, day=day, reason=reason, full=full, through=through)

    def close_month(self, month: str, **options: Unpack[WriteOptions]) -> MonthReceipt:
        """Audit the whole log, fix the revenue of a month like `2026-03` as filed, and sign it."""
        return self._run(CloseMonth, options, month=month)

    def month_report(self, month: str | None = None) -> MonthReport:
        """The revenue of a month like `2026-03`, or else of the current one."""
        return self._read(reads.ReportMonth, month=month)

    def daily_report(self, day: date | None = None, last: date | None = None) -> DailyReport:
        """The master game report."""
        return self._read(reads.ReportDaily, day=day, last=last)

    def cash_report(self, day: date | None = None, last: date | None = None) -> CashReport:
        """Each player's currency in and out by gaming day, its patterns, and the reports due."""
        return self._read(reads.ReportCash, day=day, last=last)

    def record_filing(
        self, player: str, day: date, *, number: str, **options: Unpack[WriteOptions]
    ) -> Receipt:
        """Record that the report on a player's cash for one gaming day was filed."""
        return self._run(RecordFiling, options, player=player, day=day, number=number)

    def exceptions_report(
        self, day: date | None = None, last: date | None = None
    ) -> ExceptionsReport:
        """Voids, corrections, changes, failed sign-ins and variances."""
        return self._read(reads.ReportExceptions, day=day, last=last)

    def statement(
        self, player: str, day: date | None = None, last: date | None = None
    ) -> Statement:
        """Every movement of a bankroll. With no day given, its whole history."""
        return self._read(reads.ReportStatement, player=player, day=day, last=last)

    def fairness_report(
        self, day: date | None = None, last: date | None = None, *, progress: Progress = unwatched
    ) -> FairnessReport:
        """Wins, cards, raises, cuts and voids against chance. With no day given, every hand."""
        return self.read(built(reads.ReportFairness, day=day, last=last), progress=progress)

    # Paper sheets

    def import_players(self, file: File, **options: Unpack[ImportOptions]) -> Imported:
        """Register players from the columns id and name. An import adds all, or nothing."""
        return self._import("players", file, **options)

    def import_cage(
        self,
        file: File,
        *,
        dates: str | None = None,
        decimal: str | None = None,
        **options: Unpack[ImportOptions],
    ) -> Imported:
        """Enter slips: slip, time, player, type, amount, [tender], [table], [drawer].

        `dates` ("dmy" or "mdy") and `decimal` ("point" or "comma") settle what the file does not.
        """
        return self._import("cage", file, dates=dates, decimal=decimal, **options)

    def import_hands(
        self,
        file: File,
        *,
        dates: str | None = None,
        decimal: str | None = None,
        **options: Unpack[ImportOptions],
    ) -> Imported:
        """Enter hands: table, hand, time, player, ante, raise, card1 to card3, [paid], [spot]."""
        return self._import("hands", file, dates=dates, decimal=decimal, **options)

    def _import(self, kind: SheetKind, file: File, **options: Any) -> Imported:
        from reddog_ledger.service.importing import SheetOptions, import_sheet

        with self._direct() as own:
            return import_sheet(own.session, kind, file, SheetOptions(**options))

    # Exports and backups

    def export(
        self,
        file: File,
        *,
        format: str | None = None,
        full: bool = False,
        first: date | None = None,
        last: date | None = None,
        counts: bool = False,
        accounts: File | None = None,
        progress: Progress = unwatched,
    ) -> Exported:
        """Write the log as `jsonl`, or the books as an `hledger`, `beancount` or `csv` journal.

        Without a format, the file's ending decides. A journal sums up each day, unless `full`.
        It can be cut to the days `first` to `last`, book the `counts` too, and take the house's own
        numbers from the sheet `accounts`.
        """
        from reddog_ledger.sheets.read import read_accounts

        with self._direct() as own:
            numbers = (
                None if accounts is None else read_accounts(accounts, file, self.info().currency)
            )
            scope = Scope(full, first, last, counts, numbers)
            return backups.export(own.books.db, file, format, scope, progress)

    def backup(self, file: File, *, progress: Progress = unwatched) -> BackedUp:
        """Copy the ledger into one audited SQLite file, while tables play. It holds no key."""
        with self._direct() as own:
            return backups.backup(own.books.db, file, progress)

    @classmethod
    def restore(
        cls,
        file: File,
        location: Location,
        *,
        checkpoints: Iterable[str] = (),
        accept_findings: bool = False,
        reason: str | None = None,
        by: str | None = None,
        progress: Progress = unwatched,
    ) -> Restored:
        """Make a new ledger from a backup or a JSON Lines export, if all of it passes the audit.

        Only `checkpoints` that were kept elsewhere can show that its end was cut off or changed.
        `accept_findings` logs each finding in a record as accepted by `by`, for this `reason`.
        """
        acceptor = backups.acceptor_of(accept_findings, reason, by)
        return backups.restore(file, location, checkpoints, acceptor, progress)

    # Witnesses

    def add_witness(self, url: str, *, key: str, **options: Unpack[WriteOptions]) -> Receipt:
        """Send checkpoints to this address from now on, and keep the cosignatures by this key."""
        return self._run(AddWitness, options, url=url, key=key)

    def remove_witness(self, url: str, **options: Unpack[WriteOptions]) -> Receipt:
        """Send a witness no more checkpoints. Its cosignatures are kept."""
        return self._run(RemoveWitness, options, url=url)

    def witnesses(self) -> Witnesses:
        """What each witness last cosigned, and whether it is away or refuses. It asks none."""
        return self._read(reads.ListWitnesses)

    def send_checkpoint(self) -> CheckpointSent:
        """Sign a checkpoint, and ask each witness to cosign it. Other Ledgers write meanwhile."""
        return self._read(reads.SendCheckpoint)

    # The house

    def info(self) -> HouseInfo:
        """The house's settings, its current day and the head of its log."""
        return self._read(reads.ShowHouse)

    def change_thresholds(
        self,
        *,
        dispute_notice: int | None = None,
        variance: int | None = None,
        cash_listed: int | None = None,
        cash_reportable: int | None = None,
        **options: Unpack[WriteOptions],
    ) -> Receipt:
        """Change the amounts at which the house wants to be told."""
        amounts = {"dispute_notice": dispute_notice, "variance": variance}
        cash = {"cash_listed": cash_listed, "cash_reportable": cash_reportable}
        return self._run(ChangeSettings, options, **amounts, **cash)

    def change_controls(
        self,
        *,
        large: int | None = None,
        min_age: int | None = None,
        **options: Unpack[WriteOptions],
    ) -> Receipt:
        """Change the amount above which one is large, or the age from which people may play."""
        return self._run(ChangeSettings, options, large=large, min_age=min_age)

    def change_profile(
        self,
        *,
        name: str | None = None,
        licence: str | None = None,
        shifts: Sequence[Shift] | None = None,
        **options: Unpack[WriteOptions],
    ) -> Receipt:
        """Set the name and licence that reports carry, or the shifts. An empty one is removed."""
        return self._run(ChangeSettings, options, name=name, licence=licence, shifts=shifts)

    def clock(self) -> ClockInfo:
        """What the clock reads beside the log and the server, and whether it is in doubt."""
        return self._read(reads.ShowClock)

    def confirm_clock(self, **options: Unpack[WriteOptions]) -> Receipt:
        """Say that a clock in doubt is right, as after the house was shut for some days."""
        return self._run(ConfirmClock, options)

    def checkpoint(self) -> Signed:
        """Sign the log as it stands. Keep the note outside the house."""
        return self._read(reads.SignCheckpoint)

    def replace_signing_key(self, *, reason: str, **options: Unpack[WriteOptions]) -> Receipt:
        """Log a new signing key, once the old key's file is gone. Old checkpoints still verify."""
        return self._run(ReplaceSigningKey, options, reason=reason)


def _as_command(given: object) -> AnyCommand:
    if not isinstance(given, COMMANDS):
        hint = "Give one of the shapes in reddog_schemas.commands."
        raise BadInput("unknown_command", "That is not a command.", hint)
    return cast(AnyCommand, given)
