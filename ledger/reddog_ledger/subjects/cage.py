"""Chips that are bought, cashed, tipped or passed on, outside a hand."""

from datetime import timedelta
from itertools import count, takewhile
from typing import TypeVar

from reddog_ledger.state import streams
from reddog_ledger.state.currency import require_identity
from reddog_ledger.state.debts import unexplained_chips
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.guards import (
    IF_THE_CHIPS_ARE_THERE,
    doubt_drawer_holds,
    doubt_tray_holds,
    drawer_for,
    if_large,
    require_covered,
    require_drawer,
    require_drawer_then,
    require_may_play,
    require_open,
    require_player,
    require_table,
)
from reddog_ledger.state.house import House
from reddog_ledger.state.postings import Account, Posting, transfer
from reddog_ledger.state.rule import Context, Decision, Doubts, Handler, NoMoney, Rule, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.state.trays import (
    require_running_period,
    running_period,
)
from reddog_schemas.base import Tender
from reddog_schemas.commands.cage import (
    AbandonEntry,
    AdmitGuest,
    BuyIn,
    CashOut,
    MoveChips,
    PayTips,
    Tip,
    Transfer,
)
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.cage import (
    BoughtIn,
    CashedOut,
    CashEntryAbandoned,
    ChipsMoved,
    ChipsTransferred,
    Tipped,
    TipsPaid,
)
from reddog_schemas.events.debts import ChipsUnexplained
from reddog_schemas.events.people import PlayerAdded
from reddog_schemas.events.table import InDrawer
from reddog_schemas.money import checked_amount
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record
from reddog_schemas.text import id_key

E = TypeVar("E", bound=BoughtIn | CashedOut | Tipped | ChipsTransferred | ChipsMoved)
A_MOMENT = timedelta(minutes=5)


def buy_in(state: State, sale: BuyIn, context: Context) -> Decision:
    player = state.player(sale.player).id
    table = None if sale.table is None else state.table(sale.table).id
    yield _sale(state, player, sale.amount, sale.tender, table, sale.drawer)


def admit_guest(state: State, sale: AdmitGuest, context: Context) -> Decision:
    """A guest is named after the position at which they were entered, which needs no counter."""
    at_the_cage = id_key(sale.table) == "cage" and not state.last(streams.table(sale.table))
    table = None if at_the_cage else require_open(state.table(sale.table)).id
    ids = (f"guest-{number}" for number in count(context.began))
    guest = next(id for id in ids if not state.last(streams.player(id)))
    yield PlayerAdded(player=guest)
    if sale.tender == "chips":
        yield ChipsUnexplained(player=guest, amount=sale.amount, table=table, guest=True)
    else:
        yield _sale(state, guest, sale.amount, sale.tender, table, sale.drawer)


def _sale(
    state: State, player: str, amount: int, tender: Tender, table: str | None, drawer: str | None
) -> BoughtIn:
    return BoughtIn(
        player=player,
        amount=amount,
        tender=tender,
        table=table,
        period=running_period(state, table) if table else None,
        drawer=drawer_for(state, drawer, at_the_cage=not table),
    )


def cash_out(state: State, command: CashOut, context: Context) -> Decision:
    player = state.player(command.player).id
    amount = command.amount or checked_amount(max(state.balance(player), 0), zero=True)
    drawer = drawer_for(state, command.drawer)
    yield from unexplained_chips(state, context, {player: amount})
    yield CashedOut(player=player, amount=amount, tender=command.tender, drawer=drawer)


def tip(state: State, command: Tip, context: Context) -> Decision:
    table, player = require_open(state.table(command.table)).id, state.player(command.player).id
    yield from unexplained_chips(state, context, {player: command.amount}, table)
    yield Tipped(player=player, amount=command.amount, table=table)


def pay_tips(state: State, command: PayTips, context: Context) -> Decision:
    table, drawer = state.table(command.table).id, drawer_for(state, command.drawer)
    yield TipsPaid(table=table, amount=command.amount, drawer=drawer)


def hand_over(state: State, command: Transfer, context: Context) -> Decision:
    giver, taker = state.player(command.player).id, state.player(command.to).id
    yield from unexplained_chips(state, context, {giver: command.amount})
    yield ChipsTransferred(player=giver, to=taker, amount=command.amount)


def move_chips(state: State, command: MoveChips, context: Context) -> Decision:
    player = state.player(command.player).id
    if command.way == "out":
        yield from unexplained_chips(state, context, {player: command.amount})
    yield ChipsMoved(player=player, way=command.way, amount=command.amount)


def abandon_entry(state: State, command: AbandonEntry, context: Context) -> Decision:
    table = state.table(command.table).id
    player = None if command.player is None else state.player(command.player).id
    yield CashEntryAbandoned(table=table, amount=command.amount, player=player)


def _duty_to_sell(sale: BuyIn, by: str) -> Duty:
    return Duty.TABLE_BUY_IN if sale.table else Duty.CAGE


def _duty_to_admit(sale: AdmitGuest, by: str) -> Duty:
    return Duty.CAGE if id_key(sale.table) == "cage" else Duty.TABLE_BUY_IN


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
        _require_window(state, record, event.drawer, at_the_cage=not event.table)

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
        _require_window(state, record, event.drawer)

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


class TipsPaidRule(Rule[TipsPaid]):
    duty = Duty.CAGE

    def stream(self, event: TipsPaid) -> str:
        return streams.tips(event.table)

    def sentence(self, event: TipsPaid) -> str:
        return f"The dealers cash {money(event.amount)} of the tips from {event.table}"

    def postings(self, event: TipsPaid, stream: str) -> list[Posting]:
        return [("tips paid", ("tips", event.table), ("cage", "cash"), event.amount)]

    def check(self, state: State, record: Record, event: TipsPaid) -> None:
        require_table(state, event.table)
        checked_amount(event.amount)
        require_drawer(state, event.drawer)

    def large_amount(self, house: House, record: Record, event: TipsPaid) -> int:
        return if_large(house, record, event.amount)

    def doubts(self, state: State, record: Record, event: TipsPaid) -> Doubts:
        yield from doubt_drawer_holds(state, event.drawer, "cash", event.amount)
        if (held := state.tips_held(event.table)) is not None and event.amount > held:
            tips = f"the {money(held)} of tips that {event.table} has left"
            yield "exceeds", f"{money(event.amount)} is more than {tips}."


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


def _require_window(
    state: State, record: Record, drawer: InDrawer | None, *, at_the_cage: bool = True
) -> None:
    if record.paper and at_the_cage:
        require_drawer_then(state, drawer, record.paper.at)
    else:
        require_drawer(state, drawer, at_the_cage=at_the_cage)
    require_identity(state, record)


def doubt_retyped(state: State, record: Record) -> Doubts:
    """A form that is typed again after a lost reply has a new ref, so only its likeness tells."""
    recent = takewhile(lambda r: record.at - r.at < A_MOMENT, state.latest_first(record.stream))
    for earlier in recent:
        if earlier.event == record.event and not state.last(streams.reversal(earlier.position)):
            at = f"{state.house.calendar.local(earlier.at):%H:%M}"
            yield "repeat", f"Just the same was entered at {at}, as #{earlier.position}."
            return


def _require_held(player: str, balance: int, amount: int) -> None:
    if balance <= 0 or amount > balance:
        holds = f"owes {money(-balance)}" if balance < 0 else f"has {money(balance)}"
        may_hold_more = bool(amount) and balance >= 0
        raise Refused(
            "insufficient_bankroll",
            f"{player} {holds}, and cannot cash out {money(amount)}."
            if amount
            else f"{player} {holds}.",
            IF_THE_CHIPS_ARE_THERE if may_hold_more else "There is nothing to pay.",
            steps=[step("cash-out", player, "all", purpose="Or")] if balance > 0 else [],
            figures={"player": player, "has": balance, "needs": amount},
            accept=["chips"] if may_hold_more else [],
        )


COMMANDS = (
    Handler(BuyIn, buy_in, _duty_to_sell, askable=True, doubtful=True),
    Handler(AdmitGuest, admit_guest, _duty_to_admit, askable=True, doubtful=True),
    Handler(CashOut, cash_out, Duty.CAGE, askable=True, doubtful=True),
    Handler(Tip, tip, Duty.DEAL, askable=True, doubtful=True),
    Handler(Transfer, hand_over, Duty.LOOSE_CHIPS, askable=True, doubtful=True, of_no_table=True),
    Handler(MoveChips, move_chips, Duty.LOOSE_CHIPS, askable=True, doubtful=True, of_no_table=True),
    Handler(PayTips, pay_tips, Duty.CAGE, askable=True, doubtful=True),
    Handler(AbandonEntry, abandon_entry, Duty.TABLE_BUY_IN),
)
RULES: Rulebook = {
    BoughtIn: BoughtInRule(),
    CashedOut: CashedOutRule(),
    Tipped: TippedRule(),
    ChipsTransferred: ChipsTransferredRule(),
    ChipsMoved: ChipsMovedRule(),
    TipsPaid: TipsPaidRule(),
    CashEntryAbandoned: CashEntryAbandonedRule(),
}
