"""`Ledger`: the whole API, as a flat list of short methods.

To keep start-up short, the modules of `commands`, `answers` and `reports` load at their first use,
and other heavy ones are imported in the method that needs them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar, TypeVarTuple, Unpack, cast

from reddog_ledger import reports, write
from reddog_ledger.answering import approval_with_outcome
from reddog_ledger.books.books import Books
from reddog_ledger.files.output import File, write_text
from reddog_ledger.game.hand import bet_key
from reddog_ledger.guard import Guard, guarded
from reddog_ledger.money import parse_amount
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.projections.opening import open_current
from reddog_ledger.rules.authority import check_authorised
from reddog_ledger.rules.duties import WORK_OF
from reddog_ledger.rules.requests import as_command, read_correction
from reddog_ledger.sign_in import Approver, Session
from reddog_ledger.store.database import Database
from reddog_ledger.store.engines import Location, is_served
from reddog_ledger.text import one_of
from reddog_schemas import answers, commands
from reddog_schemas.answers.hands import HandView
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
from reddog_schemas.base import Role, Shape
from reddog_schemas.events.table import Count
from reddog_schemas.settings import Shift

A = TypeVar("A", covariant=True)
T = TypeVar("T")
S = TypeVar("S", bound=Shape)
Given = TypeVarTuple("Given")

DAY_STARTS = time(6)


class Answered(Protocol[A]):
    """One of the shapes in `reddog_schemas.commands`, with the type of its answer."""

    @property
    def answer(self) -> type[A]: ...


class Correction:
    """The cards and bets that should have been entered. Whatever is left out stands."""

    def __init__(
        self,
        cards: Sequence[str] = (),
        antes: Mapping[str, int] | None = None,
        raises: Mapping[str, int] | None = None,
    ) -> None:
        self.antes, self.raises = dict(antes or {}), dict(raises or {})
        play, self.request = read_correction(_true_play(cards, self.antes, self.raises))
        self.cards = list(play.cards)


def _true_play(
    cards: Sequence[str], antes: Mapping[str, int] | None, raises: Mapping[str, int] | None
) -> commands.hand.TruePlay:
    return commands.hand.TruePlay.model_construct(cards=cards, antes=antes, raises=raises)


def _write(file: File, text: str, answer: S) -> S:
    """Write a document, and put the file's whole path in its answer."""
    write_text(file, text)
    return answer.model_copy(update={"file": str(file)})


@guarded
class Ledger:
    """One open ledger. Threads that share it take turns. Amounts are integers of cents.

    A method that writes does all of its work or none. Given the same `ref` and arguments again, it
    writes nothing and gives its first answer. Every refusal is a `LedgerError`.
    """

    # Opening and signing in

    def __init__(self, db: Database, by: str | None = None, pin: str | None = None) -> None:
        self._db, self._books = db, Books(db)
        self._guard = Guard(db)
        self._session, self._reading = Session(self._books, by, pin), self._books.reading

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
            from reddog_ledger.remote.client import RemoteLedger

            return cast(Self, RemoteLedger(str(location), token, by, pin))
        db = open_current(location, progress)
        try:
            return cls(db, by, pin)
        except BaseException:
            db.close()
            raise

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
        strict: bool = False,
        ref: str | None = None,
    ) -> Self:
        """Start a ledger and its two key files. The time zone is this machine's unless given."""
        from reddog_ledger.founding import found

        found(location, timezone, day_starts, currency, by, demo=demo, strict=strict, ref=ref)
        return cls.open(location, by=by)

    def close(self) -> None:
        """Let go of the database. A `with` block does this by itself."""
        self._guard.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def by(self) -> str:
        """Whom the next write will name."""
        return self._session.by

    def sign_in(self, staff: str, pin: str | None = None, *, role: str | None = None) -> None:
        """Act as this person from now on. If it is refused, whoever was signed in still is.

        With `role`, it is refused unless they may do that role's work.
        """
        if role:
            self._check_role(staff, role)
        self._session.sign_in(staff, pin)

    def require_sign_in(self) -> None:
        """Refuse now, as the next write would, if staff controls are on and nobody is signed in."""
        self._session.require_sign_in()

    def require_role(self, role: str) -> None:
        """Refuse now unless whoever is signed in may do this role's work."""
        self.require_sign_in()
        self._check_role(self.by, role)

    def _check_role(self, staff: str, role: str) -> None:
        with self._reading() as books:
            if books.house.controls:
                check_authorised(books.staff(staff), None, WORK_OF[one_of(role, Role, "role")])

    def rehearse(self, command: commands.Command) -> answers.cage.Rehearsal:
        """What a command would do, or its refusal. It needs no approver, and writes nothing."""
        from reddog_ledger.rehearsal import rehearse

        return rehearse(self._session, command)

    def execute(
        self,
        command: Answered[A],
        *,
        approver: Approver | None = None,
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> A:
        """Run one of `reddog_schemas.commands`. Every method that writes is short for this."""
        return cast(A, write.execute(self._session, as_command(command), approver, ref, progress))

    def _run(
        self,
        shape: type[Answered[A]],
        ref: str | None,
        approver: Approver | None = None,
        /,
        **fields: Any,
    ) -> A:
        """The command is built unchecked, since `execute` refuses bad input in its own words."""
        command: Answered[A] = cast(Any, shape).model_construct(**fields)
        return self.execute(command, approver=approver, ref=ref)

    def _query(self, query: Callable[[Books, *Given], T], *given: *Given) -> T:
        with self._reading() as books:
            return query(books, *given)

    def parse_amount(self, text: str) -> int:
        """Cents from an amount as people type it, in this ledger's currency."""
        with self._reading() as books:
            return parse_amount(text, books.house.currency)

    def parse_time(self, text: str, day: date | None = None) -> datetime:
        """An instant from a local time as people type it: on `day`, or else when it last was."""
        with self._reading() as books:
            return books.house.calendar.parse_moment(text, books.now, day)

    # Dealing

    def open_hand(self, table: str, *, ref: str | None = None) -> HandView:
        """Fix the next seeded hand before any bet, so that its commitment can be shown."""
        return self._run(commands.hand.OpenHand, ref, table=table)

    def ante(
        self,
        table: str,
        player: str,
        amount: int,
        *,
        spot: str | None = None,
        ref: str | None = None,
    ) -> HandView:
        """Place an ante, opening a hand if need be. A second replaces it, and 0 takes it back."""
        return self.antes(table, {bet_key(player, spot): amount}, ref=ref)

    def antes(self, table: str, bets: Mapping[str, int], *, ref: str | None = None) -> HandView:
        """Place several antes, all or none. A further spot is named `ID/2` or `ID/dealer`."""
        return self._run(commands.hand.PlaceAntes, ref, table=table, bets=bets)

    def deal(
        self, table: str, cards: Sequence[str] = (), *, cut: str = "", ref: str | None = None
    ) -> HandView:
        """Deal two cards: those given on a physical table, the shuffle's on a seeded one."""
        return self._run(commands.hand.Deal, ref, table=table, cards=cards, cut=cut)

    def raise_bet(
        self,
        table: str,
        player: str,
        amount: int | None = None,
        *,
        spot: str | None = None,
        ref: str | None = None,
    ) -> HandView:
        """Raise by the ante, or by less where the table allows it. 0 takes a raise back."""
        return self.raise_bets(table, {bet_key(player, spot): amount}, ref=ref)

    def raise_bets(
        self, table: str, bets: Mapping[str, int | None], *, ref: str | None = None
    ) -> HandView:
        """Raise for several players: all of them, or none. None raises by the ante."""
        return self._run(commands.hand.RaiseBets, ref, table=table, bets=bets)

    def retype(
        self, table: str, cards: Sequence[str], *, reason: str, ref: str | None = None
    ) -> HandView:
        """Type the two physical cards again, before the third. Raises that they forbid go back."""
        return self._run(commands.hand.RetypeCards, ref, table=table, cards=cards, reason=reason)

    def draw(self, table: str, card: str | None = None, *, ref: str | None = None) -> HandView:
        """Draw the third card and settle every seat."""
        return self._run(commands.hand.Draw, ref, table=table, card=card)

    def seat_players(
        self, table: str, seats: Sequence[str | None], *, ref: str | None = None
    ) -> Receipt:
        """Say who sits where, from seat 1. Seats only help the dealer: a bet names its player."""
        return self._run(commands.table.SeatPlayers, ref, table=table, seats=seats)

    def tip(self, table: str, player: str, amount: int, *, ref: str | None = None) -> PlayerReceipt:
        """Move chips from a player to the table's tip box."""
        return self._run(commands.cage.Tip, ref, table=table, player=player, amount=amount)

    def guest(
        self,
        table: str,
        amount: int,
        *,
        tender: str = "cash",
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> PlayerReceipt:
        """Register someone who gives no name, and sell them chips at a table."""
        return self._run(
            commands.cage.AdmitGuest, ref, approver, table=table, amount=amount, tender=tender
        )

    def transfer(
        self, player: str, to: str, amount: int, *, ref: str | None = None
    ) -> PlayerReceipt:
        """Enter chips that one player handed to another."""
        return self._run(commands.cage.Transfer, ref, player=player, to=to, amount=amount)

    def chips_in(self, player: str, amount: int, *, ref: str | None = None) -> PlayerReceipt:
        """Enter chips that a player brought from the house's other games."""
        return self._run(commands.cage.MoveChips, ref, player=player, way="in", amount=amount)

    def chips_out(self, player: str, amount: int, *, ref: str | None = None) -> PlayerReceipt:
        """Enter chips that a player carried off to the house's other games."""
        return self._run(commands.cage.MoveChips, ref, player=player, way="out", amount=amount)

    def abandon_entry(
        self, table: str, amount: int, player: str | None = None, *, ref: str | None = None
    ) -> Receipt:
        """Log that cash was offered, and withdrawn when a supervisor was needed."""
        return self._run(commands.cage.AbandonEntry, ref, table=table, amount=amount, player=player)

    def recent_entries(self, table: str, *, limit: int = 5) -> answers.cage.Entries:
        """A table's last buy-ins, tips, slips, counts and loose chips, in order."""
        return self._query(reports.lists.recent_entries, table, limit)

    # The cage and its players

    def buy_in(
        self,
        player: str,
        amount: int,
        *,
        table: str | None = None,
        tender: str = "cash",
        drawer: str | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> PlayerReceipt:
        """Sell chips at the cage or, into its drop, at a table."""
        sale = {"player": player, "amount": amount, "table": table, "tender": tender}
        return self._run(commands.cage.BuyIn, ref, approver, drawer=drawer, **sale)

    def cash_out(
        self,
        player: str,
        amount: int | None,
        *,
        tender: str = "cash",
        drawer: str | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> PlayerReceipt:
        """Redeem chips. An amount of None redeems all that are not in play."""
        return self._run(
            commands.cage.CashOut,
            ref,
            approver,
            player=player,
            amount=amount,
            tender=tender,
            drawer=drawer,
        )

    def receipt(self, position: int) -> answers.cage.PrintedReceipt:
        """A buy-in or a cash-out, as it is printed for the player."""
        return self._query(reports.receipts.printed_receipt, position)

    def open_drawer(
        self,
        drawer: str,
        *,
        cash: int,
        chips: int,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> answers.cage.DrawerReceipt:
        """Open a cashier's drawer on a count of its cash and its chips."""
        return self._run(
            commands.drawer.OpenDrawer, ref, approver, drawer=drawer, cash=cash, chips=chips
        )

    def close_drawer(
        self,
        drawer: str,
        *,
        cash: int,
        chips: int,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> answers.cage.DrawerReceipt:
        """Close a drawer on a count, which gives its over/short."""
        return self._run(
            commands.drawer.CloseDrawer, ref, approver, drawer=drawer, cash=cash, chips=chips
        )

    def recount_drawer(
        self,
        drawer: str,
        *,
        cash: int,
        chips: int,
        replaces: int,
        reason: str,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> answers.cage.DrawerReceipt:
        """Replace the opening or closing count that was entered at the position `replaces`."""
        count = {"drawer": drawer, "cash": cash, "chips": chips}
        return self._run(
            commands.drawer.RecountDrawer, ref, approver, replaces=replaces, reason=reason, **count
        )

    def drawers(self) -> answers.cage.Drawers:
        """Every drawer, with what it should hold or how it closed."""
        return self._query(reports.drawers.drawer_list)

    def bankrolls(self, *players: str, as_of: datetime | None = None) -> Bankrolls:
        """Of these players, or of all. A time with no zone is the house's local time."""
        return self._query(reports.register.bankrolls, players, as_of)

    def bankroll(self, player: str, *, as_of: datetime | None = None) -> Bankroll:
        """What one player holds, and has in play."""
        return self.bankrolls(player, as_of=as_of).bankrolls[0]

    def add_player(self, player: str, *, name: str = "", ref: str | None = None) -> PlayerReceipt:
        """Register a player. The id is in the log for ever; the name stays outside it."""
        return self._run(commands.people.AddPlayer, ref, player=player, name=name)

    def players(self, *, find: str | None = None) -> answers.cage.Players:
        """Everyone, or those with this text in their name or id, whatever its case or accents."""
        return self._query(reports.register.find_players, find)

    def player(self, player: str) -> answers.cage.PlayerDetails:
        """All that the register holds of one player."""
        return self._query(reports.register.details, player)

    def rename_player(self, player: str, *, name: str, ref: str | None = None) -> PlayerReceipt:
        """Change the name that is kept outside the log."""
        return self._run(commands.people.RenamePlayer, ref, player=player, name=name)

    def identify_player(
        self, player: str, *, document: str, born: date | None = None, ref: str | None = None
    ) -> PlayerReceipt:
        """Log who saw a player's document, and when. Its details stay outside the log."""
        return self._run(
            commands.people.IdentifyPlayer, ref, player=player, document=document, born=born
        )

    def merge_players(
        self,
        player: str,
        into: str,
        *,
        reason: str,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> PlayerReceipt:
        """Join two ids of one person, so that the first leads to `into`. `reverse` undoes it."""
        return self._run(
            commands.people.MergePlayers, ref, approver, player=player, into=into, reason=reason
        )

    def exclude_player(
        self, player: str, *, reason: str, until: date | None = None, ref: str | None = None
    ) -> PlayerReceipt:
        """Bar buy-ins and antes through the gaming day `until`, or until reinstated."""
        return self._run(
            commands.people.ExcludePlayer, ref, player=player, reason=reason, until=until
        )

    def reinstate_player(
        self, player: str, *, reason: str, ref: str | None = None
    ) -> PlayerReceipt:
        """End an exclusion."""
        return self._run(commands.people.ReinstatePlayer, ref, player=player, reason=reason)

    def forget_player(self, player: str, *, ref: str | None = None) -> PlayerReceipt:
        """Erase the name and document from the files. The id, the totals and the chain stay."""
        return self._run(commands.people.ForgetPlayer, ref, player=player)

    # Tables and their counts

    def open_table(
        self,
        table: str,
        *,
        tray: int | Count | None = None,
        day: date | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
        **rules: Unpack[commands.table.RuleChanges],
    ) -> TableReceipt:
        """Open a table with its opener. It keeps any earlier rules, unless they are changed."""
        return self._run(
            commands.table.OpenTable, ref, approver, table=table, tray=tray, day=day, rules=rules
        )

    def change_rules(
        self, table: str, *, ref: str | None = None, **rules: Unpack[commands.table.RuleChanges]
    ) -> TableReceipt:
        """Change the limits, which apply from the next hand, or any other rule between hands."""
        return self._run(commands.table.ChangeRules, ref, table=table, rules=rules)

    def close_table(
        self,
        table: str,
        *,
        tray: int | Count | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """Close a table with its closer, and sign a checkpoint."""
        return self._run(commands.table.CloseTable, ref, approver, table=table, tray=tray)

    def table(self, table: str) -> TableRow:
        """One table: its rules, its seats and its last hand."""
        with self._reading() as books:
            return reports.lists.table_row(books, books.table(table))

    def tables(self) -> Tables:
        """Every table that has been opened."""
        return self._query(reports.lists.tables)

    def floor(self) -> answers.floor.Floor:
        """Every table with its dealer, hand, win and tray, and what the pit should look at."""
        return self._query(reports.floor.floor)

    def table_display(self, table: str) -> answers.floor.TableDisplay:
        """A table as its players may see it, with no id, name or bankroll."""
        return self._query(reports.table_display.table_display, table)

    def count_tray(
        self,
        table: str,
        tray: int | Count,
        *,
        day: date | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """End the running period and start one for `day`, or give a closed table its closer."""
        return self._run(commands.table.CountTray, ref, approver, table=table, tray=tray, day=day)

    def fill(
        self,
        table: str,
        chips: int | Count,
        *,
        day: date | None = None,
        period: int | None = None,
        drawer: str | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """Chips from the cage to the tray: in `period`, or the latest one (of `day`)."""
        slip = {"table": table, "count": chips, "day": day, "period": period, "drawer": drawer}
        return self._run(commands.table.EnterSlip, ref, approver, kind="fill", **slip)

    def credit(
        self,
        table: str,
        chips: int | Count,
        *,
        day: date | None = None,
        period: int | None = None,
        drawer: str | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """Chips from the tray back to the cage: in `period`, or the latest one (of `day`)."""
        slip = {"table": table, "count": chips, "day": day, "period": period, "drawer": drawer}
        return self._run(commands.table.EnterSlip, ref, approver, kind="credit", **slip)

    def drop(
        self,
        table: str,
        counted: int | Count,
        *,
        day: date | None = None,
        period: int | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """A box's count: for `period`, or an ended one that still lacks it, or the latest."""
        slip = {"table": table, "count": counted, "day": day, "period": period}
        return self._run(commands.table.EnterSlip, ref, approver, kind="drop", **slip)

    # Putting a mistake right

    def void(
        self,
        hand: str,
        *,
        reason: str,
        from_tray: str | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> HandView:
        """Return an open hand's stakes, or undo a settled one. Either way its seed is revealed."""
        return self._run(
            commands.hand.VoidHand, ref, approver, hand=hand, reason=reason, from_tray=from_tray
        )

    def correct(
        self,
        hand: str,
        cards: Sequence[str] = (),
        *,
        antes: Mapping[str, int] | None = None,
        raises: Mapping[str, int] | None = None,
        reason: str,
        from_tray: str | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> HandView:
        """Settle a hand again, and post the differences against table win. 0 removes a bet.

        `from_tray` names the table whose tray pays or takes them now, if any chips move.
        """
        how = {"correction": _true_play(cards, antes, raises), "from_tray": from_tray}
        return self._run(commands.hand.CorrectHand, ref, approver, hand=hand, reason=reason, **how)

    def reverse(
        self,
        position: int,
        *,
        reason: str,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> Receipt:
        """Undo a buy-in, cash-out, tip, slip, movement of loose chips or merge, once."""
        return self._run(commands.cage.Reverse, ref, approver, position=position, reason=reason)

    def adjust(
        self,
        player: str,
        amount: int,
        *,
        charge: bool = False,
        reason: str,
        from_tray: str | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> PlayerReceipt:
        """Pay a player out of goodwill or, with `charge`, take from their bankroll."""
        how = {"charge": charge, "reason": reason, "from_tray": from_tray}
        return self._run(commands.cage.Adjust, ref, approver, player=player, amount=amount, **how)

    def recount_tray(
        self,
        table: str,
        tray: int | Count,
        *,
        replaces: int,
        reason: str,
        day: date | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """Replace the count at the position `replaces`. `day` moves the period that it began."""
        true = {"tray": tray, "day": day}
        return self._run(
            commands.table.RecountTray,
            ref,
            approver,
            table=table,
            replaces=replaces,
            reason=reason,
            **true,
        )

    # Staff

    def add_staff(
        self, staff: str, *, role: str, pin: str, name: str = "", ref: str | None = None
    ) -> Receipt:
        """Add a member of staff. The first, a manager, turns the controls on for good."""
        return self._run(commands.people.AddStaff, ref, staff=staff, role=role, pin=pin, name=name)

    def change_staff(
        self,
        staff: str,
        *,
        role: str | None = None,
        active: bool | None = None,
        ref: str | None = None,
    ) -> Receipt:
        """Give someone another role, or disable or enable them. The last manager stays."""
        return self._run(commands.people.ChangeStaff, ref, staff=staff, role=role, active=active)

    def set_pin(self, staff: str, pin: str, *, ref: str | None = None) -> Receipt:
        """Change your own PIN or, as a manager, reset another's, which also unlocks it."""
        return self._run(commands.people.SetPin, ref, staff=staff, pin=pin)

    def recover_pin(self, manager: str, pin: str, *, ref: str | None = None) -> Receipt:
        """Give a manager a PIN when none has one, as after restoring an export. It is logged."""
        return self._run(commands.people.RecoverPin, ref, staff=manager, pin=pin)

    def staff(self) -> StaffList:
        """Everyone on the staff, past and present."""
        return self._query(reports.lists.staff_list)

    # Terminals, and approval from another screen

    def add_terminal(
        self, name: str, *, table: str | None = None, display: bool = False, ref: str | None = None
    ) -> answers.terminals.TerminalReceipt:
        """Let a terminal use the server. Its token is in this answer, and is kept nowhere."""
        token, hashed = reports.terminals.new_token()
        tie = {"table": table, "display": display}
        added = self._run(
            commands.terminal.AddTerminal, ref, terminal=name, token_hash=hashed, **tie
        )
        return reports.terminals.with_token(added, token)

    def revoke_terminal(
        self, name: str, *, ref: str | None = None
    ) -> answers.terminals.TerminalReceipt:
        """Stop a terminal at once, with whoever is signed in at it."""
        return self._run(commands.terminal.RevokeTerminal, ref, terminal=name)

    def terminals(self) -> answers.terminals.Terminals:
        """Every terminal and display, past and present."""
        return self._query(reports.terminals.terminals)

    def ask_approval(
        self, command: Answered[Any], *, ref: str | None = None
    ) -> answers.approvals.Approval:
        """Log a command with what it would move, for a supervisor to approve within 15 minutes."""
        return self._run(commands.approval.AskApproval, ref, command=dict(as_command(command)))

    def grant_approval(
        self, approval: int, *, ref: str | None = None
    ) -> answers.approvals.Approval:
        """Run a request's command in the asker's name, if it still does what it showed."""
        return self._run(commands.approval.GrantApproval, ref, approval=approval)

    def decline_approval(
        self, approval: int, *, ref: str | None = None
    ) -> answers.approvals.Approval:
        """Turn a request down, or take back your own."""
        return self._run(commands.approval.DeclineApproval, ref, approval=approval)

    def approval(self, approval: int) -> answers.approvals.Approval:
        """One request, and what became of it."""
        return self._query(approval_with_outcome, approval)

    def approvals(self) -> answers.approvals.Approvals:
        """The requests that are waiting, oldest first."""
        return self._query(reports.approvals.waiting_approvals)

    # Finding, replaying and auditing

    def hand(self, hand: str) -> answers.hands.HandStory:
        """A hand's whole story."""
        return self._query(reports.hands.story, hand)

    def latest_hand(self, table: str) -> HandView | None:
        """The hand in play at a table, or else the last one dealt there."""
        return self._query(reports.hands.latest_view, table)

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
    ) -> answers.hands.HandList:
        """The latest hands that match, or the nearest within half an hour of `around`, in order."""
        wanted = table, player, dealer, day, around, outcome, mended
        return self._query(reports.hand_search.find_hands, *wanted, limit)

    def replay(self, hand: str) -> answers.checks.Replay:
        """Shuffle again from the seed, and play the recorded decisions through the rules."""
        from reddog_ledger.audit.stored_hand import replay_stored

        return self._query(replay_stored, hand)

    def audit(
        self,
        checkpoints: Iterable[str] = (),
        *,
        since_close: bool = False,
        progress: Progress = unwatched,
    ) -> answers.checks.Audit:
        """Check everything, also against checkpoints that were kept elsewhere. It only reads.

        With `since_close`, it carries on from the state that the last day's close signed.
        """
        from reddog_ledger.audit.audit import audit
        from reddog_ledger.proof.checkpoint import parse_checkpoint

        kept = [parse_checkpoint(note) for note in checkpoints]
        return audit(self._db, kept, progress, since_close=since_close).audit

    def accept_finding(
        self,
        position: int,
        *,
        reason: str,
        approver: Approver | None = None,
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> Receipt:
        """Let closes and backups go on despite what the audit finds in one record. It is logged."""
        accept = commands.house.AcceptFinding.model_construct(position=position, reason=reason)
        return self.execute(accept, approver=approver, ref=ref, progress=progress)

    def rebuild(self, *, progress: Progress = unwatched) -> Rebuilt:
        """Make every projection anew from the log alone. Tables play on meanwhile."""
        from reddog_ledger.projections.rebuilding import rebuild

        return Rebuilt(records=rebuild(self._db, progress))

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
        ref: str | None = None,
    ) -> answers.checks.DisputeView:
        """Record a claim with the verdict of a replay, and sign a checkpoint.

        With no hand, give the `entry` of a buy-in or cash-out, or a `table` and about when.
        """
        about = {"hand": hand, "entry": entry, "table": table, "around": around}
        return self._run(
            commands.dispute.OpenDispute, ref, player=player, amount=amount, claim=claim, **about
        )

    def note_dispute(
        self, dispute: str, note: str, *, ref: str | None = None
    ) -> answers.checks.DisputeView:
        """Add a note. It is in the log for ever, so leave names out."""
        return self._run(commands.dispute.NoteDispute, ref, dispute=dispute, note=note)

    def record_notice(
        self, dispute: str, *, at: datetime | None = None, ref: str | None = None
    ) -> answers.checks.DisputeView:
        """Record when the regulator was told: now, unless given."""
        return self._run(commands.dispute.RecordNotice, ref, dispute=dispute, at=at)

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
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> answers.checks.DisputeView:
        """Rule on a claim. Unless it is denied, give one remedy, or link one already made."""
        true = correction and _true_play(correction.cards, correction.antes, correction.raises)
        ruled = {"dispute": dispute, "ruling": ruling, "reason": reason, "from_tray": from_tray}
        remedy = {"pay": pay, "correction": true, "void": void, "link": link}
        return self._run(commands.dispute.ResolveDispute, ref, approver, **ruled, **remedy)

    def reopen_dispute(
        self, dispute: str, *, reason: str, ref: str | None = None
    ) -> answers.checks.DisputeView:
        """Set a ruling aside, so that there can be another. Its remedy stands."""
        return self._run(commands.dispute.ReopenDispute, ref, dispute=dispute, reason=reason)

    def dispute(self, dispute: str) -> answers.checks.DisputeView:
        """One dispute, with all that has happened in it."""
        with self._reading() as books:
            return reports.disputes.dispute_view(books, books.dispute(dispute))

    def disputes(self, *, only_open: bool = False) -> answers.checks.Disputes:
        """The disputes, oldest first. One that owes the regulator notice counts as open."""
        return self._query(reports.disputes.dispute_list, only_open)

    def write_dispute_letter(self, dispute: str, file: File) -> answers.disputes.DocumentWritten:
        """Write the answer to the patron as an `.html` page, with nothing of other players."""
        made = self.dispute_letter(dispute, Path(file).name)
        return _write(file, made.text, made.written)

    def write_dispute_file(self, dispute: str, file: File) -> answers.disputes.DocumentWritten:
        """Write the regulator's case file as an `.html` page, with the hand's evidence in it."""
        made = self.dispute_file(dispute, Path(file).name)
        return _write(file, made.text, made.written)

    def dispute_letter(self, dispute: str, name: str) -> answers.disputes.Document:
        """The text that `write_dispute_letter` would write to a file of this name."""
        from reddog_ledger.exports import dispute_pages

        return dispute_pages.letter(self._books, dispute, name)

    def dispute_file(self, dispute: str, name: str) -> answers.disputes.Document:
        """The text that `write_dispute_file` would write to a file of this name."""
        from reddog_ledger.exports import dispute_pages

        return dispute_pages.file(self._books, dispute, name)

    def evidence(self, hand: str, *, since: str | None = None) -> answers.evidence.Evidence:
        """A hand's records with their proofs. `since` is a checkpoint that the reader holds.

        It signs a checkpoint. A copy of the ledger that cannot sign uses its last one, if the
        hand had ended by then.
        """
        return reports.evidence.gather(self._books, hand, since)

    def write_evidence(
        self, hand: str, file: File, *, since: str | None = None
    ) -> answers.evidence.EvidenceWritten:
        """Write it as `.json`, or as a printable `.html` page that carries the same JSON."""
        made = self.evidence_file(hand, Path(file).name, since=since)
        return _write(file, made.text, made.written)

    def evidence_file(
        self, hand: str, name: str, *, since: str | None = None
    ) -> answers.evidence.EvidenceFile:
        """The text that `write_evidence` would write to a file of this name."""
        from reddog_ledger.exports.evidence_files import evidence_file

        return evidence_file(self._books, hand, name, since)

    def write_bundle(
        self,
        first: date,
        last: date,
        file: File,
        *,
        since: str | None = None,
        progress: Progress = unwatched,
    ) -> answers.evidence.BundleWritten:
        """Write every record of these closed days, with proofs, as a `.zip` for a regulator."""
        from reddog_ledger.exports.bundle import write_bundle

        return write_bundle(self._books, first, last, file, since, progress)

    # The day and its reports

    def close_day(
        self,
        day: date | None = None,
        *,
        reason: str | None = None,
        full: bool = False,
        through: date | None = None,
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> DayReceipt:
        """Audit, record the totals and sign a checkpoint. The default is the oldest open day.

        The audit carries on from the last close, unless `full` asks for the whole log.
        With `through`, every open day up to that one is closed, or else none is.
        """
        close = commands.house.CloseDay.model_construct(
            day=day, reason=reason, full=full, through=through
        )
        return self.execute(close, ref=ref, progress=progress)

    def close_month(
        self, month: str, *, ref: str | None = None, progress: Progress = unwatched
    ) -> MonthReceipt:
        """Audit the whole log, fix the revenue of a month like `2026-03` as filed, and sign it."""
        return self.execute(
            commands.house.CloseMonth.model_construct(month=month), ref=ref, progress=progress
        )

    def month_report(self, month: str | None = None) -> answers.month.MonthReport:
        """The revenue of a month like `2026-03`, or else of the current one."""
        with self._reading() as books:
            return reports.month.month_report(books, reports.spans.month(books, month))

    def daily_report(
        self, day: date | None = None, last: date | None = None
    ) -> answers.reports.DailyReport:
        """The master game report."""
        with self._reading() as books:
            return reports.daily.daily_report(books, *reports.spans.span(books, day, last))

    def cash_report(
        self, day: date | None = None, last: date | None = None
    ) -> answers.reports.CashReport:
        """Each player's currency in and out by gaming day, its patterns, and the reports due."""
        with self._reading() as books:
            return reports.cash.cash_report(books, *reports.spans.span_of_cash(books, day, last))

    def record_filing(
        self, player: str, day: date, *, number: str, ref: str | None = None
    ) -> Receipt:
        """Record that the report on a player's cash for one gaming day was filed."""
        return self._run(
            commands.compliance.RecordFiling, ref, player=player, day=day, number=number
        )

    def exceptions_report(
        self, day: date | None = None, last: date | None = None
    ) -> answers.reports.ExceptionsReport:
        """Voids, corrections, changes, failed sign-ins and variances."""
        with self._reading() as books:
            return reports.exceptions.exceptions_report(
                books, *reports.spans.span(books, day, last)
            )

    def statement(
        self, player: str, day: date | None = None, last: date | None = None
    ) -> answers.reports.Statement:
        """Every movement of a bankroll. With no day given, its whole history."""
        with self._reading() as books:
            return reports.statement.statement(
                books, books.player(player).id, *reports.spans.span_or_all(books, day, last)
            )

    def fairness_report(
        self, day: date | None = None, last: date | None = None, *, progress: Progress = unwatched
    ) -> answers.fairness.FairnessReport:
        """Wins, cards, raises, cuts and voids against chance. With no day given, every hand."""
        with self._reading() as books:
            first, last = reports.spans.span_or_all(books, day, last)
        return reports.fairness.fairness_report(books, first, last, progress)

    # Paper sheets

    def import_players(
        self,
        file: File,
        *,
        dry_run: bool = False,
        encoding: str | None = None,
        accept: Iterable[str] = (),
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> answers.imports.Imported:
        """Register players from the columns id and name. An import adds all, or nothing."""
        from reddog_ledger.imports.importing import Options, import_sheet

        options = Options(dry_run, encoding, accept)
        return import_sheet(self._session, "players", file, options, ref, progress)

    def import_cage(
        self,
        file: File,
        *,
        dry_run: bool = False,
        dates: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        accept: Iterable[str] = (),
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> answers.imports.Imported:
        """Enter slips from the columns slip, time, player, type, amount, [tender] and [table].

        `dates` ("dmy" or "mdy") and `decimal` ("point" or "comma") settle what the file does not.
        """
        from reddog_ledger.imports.importing import Options, import_sheet

        options = Options(dry_run, encoding, accept, dates, decimal)
        return import_sheet(self._session, "cage", file, options, ref, progress)

    def import_hands(
        self,
        file: File,
        *,
        dry_run: bool = False,
        dates: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        accept: Iterable[str] = (),
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> answers.imports.Imported:
        """Enter hands: table, hand, time, player, ante, raise, card1 to card3, [paid], [spot]."""
        from reddog_ledger.imports.importing import Options, import_sheet

        options = Options(dry_run, encoding, accept, dates, decimal)
        return import_sheet(self._session, "hands", file, options, ref, progress)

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
    ) -> answers.archives.Exported:
        """Write the log as `jsonl`, or the books as an `hledger`, `beancount` or `csv` journal.

        Without a format, the file's ending decides. A journal sums up each day, unless `full`.
        It can be cut to the days `first` to `last`, book the `counts` too, and take the house's own
        numbers from the sheet `accounts`.
        """
        from reddog_ledger.exports.archive import export
        from reddog_ledger.exports.journal import Scope

        numbers = None
        if accounts is not None:
            from reddog_ledger.imports.sheets.accounts import read_accounts

            numbers = read_accounts(accounts, file, self.info().currency)
        return export(self._db, file, format, Scope(full, first, last, counts, numbers), progress)

    def backup(self, file: File, *, progress: Progress = unwatched) -> answers.archives.BackedUp:
        """Copy the ledger into one audited SQLite file, while tables play. It holds no key."""
        from reddog_ledger.exports.archive import backup

        return backup(self._db, file, progress)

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
    ) -> answers.archives.Restored:
        """Make a new ledger from a backup or a JSON Lines export, if all of it passes the audit.

        Only `checkpoints` that were kept elsewhere can show that its end was cut off or changed.
        `accept_findings` logs each finding in a record as accepted by `by`, for this `reason`.
        """
        from reddog_ledger.exports.archive import acceptor_of, restore

        acceptor = acceptor_of(accept_findings, reason, by)
        return restore(file, location, checkpoints, acceptor, progress)

    # Witnesses

    def add_witness(self, url: str, *, key: str, ref: str | None = None) -> Receipt:
        """Send checkpoints to this address from now on, and keep the cosignatures by this key."""
        return self._run(commands.house.AddWitness, ref, url=url, key=key)

    def remove_witness(self, url: str, *, ref: str | None = None) -> Receipt:
        """Send a witness no more checkpoints. Its cosignatures are kept."""
        return self._run(commands.house.RemoveWitness, ref, url=url)

    def witnesses(self) -> answers.witnesses.Witnesses:
        """What each witness last cosigned, and whether it is away or refuses. It asks none."""
        return self._query(reports.witnesses.witness_list)

    def send_checkpoint(self) -> answers.witnesses.CheckpointSent:
        """Sign a checkpoint, and ask each witness to cosign it. Other Ledgers write meanwhile."""
        from reddog_ledger.witnessing.sending import send

        return send(self._books)

    # The house

    def info(self) -> HouseInfo:
        """The house's settings, its current day and the head of its log."""
        return self._query(reports.lists.house_info)

    def change_thresholds(
        self,
        *,
        dispute_notice: int | None = None,
        variance: int | None = None,
        cash_listed: int | None = None,
        cash_reportable: int | None = None,
        ref: str | None = None,
    ) -> Receipt:
        """Change the amounts at which the house wants to be told."""
        amounts = {"dispute_notice": dispute_notice, "variance": variance}
        cash = {"cash_listed": cash_listed, "cash_reportable": cash_reportable}
        return self._run(commands.house.ChangeSettings, ref, **amounts, **cash)

    def change_controls(
        self, *, strict: bool | None = None, large: int | None = None, ref: str | None = None
    ) -> Receipt:
        """Turn the strict controls on or off, or change the amount above which one is large."""
        return self._run(commands.house.ChangeSettings, ref, strict=strict, large=large)

    def change_profile(
        self,
        *,
        name: str | None = None,
        licence: str | None = None,
        shifts: Sequence[Shift] | None = None,
        ref: str | None = None,
    ) -> Receipt:
        """Set the name and licence that reports carry, or the shifts. An empty one is removed."""
        named = None if shifts is None else tuple(shifts)
        return self._run(
            commands.house.ChangeSettings, ref, name=name, licence=licence, shifts=named
        )

    def clock(self) -> ClockInfo:
        """What the clock reads beside the log and the server, and whether it is in doubt."""
        return self._query(reports.lists.clock_info)

    def confirm_clock(self, *, ref: str | None = None) -> Receipt:
        """Say that a clock in doubt is right, as after the house was shut for some days."""
        return self._run(commands.house.ConfirmClock, ref)

    def checkpoint(self) -> Signed:
        """Sign the log as it stands. Keep the note outside the house."""
        from reddog_ledger.books.checkpoints import sign_now

        return sign_now(self._books)

    def replace_signing_key(self, *, reason: str, ref: str | None = None) -> Receipt:
        """Log a new signing key, once the old key's file is gone. Old checkpoints still verify."""
        return self._run(commands.house.ReplaceSigningKey, ref, reason=reason)
