"""The counts of a table's tray, and its slips: fills, credits and drops."""

from datetime import date
from itertools import takewhile

from reddog_ledger.state import streams
from reddog_ledger.state.counts import Period, figures_of
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.guards import (
    doubt_drawer_holds,
    doubt_tray_holds,
    drawer_for,
    if_large,
    openings,
    require_between_hands,
    require_drawer,
    require_open,
    require_table,
)
from reddog_ledger.state.house import House
from reddog_ledger.state.rule import Context, Decision, Doubts, Handler, NoMoney, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.state.trays import (
    day_of_period,
    lacks_closer,
    require_period_day,
    require_running_period,
    running_period,
    void_if_empty,
)
from reddog_ledger.state.words import tray_in_words
from reddog_ledger.values.calendar import ONE_DAY
from reddog_ledger.values.money import check_count, counted
from reddog_schemas.commands.table import CheckTray, CountTray, EnterSlip, NoteVariance, RecountTray
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.table import (
    Count,
    PeriodMoved,
    SlipEntered,
    TrayChecked,
    TrayCounted,
    TrayRecounted,
    VarianceNoted,
)
from reddog_schemas.money import checked_amount
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record


def count_tray(state: State, command: CountTray, context: Context) -> Decision:
    table, tray = state.table(command.table), counted(command.tray)
    if table.is_open:
        period, day = running_period(state, table.id), command.day or context.today
        yield from void_if_empty(state, table.id, context)
        yield TrayCounted(table=table.id, period=period, day=day, tray=tray)
    elif lacks_closer(state, table.id, table.position):
        reason = "Counted after the table closed"
        yield TrayRecounted(table=table.id, position=table.position, tray=tray, reason=reason)
    else:
        again = f"{table.id} AMOUNT --replaces {table.position} --reason TEXT".split()
        raise Refused(
            "table_closed",
            f"{table.id} is closed, and its closer was counted.",
            steps=[step("table count", *again, purpose="To replace that count")],
        )


def quick_count(state: State, command: CheckTray, context: Context) -> Decision:
    table = require_open(state.table(command.table)).id
    period = running_period(state, table)
    if (expected := state.tray_holds(period)) is None:
        cause = f"{table} was opened with no count, so there is nothing to check the tray against."
        raise Refused("not_a_count", cause, steps=[step("table count", table, "AMOUNT")])
    numbers = state.hand_numbers(table)
    last = numbers.live - 1 if state.open_hand(table) else numbers.last
    tray = counted(command.tray)
    yield TrayChecked(
        table=table, period=period, tray=tray, expected=expected, after_hand=last or None
    )


def note_variance(state: State, command: NoteVariance, context: Context) -> Decision:
    """An id that is both a table's and a drawer's is the table's, unless the period says not."""
    typed, period = command.place, command.period
    is_a_drawer = state.last(streams.drawer(typed)) and not state.last(streams.table(typed))
    if is_a_drawer or (period and state.record(period).event.type == "DrawerOpened"):
        place = state.drawer(typed).id
        counted_out = (opening.position for opening, closed in openings(state, place) if closed)
        period = period or next(counted_out, state.drawer(place).opened)
    else:
        place = state.table(typed).id
        period = period or context.period_with_variance(place)
    yield VarianceNoted(place=place, period=period, note=command.note)


def recount_tray(state: State, command: RecountTray, context: Context) -> Decision:
    """With a day, only what differs is written: the amount, the day, or both."""
    table, wrong = state.table(command.table).id, state.record(command.replaces).event
    position = wrong.position if wrong.type == "TrayRecounted" else command.replaces
    day, tray, reason = command.day, counted(command.tray), command.reason
    is_moved = day is not None and day != day_of_period(state, table, position)
    if not is_moved or tray.amount != _standing_count(state, table, position):
        yield TrayRecounted(table=table, position=position, tray=tray, reason=reason)
    if day and is_moved:
        yield PeriodMoved(table=table, period=position, day=day, reason=reason)


def enter_slip(state: State, slip: EnterSlip, context: Context) -> Decision:
    table = state.table(slip.table).id
    yield SlipEntered(
        kind=slip.kind,
        slip=state.next_version(streams.slips(slip.kind), state.position + 1),
        table=table,
        period=_period_of_slip(state, table, slip, context),
        count=counted(slip.count),
        drawer=drawer_for(state, slip.drawer, at_the_cage=slip.kind != "drop"),
    )


def _duty_to_enter(slip: EnterSlip | SlipEntered, by: str) -> Duty:
    return Duty.COUNT_DROP if slip.kind == "drop" else Duty.MOVE_CHIPS


def _standing_count(state: State, table: str, position: int) -> int | None:
    later = takewhile(
        lambda each: each.position > position, state.latest_first(streams.tray(table))
    )
    for record in later:
        if record.event.type == "TrayRecounted" and record.event.position == position:
            return record.event.tray.amount
    first: Count | None = getattr(state.record(position).event, "tray", None)
    return first.amount if first else None


def _period_of_slip(state: State, table: str, slip: EnterSlip, context: Context) -> int:
    if slip.period is not None:
        if slip.day not in (None, day_of_period(state, table, slip.period)):
            cause = f"No period of {table} on {slip.day} began at {slip.period}."
            listed = step("report daily", purpose="They are listed in")
            raise Refused("not_a_count", cause, steps=[listed])
        return slip.period
    if slip.day is None and slip.kind != "drop":
        return running_period(state, table)
    if not (among := context.periods(table, slip.day)):
        raise Refused("wrong_day", f"{table} has no period on {slip.day}.", "Check the day.")
    return (_period_of_box(state, among, context) if slip.kind == "drop" else among[0]).id


def _period_of_box(state: State, latest_first: list[Period], context: Context) -> Period:
    """A drop box is counted after it comes off the table, when the next period may have begun."""

    def lacking_a_drop(among: list[Period]) -> list[Period]:
        ended = (period for period in among if period.ended)
        return [period for period in ended if figures_of(context.entries(period)).drop is None]

    latest = latest_first[0]
    if waiting := lacking_a_drop(latest_first):
        # A day's boxes are counted together, in the order of its shifts.
        return lacking_a_drop(context.periods(latest.table, waiting[0].day))[-1]
    if latest.ended or len(latest_first) == 1:
        return latest
    # A second box follows the first with nothing entered at the table in between.
    before = latest_first[1]
    first_box = max(each.position for each in context.entries(before) if each.kind == "drop")
    since = [latest.id, *(each.position for each in context.entries(latest) if each.kind != "win")]
    if played := state.latest_hand(latest.table):
        since.append(state.hand_records(played.id)[0].position)
    return before if first_box > max(since) else latest


class TrayCountedRule(NoMoney[TrayCounted]):
    duty = Duty.RUN_TABLE

    def stream(self, event: TrayCounted) -> str:
        return streams.tray(event.table)

    def sentence(self, event: TrayCounted) -> str:
        return f"{event.table} counted, {tray_in_words(event.tray)}; next period is for {event.day}"

    def check(self, state: State, record: Record, event: TrayCounted) -> None:
        require_running_period(state, event.table, event.period)
        check_count(event.tray, state.table(event.table).rules.chips)
        require_period_day(state, event.day, record.day)
        require_between_hands(state, event.table, "be counted")

    def needs_approver(self, house: House, record: Record, event: TrayCounted) -> str:
        return "A count"


class TrayCheckedRule(NoMoney[TrayChecked]):
    """An audit takes the writer's word for what was expected, which no figure of the books uses."""

    duty = Duty.RUN_TABLE

    def stream(self, event: TrayChecked) -> str:
        return streams.checks(event.period)

    def sentence(self, event: TrayChecked) -> str:
        return f"{event.table} checked, {tray_in_words(event.tray)}"

    def check(self, state: State, record: Record, event: TrayChecked) -> None:
        require_running_period(state, event.table, event.period)
        check_count(event.tray, state.table(event.table).rules.chips)


class VarianceNotedRule(NoMoney[VarianceNoted]):
    duty = Duty.NOTE_VARIANCE

    def stream(self, event: VarianceNoted) -> str:
        return streams.variance(event.period)

    def sentence(self, event: VarianceNoted) -> str:
        return f"On the variance of {event.place} from #{event.period}: {event.note}"

    def check(self, state: State, record: Record, event: VarianceNoted) -> None:
        count = state.record(event.period).event
        if count.type != "DrawerOpened" or count.drawer != event.place:
            day_of_period(state, event.place, event.period)


class TrayRecountedRule(NoMoney[TrayRecounted]):
    duty, exception = Duty.CORRECT_ENTRY, "recount"

    def duty_of(self, state: State, record: Record, event: TrayRecounted) -> Duty:
        # A first, late closing count is not a correction.
        is_late = not record.approver and lacks_closer(state, event.table, event.position)
        return Duty.RUN_TABLE if is_late else self.duty

    def stream(self, event: TrayRecounted) -> str:
        return streams.tray(event.table)

    def sentence(self, event: TrayRecounted) -> str:
        count = f"Count #{event.position} at {event.table}"
        return f"{count} now reads {money(event.tray.amount)} ({event.reason})"

    def check(self, state: State, record: Record, event: TrayRecounted) -> None:
        check_count(event.tray, require_table(state, event.table).rules.chips)

    def needs_approver(self, house: House, record: Record, event: TrayRecounted) -> str:
        return "A count"

    def concerns(self, state: State, stream: str, event: TrayRecounted) -> date:
        """A count belongs to the period that it ends or, if none, to the one that it begins."""
        table, count = event.table, state.record(event.position).event
        if (count.type == "TableClosed" or count.type == "TrayCounted") and count.table == table:
            return day_of_period(state, table, count.period)
        if count.type == "TableOpened" and count.table == table:
            return day_of_period(state, table, event.position)
        now = state.table(table)
        last = running_period(state, table) if now.is_open else now.position
        cause = f"Record {event.position} is not a count of the tray at {table}."
        raise Refused("not_a_count", cause, f"Its last count is at {last}.")


class PeriodMovedRule(NoMoney[PeriodMoved]):
    duty, exception = Duty.CORRECT_ENTRY, "count moved"

    def stream(self, event: PeriodMoved) -> str:
        return streams.period(event.period)

    def sentence(self, event: PeriodMoved) -> str:
        return f"Period #{event.period} at {event.table} moves to {event.day} ({event.reason})"

    def check(self, state: State, record: Record, event: PeriodMoved) -> None:
        earlier = min(day_of_period(state, event.table, event.period), event.day)
        if earlier <= state.closed_through:
            cause = f"{earlier} is closed, so no period can leave it or join it."
            raise Refused("day_closed", cause, "The period stays where it is, and still counts.")
        if abs(event.day - (counted_on := state.record(event.period).day)) > ONE_DAY:
            cause = f"A period that began on {counted_on} cannot belong to {event.day}."
            raise Refused("wrong_day", cause, "Give that day, or the one before or after.")


class SlipEnteredRule(NoMoney[SlipEntered]):
    duty = Duty.MOVE_CHIPS

    def duty_of(self, state: State, record: Record, event: SlipEntered) -> Duty:
        return _duty_to_enter(event, record.by)

    def stream(self, event: SlipEntered) -> str:
        return streams.slips(event.kind)

    def sentence(self, event: SlipEntered) -> str:
        slip = f"{event.kind.capitalize()} slip {event.slip}"
        return f"{slip}: {money(event.count.amount)} at {event.table}"

    def check(self, state: State, record: Record, event: SlipEntered) -> None:
        chips, is_drop = require_table(state, event.table).rules.chips, event.kind == "drop"
        check_count(event.count, None if is_drop else chips)
        checked_amount(event.count.amount, zero=is_drop)
        require_drawer(state, event.drawer, at_the_cage=not is_drop)
        if event.slip != record.version:
            raise Refused("stream_gap", f"Slip {event.slip} breaks the series of numbers.")

    def concerns(self, state: State, stream: str, event: SlipEntered) -> date:
        return day_of_period(state, event.table, event.period)

    def large_amount(self, house: House, record: Record, event: SlipEntered) -> int:
        """A drop is a count, and moves nothing."""
        moved = 0 if event.kind == "drop" else event.count.amount
        return if_large(house, record, moved, since_format=3)

    def needs_approver(self, house: House, record: Record, event: SlipEntered) -> str:
        return "A count"

    def doubts(self, state: State, record: Record, event: SlipEntered) -> Doubts:
        if event.kind == "fill":
            yield from doubt_drawer_holds(state, event.drawer, "chips", event.count.amount)
        elif event.kind == "credit":
            yield from doubt_tray_holds(state, event.table, event.period, event.count.amount)


COMMANDS = (
    Handler(CountTray, count_tray, Duty.RUN_TABLE, askable=True),
    Handler(CheckTray, quick_count, Duty.RUN_TABLE),
    Handler(NoteVariance, note_variance, Duty.NOTE_VARIANCE),
    Handler(RecountTray, recount_tray, Duty.CORRECT_ENTRY, askable=True),
    Handler(EnterSlip, enter_slip, _duty_to_enter, askable=True, doubtful=True),
)
RULES: Rulebook = {
    TrayCounted: TrayCountedRule(),
    TrayChecked: TrayCheckedRule(),
    VarianceNoted: VarianceNotedRule(),
    TrayRecounted: TrayRecountedRule(),
    PeriodMoved: PeriodMovedRule(),
    SlipEntered: SlipEnteredRule(),
}
