"""The count room: trays counted, fills and credits, and the drop."""

from datetime import date

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft
from reddog_ledger.desks.desk import Desk
from reddog_ledger.desks.door import Approver
from reddog_ledger.desks.seeds import clear_table
from reddog_ledger.desks.tables import period_day
from reddog_ledger.errors import Refused
from reddog_ledger.floor import streams
from reddog_ledger.floor.counts import COUNTED_LATE, checked_count
from reddog_ledger.floor.staff import Duty
from reddog_ledger.money import checked_amount
from reddog_ledger.projections import periods
from reddog_ledger.projections.periods import Period
from reddog_ledger.reports.receipts import table_receipt
from reddog_ledger.text import id_key, reason_text
from reddog_schemas.answers.receipts import TableReceipt
from reddog_schemas.events.table import Count, SlipEntered, SlipKind, TrayCounted, TrayRecounted


class CountDesk(Desk):
    def count_tray(
        self, table: str, tray: int | Count, *, day: date | None = None, ref: str | None = None
    ) -> TableReceipt:
        """End the running period and start one for `day`, or give a closed table its closer."""

        def decide(books: Books) -> list[Draft]:
            state = books.table(table)
            id, count = state.table, checked_count(tray, state.rules.chips)
            period = periods.running(books.db, id)
            if period.ended is None:
                counted = TrayCounted(
                    table=id, period=period.id, day=period_day(books, day), tray=count
                )
                return [*clear_table(books, id, "be counted"), Draft(streams.tray(id), counted)]
            if days.counted(books.db, [period])[0].latest.closer is not None:
                raise Refused(
                    "table_closed",
                    f"{id} is closed, and its closer was counted.",
                    f"To replace that count, add: --replaces {period.ended} --reason TEXT",
                )
            late = TrayRecounted(table=id, position=period.ended, tray=count, reason=COUNTED_LATE)
            return [Draft(streams.tray(id), late, period.day)]

        request = "table count", id_key(table), tray, day
        return self._write(Duty.RUN_TABLE, request, decide, table_receipt, ref)

    def recount_tray(
        self,
        table: str,
        tray: int | Count,
        *,
        replaces: int,
        reason: str,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """Replace the opener, closer or count that was entered at the position `replaces`."""
        reason = reason_text(reason)

        def decide(books: Books) -> list[Draft]:
            state, wrong = books.table(table), books.record(replaces).event
            position = wrong.position if wrong.type == "TrayRecounted" else replaces
            bounded = periods.bounded_by(books.db, state.table, position)
            if not bounded:
                last = periods.running(books.db, state.table)
                raise Refused(
                    "not_a_count",
                    f"Record {replaces} is not a count of the tray at {state.table}.",
                    f"Its last count is at {last.ended or last.id}.",
                )
            count = checked_count(tray, state.rules.chips)
            again = TrayRecounted(table=state.table, position=position, tray=count, reason=reason)
            return [Draft(streams.tray(table), again, bounded[0].day)]

        request = "table recount", id_key(table), tray, replaces, reason
        return self._write(Duty.MEND_ENTRY, request, decide, table_receipt, ref, approver)

    def fill(
        self,
        table: str,
        chips: int | Count,
        *,
        day: date | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """Chips from the cage to the tray: in the latest period, or the last one of `day`."""
        return self._slip("fill", table, chips, day, approver, ref)

    def credit(
        self,
        table: str,
        chips: int | Count,
        *,
        day: date | None = None,
        approver: Approver | None = None,
        ref: str | None = None,
    ) -> TableReceipt:
        """Chips from the tray back to the cage: in the latest period, or the last one of `day`."""
        return self._slip("credit", table, chips, day, approver, ref)

    def drop(
        self, table: str, counted: int | Count, *, day: date | None = None, ref: str | None = None
    ) -> TableReceipt:
        """Add to the drop of the period that ended last without one, or else of the latest."""
        return self._slip("drop", table, counted, day, None, ref)

    def _slip(
        self,
        kind: SlipKind,
        table: str,
        amount: int | Count,
        day: date | None,
        approver: Approver | None,
        ref: str | None,
    ) -> TableReceipt:
        def decide(books: Books) -> list[Draft]:
            state = books.table(table)
            count = checked_count(amount, None if kind == "drop" else state.rules.chips)
            checked_amount(count.amount, zero=kind == "drop")
            period, last = (
                _period_for(books, kind, state.table, day),
                books.last(streams.slips(kind)),
            )
            number = last.version + 1 if last else 1
            slip = SlipEntered(
                kind=kind, slip=number, table=state.table, period=period.id, count=count
            )
            return [Draft(streams.slips(kind), slip, period.day)]

        duty = Duty.COUNT_DROP if kind == "drop" else Duty.MOVE_CHIPS
        request = f"table {kind}", id_key(table), amount, day
        return self._write(duty, request, decide, table_receipt, ref, approver)


def _period_for(books: Books, kind: SlipKind, table: str, day: date | None) -> Period:
    if day:
        latest_first = [p for p in periods.of_days(books.db, day, day) if p.table == table][::-1]
        if not latest_first:
            raise Refused("wrong_day", f"{table} has no period on {day}.", "Check --day.")
    else:
        latest_first = periods.latest(books.db, table, 2)
    return _period_of_box(books, latest_first) if kind == "drop" else latest_first[0]


def _period_of_box(books: Books, latest_first: list[Period]) -> Period:
    """A box is counted after it comes off the table, when the next period may have begun."""
    latest, *earlier = days.counted(books.db, latest_first)
    if latest.period.ended and latest.latest.drop is None:
        return latest.period
    if uncounted := [counts for counts in earlier if counts.latest.drop is None]:
        return uncounted[0].period
    if earlier and not latest.period.ended:
        # A second box follows the first with nothing entered at the table in between.
        first_box = max(entry.position for entry in earlier[0].entries if entry.kind == "drop")
        since = [entry.position for entry in latest.entries if entry.kind != "win"]
        if hand := books.latest_hand(latest.period.table):
            since.append(books.hand_records(hand.id)[0].position)
        if first_box > max([latest.period.id, *since]):
            return earlier[0].period
    return latest.period
