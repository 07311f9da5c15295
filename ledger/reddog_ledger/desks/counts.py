"""The count room: a tray counted, and counted again."""

from datetime import date

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft
from reddog_ledger.desks.desk import Desk
from reddog_ledger.desks.door import Approver
from reddog_ledger.desks.seeds import clear_table
from reddog_ledger.desks.tables import period_day
from reddog_ledger.errors import Refused
from reddog_ledger.projections import periods
from reddog_ledger.reports.receipts import table_receipt
from reddog_ledger.rules import streams
from reddog_ledger.rules.counts import COUNTED_LATE, checked_count
from reddog_ledger.rules.staff import Duty
from reddog_ledger.text import id_key, reason_text
from reddog_schemas.answers.receipts import TableReceipt
from reddog_schemas.events.table import Count, TrayCounted, TrayRecounted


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
