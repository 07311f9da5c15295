"""Debts between the house and a player, and chips that the ledger did not know of."""

from datetime import date
from typing import TypeVar

from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.game.hand import players_in
from reddog_ledger.state import streams
from reddog_ledger.state.currency import require_identity
from reddog_ledger.state.debts import (
    debts_of,
    explained_chips,
    overlap,
    require_one_way,
    unexplained_chips,
)
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.guards import (
    day_of_hand,
    doubt_drawer_holds,
    doubt_tray_holds,
    drawer_for,
    if_large,
    require_covered,
    require_drawer,
    require_impartial,
    require_next,
    require_player,
    require_spelling,
    require_table,
)
from reddog_ledger.state.house import House
from reddog_ledger.state.postings import Account, Posting
from reddog_ledger.state.rule import Context, Decision, Doubts, Handler, Rule, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.state.trays import paying_tray, require_paying_tray
from reddog_ledger.state.words import owed_in_words, paid_in_words
from reddog_schemas.commands.cage import Adjust, Pay, RecordMispayment
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.cage import Adjusted
from reddog_schemas.events.debts import (
    ChipsExplained,
    ChipsUnexplained,
    DebtEvent,
    DebtPaid,
    Mispaid,
    Owed,
)
from reddog_schemas.events.people import PlayerAdded
from reddog_schemas.money import checked_amount
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record

E = TypeVar("E", bound=DebtEvent)

_ON_TO_A_CORRECTION = "Owed", "BalanceCarried", *CORRECTIONS


def adjust(state: State, command: Adjust, context: Context) -> Decision:
    require_one_way(command.from_tray, command.as_paid)
    player = state.player(command.player).id
    amount = -command.amount if command.charge else command.amount
    tray, owed = paying_tray(state, command.from_tray), 0
    if not (tray or command.as_paid):
        # A bankroll below zero is a debt too, and goodwill writes that off first.
        owed = amount - overlap(amount, max(-state.balance(player), 0))
    if owed:
        winnings = debts_of(state, player).winnings_written_off(owed)
        yield Owed(player=player, amount=owed, winnings=winnings)
    reason = command.reason
    yield Adjusted(player=player, amount=amount, reason=reason, from_tray=tray, owed=owed or None)


def pay(state: State, command: Pay, context: Context) -> Decision:
    player, tray = state.player(command.player).id, paying_tray(state, command.from_tray)
    debts, sign = debts_of(state, player), -1 if command.collect else 1
    amount = sign * (command.amount or abs(debts.owed))
    if tray and overlap(amount, debts.owed) == amount:
        yield from unexplained_chips(state, context, {player: -amount}, tray.table)
    yield DebtPaid(
        player=player,
        amount=amount,
        winnings=debts.winnings_in_payment(amount),
        from_tray=tray,
        drawer=drawer_for(state, command.drawer, at_the_cage=not tray),
    )


def record_mispayment(state: State, command: RecordMispayment, context: Context) -> Decision:
    hand, player = state.hand(command.hand), state.player(command.player).id
    owed = command.amount if command.short else -command.amount
    yield from explained_chips(state, {player: -owed})
    yield Mispaid(
        player=player, amount=owed, hand=hand.id, period=hand.opened.period, reason=command.reason
    )


def _duty_to_pay(payment: Pay | DebtPaid, by: str) -> Duty:
    return Duty.PAY_AT_TABLE if payment.from_tray else Duty.CAGE


class _DebtRule(Rule[E]):
    def stream(self, event: E) -> str:
        return streams.debts(event.player)


def _becomes_owed(event: Owed | Mispaid) -> list[Posting]:
    return [("debt", ("bankroll", event.player), ("owed", event.player), event.amount)]


class OwedRule(_DebtRule[Owed]):
    """The correction or adjustment that follows checks the amount, and who may write it."""

    duty = None

    def sentence(self, event: Owed) -> str:
        return owed_in_words(event.player, event.amount) + f" on {event.hand}" * bool(event.hand)

    def postings(self, event: Owed, stream: str) -> list[Posting]:
        return _becomes_owed(event)

    def check(self, state: State, record: Record, event: Owed) -> None:
        debts = debts_of(state, require_player(state, event.player).id)
        written_off = debts.winnings_written_off(event.amount)
        if not event.hand and (event.period or event.winnings != written_off):
            raise Refused("wrong_debt", "The record misstates the winnings that it writes off.")

    def concerns(self, state: State, stream: str, event: Owed) -> date | None:
        return day_of_hand(state, event.hand) if event.hand else None

    def check_next(self, state: State, record: Record, following: Record | None) -> None:
        require_next(following, "wrong_debt", "Adjusted", *_ON_TO_A_CORRECTION)


class AdjustedRule(Rule[Adjusted]):
    duty, exception, is_a_remedy = Duty.ADJUST, "adjustment", True

    def stream(self, event: Adjusted) -> str:
        return streams.bankroll(event.player)

    def sentence(self, event: Adjusted) -> str:
        verb = "charged" if event.amount < 0 else "granted" if event.owed else "paid"
        moved = f"{verb} {money(abs(event.amount))} ({event.reason})"
        how = ", on account" if event.owed else paid_in_words(event.from_tray)
        return f"{event.player} is {moved}{how}"

    def postings(self, event: Adjusted, stream: str) -> list[Posting]:
        return [("adjustment", ("adjustments", "house"), ("bankroll", event.player), event.amount)]

    def check(self, state: State, record: Record, event: Adjusted) -> None:
        require_player(state, event.player)
        checked_amount(abs(event.amount))
        require_paying_tray(state, event.from_tray)
        made = [(e.player, e.amount, e.hand) for e in state.just_before("Owed") if e.type == "Owed"]
        due = 0 if event.from_tray else overlap(event.owed or 0, event.amount)
        if made != [(event.player, due, None)] * bool(event.owed):
            raise Refused("wrong_debt", "The record does not match the debt before it.")

    def large_amount(self, house: House, record: Record, event: Adjusted) -> int:
        return if_large(house, record, abs(event.amount))

    def doubts(self, state: State, record: Record, event: Adjusted) -> Doubts:
        if tray := event.from_tray:
            yield from doubt_tray_holds(state, tray.table, tray.period, event.amount)


class MispaidRule(_DebtRule[Mispaid]):
    duty, exception = Duty.CORRECT_HAND, "mispaid"

    def sentence(self, event: Mispaid) -> str:
        wrong = f"{money(abs(event.amount))} too {'little' if event.amount > 0 else 'much'}"
        return f"{event.player} was handed {wrong} on {event.hand} ({event.reason})"

    def postings(self, event: Mispaid, stream: str) -> list[Posting]:
        return _becomes_owed(event)

    def check(self, state: State, record: Record, event: Mispaid) -> None:
        hand, ids = state.hand(event.hand), state.ids_of(require_player(state, event.player).id)
        require_spelling(event.hand, hand.id, "hand")
        checked_amount(abs(event.amount))
        if hand.is_open:
            raise Refused("not_settled", f"{hand.id} is still open, so nobody has been paid.")
        if not set(ids) & set(players_in(hand)):
            see = step("hand show", hand.id, purpose="See")
            raise Refused("not_in_hand", f"{event.player} has no ante in {hand.id}.", steps=[see])
        if event.period != hand.opened.period:
            raise Refused("wrong_period", f"The record is not put to the period of {hand.id}.")
        require_impartial(state, hand.id, record.approver)

    def concerns(self, state: State, stream: str, event: Mispaid) -> date | None:
        return day_of_hand(state, event.hand)

    def large_amount(self, house: House, record: Record, event: Mispaid) -> int:
        return if_large(house, record, abs(event.amount))


class DebtPaidRule(_DebtRule[DebtPaid]):
    duty = Duty.CAGE

    def duty_of(self, state: State, record: Record, event: DebtPaid) -> Duty:
        return _duty_to_pay(event, record.by)

    def sentence(self, event: DebtPaid) -> str:
        paid = f"{'is paid' if event.amount > 0 else 'pays back'} {money(abs(event.amount))}"
        return f"{event.player} {paid} that was owed{paid_in_words(event.from_tray) or ', in cash'}"

    def postings(self, event: DebtPaid, stream: str) -> list[Posting]:
        into: Account = ("bankroll", event.player) if event.from_tray else ("cage", "cash")
        return [("debt", ("owed", event.player), into, event.amount)]

    def check(self, state: State, record: Record, event: DebtPaid) -> None:
        debts = debts_of(state, require_player(state, event.player).id)
        if not event.amount or overlap(event.amount, debts.owed) != event.amount:
            raise _not_owed(event.player, debts.owed)
        if event.winnings != debts.winnings_in_payment(event.amount):
            raise Refused("wrong_debt", "The record misstates the winnings that it pays.")
        require_paying_tray(state, event.from_tray)
        require_drawer(state, event.drawer, at_the_cage=not event.from_tray)
        if event.from_tray:
            require_covered(state, event.player, -event.amount)
        require_identity(state, record)

    def large_amount(self, house: House, record: Record, event: DebtPaid) -> int:
        return if_large(house, record, abs(event.amount))

    def doubts(self, state: State, record: Record, event: DebtPaid) -> Doubts:
        yield from doubt_drawer_holds(state, event.drawer, "cash", event.amount)
        if tray := event.from_tray:
            yield from doubt_tray_holds(state, tray.table, tray.period, event.amount)


def _not_owed(player: str, owed: int) -> Refused:
    if not owed:
        return Refused("not_owed", f"Nothing is owed to {player}, or by them.")
    whole = step("pay", player, *["--collect"] * (owed < 0), purpose="For all of it")
    return Refused("not_owed", f"{owed_in_words(player, owed)}.", steps=[whole])


class ChipsUnexplainedRule(_DebtRule[ChipsUnexplained]):
    duty, exception = Duty.LOOSE_CHIPS, "unexplained chips"

    def sentence(self, event: ChipsUnexplained) -> str:
        where = f" at {event.table}" * bool(event.table)
        return f"{event.player} shows {money(event.amount)} in unexplained chips{where}"

    def postings(self, event: ChipsUnexplained, stream: str) -> list[Posting]:
        player = event.player
        return [("unexplained", ("unexplained", player), ("bankroll", player), event.amount)]

    def check(self, state: State, record: Record, event: ChipsUnexplained) -> None:
        require_player(state, event.player)
        checked_amount(event.amount)
        if event.table:
            require_table(state, event.table)
        if event.guest and state.record(state.position).event != PlayerAdded(player=event.player):
            raise Refused("wrong_debt", f"{event.player} has not just arrived as a guest.")

    def large_amount(self, house: House, record: Record, event: ChipsUnexplained) -> int:
        return if_large(house, record, event.amount)

    def doubts(self, state: State, record: Record, event: ChipsUnexplained) -> Doubts:
        if not event.guest:
            yield "chips", f"{event.player} has {money(event.amount)} more than the ledger knew of."


class ChipsExplainedRule(_DebtRule[ChipsExplained]):
    duty = None

    def sentence(self, event: ChipsExplained) -> str:
        return f"{money(event.amount)} of {event.player}'s unexplained chips is accounted for"

    def postings(self, event: ChipsExplained, stream: str) -> list[Posting]:
        player = event.player
        return [("unexplained", ("bankroll", player), ("unexplained", player), event.amount)]

    def check(self, state: State, record: Record, event: ChipsExplained) -> None:
        if event.amount > debts_of(state, require_player(state, event.player).id).unexplained:
            raise Refused("wrong_debt", f"{event.player} had not so much in unexplained chips.")

    def check_next(self, state: State, record: Record, following: Record | None) -> None:
        require_next(following, "wrong_debt", "ChipsExplained", "Mispaid", *_ON_TO_A_CORRECTION)


COMMANDS = (
    Handler(Adjust, adjust, Duty.ADJUST, askable=True, doubtful=True),
    Handler(Pay, pay, _duty_to_pay, askable=True, doubtful=True),
    Handler(RecordMispayment, record_mispayment, Duty.CORRECT_HAND, askable=True, doubtful=True),
)
RULES: Rulebook = {
    Owed: OwedRule(),
    Adjusted: AdjustedRule(),
    Mispaid: MispaidRule(),
    DebtPaid: DebtPaidRule(),
    ChipsUnexplained: ChipsUnexplainedRule(),
    ChipsExplained: ChipsExplainedRule(),
}
