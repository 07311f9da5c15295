"""Slips: fills, credits and drops, each put to the period that it concerns."""

from datetime import date

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft
from reddog_ledger.desks.desk import Desk
from reddog_ledger.desks.door import Approver
from reddog_ledger.errors import Refused
from reddog_ledger.money import checked_amount
from reddog_ledger.projections import periods
from reddog_ledger.projections.periods import Period
from reddog_ledger.reports.receipts import table_receipt
from reddog_ledger.rules import streams
from reddog_ledger.rules.counts import checked_count
from reddog_ledger.rules.staff import Duty
from reddog_ledger.text import id_key
from reddog_schemas.answers.receipts import TableReceipt
from reddog_schemas.events.table import Count, SlipEntered, SlipKind


class SlipDesk(Desk):
    def fill(
        self,
        table: str,
        chips: int | Count,
        *,
        day: date | None = None,
        period: int | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """Chips from the cage to the tray: in `period`, or the latest one (of `day`)."""
        return self._slip("fill", table, chips, day, period, approver, ref)

    def credit(
        self,
        table: str,
        chips: int | Count,
        *,
        day: date | None = None,
        period: int | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """Chips from the tray back to the cage: in `period`, or the latest one (of `day`)."""
        return self._slip("credit", table, chips, day, period, approver, ref)

    def drop(
        self,
        table: str,
        counted: int | Count,
        *,
        day: date | None = None,
        period: int | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """A box's count: for `period`, or an ended one that still lacks it, or the latest."""
        return self._slip("drop", table, counted, day, period, None, ref)

    def _slip(
        self,
        kind: SlipKind,
        table: str,
        amount: int | Count,
        day: date | None,
        period: int | None,
        approver: Approver | None,
        ref: str | None,
    ) -> TableReceipt:
        def decide(books: Books) -> list[Draft]:
            state = books.table(table)
            count = checked_count(amount, None if kind == "drop" else state.rules.chips)
            checked_amount(count.amount, zero=kind == "drop")
            among = _candidates(books, state.table, day, period)
            concerned = _period_of_box(books, among) if kind == "drop" and not period else among[0]
            last = books.last(streams.slips(kind))
            number = last.version + 1 if last else 1
            slip = SlipEntered(
                kind=kind, slip=number, table=state.table, period=concerned.id, count=count
            )
            return [Draft(streams.slips(kind), slip, concerned.day)]

        duty = Duty.COUNT_DROP if kind == "drop" else Duty.MOVE_CHIPS
        request = f"table {kind}", id_key(table), amount, day, period
        return self._write(duty, request, decide, table_receipt, ref, approver)


def _candidates(books: Books, table: str, day: date | None, period: int | None) -> list[Period]:
    """The latest first."""
    if period is not None:
        last = periods.latest(books.db, table, before=books.record(period).position + 1)
        if [each for each in last if each.id == period and day in (None, each.day)]:
            return last
        cause = f"No period of {table}{f' on {day}' * bool(day)} began at {period}."
        raise Refused("not_a_count", cause, "They are listed in: reddog report daily")
    if day is None:
        return periods.latest(books.db, table, 2)
    if found := _of_day(books, table, day):
        return found[::-1]
    raise Refused("wrong_day", f"{table} has no period on {day}.", "Check --day.")


def _period_of_box(books: Books, latest_first: list[Period]) -> Period:
    """A box is counted after it comes off the table, when the next period may have begun."""
    latest = latest_first[0]
    if waiting := _lacking_a_drop(books, latest_first):
        # A day's boxes are counted together, in the order of its shifts.
        return _lacking_a_drop(books, _of_day(books, latest.table, waiting[0].day))[0]
    if latest.ended or len(latest_first) == 1:
        return latest
    # A second box follows the first with nothing entered at the table in between.
    running, before = days.counted(books.db, latest_first[:2])
    first_box = max(entry.position for entry in before.entries if entry.kind == "drop")
    since = [latest.id, *(entry.position for entry in running.entries if entry.kind != "win")]
    if hand := books.latest_hand(latest.table):
        since.append(books.hand_records(hand.id)[0].position)
    return before.period if first_box > max(since) else latest


def _lacking_a_drop(books: Books, among: list[Period]) -> list[Period]:
    counted = days.counted(books.db, [period for period in among if period.ended])
    return [counts.period for counts in counted if counts.latest.drop is None]


def _of_day(books: Books, table: str, day: date) -> list[Period]:
    return [period for period in periods.of_days(books.db, day, day) if period.table == table]
