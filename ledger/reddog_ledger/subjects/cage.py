"""Chips that are bought, cashed, tipped, passed on or given, outside a hand."""

from datetime import datetime
from itertools import count, takewhile
from typing import TypeVar

from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.guards import (
    doubt_drawer_holds,
    doubt_tray_holds,
    drawer_for,
    if_large,
    require_covered,
    require_drawer,
    require_may_play,
    require_open,
    require_player,
    require_table,
)
from reddog_ledger.state.house import LEEWAY, House
from reddog_ledger.state.postings import Account, Posting, transfer
from reddog_ledger.state.rule import Context, Decision, Doubts, Handler, NoMoney, Rule, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.state.trays import (
    paying_tray,
    require_paying_tray,
    require_running_period,
    running_period,
)
from reddog_ledger.state.words import paid_in_words
from reddog_schemas.commands.cage import (
    AbandonEntry,
    Adjust,
    AdmitGuest,
    BuyIn,
    CashOut,
    MoveChips,
    Tip,
    Transfer,
)
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.cage import (
    Adjusted,
    BoughtIn,
    CashedOut,
    CashEntryAbandoned,
    ChipsMoved,
    ChipsTransferred,
    Tipped,
)
from reddog_schemas.events.people import PlayerAdded
from reddog_schemas.money import checked_amount
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record

E = TypeVar("E", bound=BoughtIn | CashedOut | Tipped | ChipsTransferred | ChipsMoved | Adjusted)


def buy_in(state: State, sale: BuyIn, context: Context) -> Decision:
    player = state.player(sale.player).id
    table = None if sale.table is None else state.table(sale.table).id
    yield BoughtIn(
        player=player,
        amount=sale.amount,
        tender=sale.tender,
        table=table,
        period=running_period(state, table) if table else None,
        drawer=drawer_for(state, sale.drawer, at_the_cage=not table),
    )


def admit_guest(state: State, sale: AdmitGuest, context: Context) -> Decision:
    """A guest is named after the position at which they were entered, which needs no counter."""
    table = require_open(state.table(sale.table)).id
    ids = (f"guest-{number}" for number in count(context.began))
    guest = next(id for id in ids if not state.last(streams.player(id)))
    period = running_period(state, table)
    yield PlayerAdded(player=guest)
    yield BoughtIn(player=guest, amount=sale.amount, tender=sale.tender, table=table, period=period)


def cash_out(state: State, command: CashOut, context: Context) -> Decision:
    player = state.player(command.player).id
    amount = command.amount or checked_amount(max(state.balance(player), 0), zero=True)
    drawer = drawer_for(state, command.drawer)
    yield CashedOut(player=player, amount=amount, tender=command.tender, drawer=drawer)


def tip(state: State, command: Tip, context: Context) -> Decision:
    table = require_open(state.table(command.table)).id
    yield Tipped(player=state.player(command.player).id, amount=command.amount, table=table)


def hand_over(state: State, command: Transfer, context: Context) -> Decision:
    giver, taker = state.player(command.player).id, state.player(command.to).id
    yield ChipsTransferred(player=giver, to=taker, amount=command.amount)


def move_chips(state: State, command: MoveChips, context: Context) -> Decision:
    yield ChipsMoved(player=state.player(command.player).id, way=command.way, amount=command.amount)


def adjust(state: State, command: Adjust, context: Context) -> Decision:
    yield Adjusted(
        player=state.player(command.player).id,
        amount=-command.amount if command.charge else command.amount,
        reason=command.reason,
        from_tray=paying_tray(state, command.from_tray),
    )


def abandon_entry(state: State, command: AbandonEntry, context: Context) -> Decision:
    table = state.table(command.table).id
    player = None if command.player is None else state.player(command.player).id
    yield CashEntryAbandoned(table=table, amount=command.amount, player=player)


def _duty_to_sell(sale: BuyIn, by: str) -> Duty:
    return Duty.TABLE_BUY_IN if sale.table else Duty.CAGE


class _BankrollRule(Rule[E]):
    large_since_format = 1

    def stream(self, event: E) -> str:
        return streams.bankroll(event.player)

    def large_amount(self, house: House, record: Record, event: E) -> int:
        return if_large(house, record, abs(event.amount), since_format=self.large_since_format)


class BoughtInRule(_BankrollRule[BoughtIn]):
    duty = Duty.CAGE

    def duty_of(self, state: State, record: Record, event: BoughtIn) -> Duty:
        return Duty.TABLE_BUY_IN if event.table else self.duty

    def sentence(self, event: BoughtIn) -> str:
        where = event.table or "the cage"
        return f"{event.player} buys in for {money(event.amount)} ({event.tender}) at {where}"

    def postings(self, event: BoughtIn, stream: str) -> list[Posting]:
        source: Account = ("drop", event.table) if event.table else ("cage", event.tender)
        return [("buy-in", source, ("bankroll", event.player), event.amount)]

    def check(self, state: State, record: Record, event: BoughtIn) -> None:
        buyer = require_player(state, event.player)
        checked_amount(event.amount)
        if not record.paper:
            require_may_play(state, buyer, record.day)
        require_running_period(state, event.table, event.period, on_paper=bool(record.paper))
        require_drawer(state, event.drawer, at_the_cage=not (event.table or record.paper))
        _require_identity(state, record, event)

    def doubts(self, state: State, record: Record, event: BoughtIn) -> Doubts:
        yield from doubt_drawer_holds(state, event.drawer, "chips", event.amount)
        yield from doubt_tray_holds(state, event.table, event.period, event.amount)


class CashedOutRule(_BankrollRule[CashedOut]):
    duty = Duty.CAGE

    def sentence(self, event: CashedOut) -> str:
        return f"{event.player} cashes out {money(event.amount)} ({event.tender})"

    def postings(self, event: CashedOut, stream: str) -> list[Posting]:
        return [("cash-out", ("bankroll", event.player), ("cage", event.tender), event.amount)]

    def check(self, state: State, record: Record, event: CashedOut) -> None:
        require_player(state, event.player)
        if not record.paper:
            _require_held(event.player, state.balance(event.player), event.amount)
        checked_amount(event.amount)
        require_drawer(state, event.drawer, at_the_cage=not record.paper)
        _require_identity(state, record, event)

    def doubts(self, state: State, record: Record, event: CashedOut) -> Doubts:
        if event.tender == "cash":
            yield from doubt_drawer_holds(state, event.drawer, "cash", event.amount)


class TippedRule(_BankrollRule[Tipped]):
    duty, large_since_format = Duty.DEAL, 3

    def sentence(self, event: Tipped) -> str:
        return f"{event.player} tips {money(event.amount)} at {event.table}"

    def postings(self, event: Tipped, stream: str) -> list[Posting]:
        return [("tip", ("bankroll", event.player), ("tips", event.table), event.amount)]

    def check(self, state: State, record: Record, event: Tipped) -> None:
        require_open(require_table(state, event.table))
        require_player(state, event.player)
        require_covered(state, event.player, checked_amount(event.amount))


class ChipsTransferredRule(_BankrollRule[ChipsTransferred]):
    duty, large_since_format = Duty.LOOSE_CHIPS, 3

    def sentence(self, event: ChipsTransferred) -> str:
        return f"{event.player} passes {money(event.amount)} in chips to {event.to}"

    def postings(self, event: ChipsTransferred, stream: str) -> list[Posting]:
        return [transfer(event.player, event.to, event.amount)]

    def check(self, state: State, record: Record, event: ChipsTransferred) -> None:
        if require_player(state, event.player).id == event.to:
            raise Refused("no_change", "Those are one player.", "Name two who differ.")
        require_may_play(state, require_player(state, event.to), record.day)
        require_covered(state, event.player, checked_amount(event.amount))


class ChipsMovedRule(_BankrollRule[ChipsMoved]):
    duty = Duty.LOOSE_CHIPS

    def sentence(self, event: ChipsMoved) -> str:
        chips = f"{money(event.amount)} in chips"
        way = f"brings {chips} from" if event.way == "in" else f"carries {chips} off to"
        return f"{event.player} {way} other games"

    def postings(self, event: ChipsMoved, stream: str) -> list[Posting]:
        brought = event.amount if event.way == "in" else -event.amount
        return [("chips", ("other games", "house"), ("bankroll", event.player), brought)]

    def check(self, state: State, record: Record, event: ChipsMoved) -> None:
        holder, amount = require_player(state, event.player), checked_amount(event.amount)
        if event.way == "in":
            require_may_play(state, holder, record.day)
        else:
            require_covered(state, holder.id, amount)

    def needs_approver(self, house: House, record: Record, event: ChipsMoved) -> str | None:
        return super().needs_approver(house, record, event) if house.format >= 3 else None


class AdjustedRule(_BankrollRule[Adjusted]):
    duty, exception, is_a_remedy = Duty.ADJUST, "adjustment", True

    def sentence(self, event: Adjusted) -> str:
        moved = f"{'paid' if event.amount > 0 else 'charged'} {money(abs(event.amount))}"
        return f"{event.player} is {moved} ({event.reason}){paid_in_words(event.from_tray)}"

    def postings(self, event: Adjusted, stream: str) -> list[Posting]:
        return [("adjustment", ("adjustments", "house"), ("bankroll", event.player), event.amount)]

    def check(self, state: State, record: Record, event: Adjusted) -> None:
        require_player(state, event.player)
        checked_amount(abs(event.amount))
        require_paying_tray(state, event.from_tray)

    def doubts(self, state: State, record: Record, event: Adjusted) -> Doubts:
        if tray := event.from_tray:
            yield from doubt_tray_holds(state, tray.table, tray.period, event.amount)


class CashEntryAbandonedRule(NoMoney[CashEntryAbandoned]):
    duty, exception = Duty.TABLE_BUY_IN, "entry abandoned"

    def stream(self, event: CashEntryAbandoned) -> str:
        return streams.ABANDONED

    def sentence(self, event: CashEntryAbandoned) -> str:
        offer = f"{event.player or 'A guest'} offered {money(event.amount)} at {event.table}"
        return f"{offer}, and the entry was abandoned when a supervisor was needed"

    def check(self, state: State, record: Record, event: CashEntryAbandoned) -> None:
        require_table(state, event.table)
        if event.player:
            require_player(state, event.player)


def _require_held(player: str, balance: int, amount: int) -> None:
    if balance <= 0 or amount > balance:
        holds = f"owes {money(-balance)}" if balance < 0 else f"has {money(balance)}"
        raise Refused(
            "insufficient_bankroll",
            f"{player} {holds}, and cannot cash out {money(amount)}."
            if amount
            else f"{player} {holds}.",
            "" if balance > 0 else "There is nothing to pay.",
            steps=[step("cash-out", player, "all")] if balance > 0 else [],
            figures={"player": player, "has": balance, "needs": amount},
        )


def _require_identity(state: State, record: Record, event: BoughtIn | CashedOut) -> None:
    """Cash that makes a player's day reportable needs their document first."""
    if record.paper or event.tender != "cash" or not state.house.strict:
        return
    if was_identified(state, event.player):
        return
    if event.amount + _cash_so_far(state, record, event) > state.house.thresholds.cash_reportable:
        # A guest is added by the same command, and so would not be there to identify.
        is_guest = state.record(state.position).event.type == "PlayerAdded" and not state.is_stored
        id = "ID" if is_guest else event.player
        raise Refused(
            "identity_required",
            "That cash would make the player reportable, and nobody has seen their document.",
            "Add them as a player first." if is_guest else "",
            steps=[step("player identify", id, "--document", "TEXT")],
        )


def was_identified(state: State, player: str, until: int | None = None) -> bool:
    """Whether anyone had seen the player's document, under any of their ids, by this position."""
    seen = (state.player_as_registered(id).identified for id in state.ids_of(player))
    return any(position and position <= (until or position) for position in seen)


def _cash_so_far(state: State, record: Record, event: BoughtIn | CashedOut) -> int:
    """What the player has moved the same way on the record's day, under any of their ids."""
    calendar, total = state.house.calendar, 0
    day = calendar.day_of(record.at)
    horizon = _horizon(state, calendar.start_of(day))
    for id in state.ids_of(event.player):
        latest = state.latest_first(streams.bankroll(id))
        for each in takewhile(lambda each: not horizon or each.at >= horizon, latest):
            if isinstance(earlier := each.event, type(event)) and earlier.tender == "cash":
                stands = not state.last(streams.reversal(each.position))
                total += earlier.amount if stands and calendar.day_of(each.happened) == day else 0
    return total


def _horizon(state: State, start: datetime) -> datetime | None:
    """No entry of the day that began at `start` comes before a record older than this.

    It is None if the clock has been doubted since then, as the log's times may be in any order.
    """
    if state.house.format < 3:
        return start  # Format 2 made no allowance for a clock that went back.
    events = (
        (record.event for record in state.stream(streams.CLOCK))
        if state.last(streams.CLOCK)
        else ()
    )
    was_doubted = any(each.type == "ClockDoubted" and each.trusted >= start for each in events)
    return None if was_doubted else start - LEEWAY


COMMANDS = (
    Handler(BuyIn, buy_in, _duty_to_sell, askable=True, doubtful=True),
    Handler(AdmitGuest, admit_guest, Duty.TABLE_BUY_IN, askable=True, doubtful=True),
    Handler(CashOut, cash_out, Duty.CAGE, askable=True, doubtful=True),
    Handler(Tip, tip, Duty.DEAL, askable=True, doubtful=True),
    Handler(Transfer, hand_over, Duty.LOOSE_CHIPS, askable=True, doubtful=True, of_no_table=True),
    Handler(MoveChips, move_chips, Duty.LOOSE_CHIPS, askable=True, doubtful=True, of_no_table=True),
    Handler(Adjust, adjust, Duty.ADJUST, askable=True, doubtful=True),
    Handler(AbandonEntry, abandon_entry, Duty.TABLE_BUY_IN),
)
RULES: Rulebook = {
    BoughtIn: BoughtInRule(),
    CashedOut: CashedOutRule(),
    Tipped: TippedRule(),
    ChipsTransferred: ChipsTransferredRule(),
    ChipsMoved: ChipsMovedRule(),
    Adjusted: AdjustedRule(),
    CashEntryAbandoned: CashEntryAbandonedRule(),
}
