"""The controller's desk: closing the gaming day."""

from datetime import date

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft
from reddog_ledger.desks.desk import Desk, try_checkpoint
from reddog_ledger.errors import CheckFailed, Refused
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.projections import periods
from reddog_ledger.reports.receipts import entry_fields
from reddog_ledger.rules import streams
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_ledger.rules.staff import Duty
from reddog_ledger.text import reason_text
from reddog_schemas.answers.receipts import DayReceipt
from reddog_schemas.events.house import DayClosed
from reddog_schemas.record import Record


class _NotAuditedYet(Exception):
    pass


class DayDesk(Desk):
    def close_day(
        self,
        day: date | None = None,
        *,
        reason: str | None = None,
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> DayReceipt:
        """Audit, record the totals and sign a checkpoint. The default is the oldest open day."""
        from reddog_ledger.audit.audit import audit
        from reddog_ledger.books.checkpoints import signing_secret

        reason, audited = None if reason is None else reason_text(reason), False

        def decide(books: Books) -> list[Draft]:
            closing = _day_to_close(books, day)
            left = tuple(outstanding(books, closing))
            if left and not reason:
                raise Refused(
                    "items_outstanding",
                    f"{closing} has items outstanding: {'; '.join(left)}.",
                    "Settle them, or close with --reason TEXT.",
                )
            signing_secret(books)
            if not audited:
                raise _NotAuditedYet
            totals = days.day_totals(books.db, closing)
            closed = DayClosed(day=closing, totals=totals, outstanding=left, reason=reason)
            return [Draft(streams.DAYS, closed, closing)]

        # The audit is slow, so it runs outside the lock, and only once nothing else would refuse.
        request = "day close", day, reason
        try:
            return self._write(Duty.CLOSE_DAY, request, decide, _receipt, ref)
        except _NotAuditedYet:
            findings = audit(self._db, progress=progress).findings
        if findings:
            cause = f"The day stays open, as the audit found a fault: {findings[0].message}"
            raise CheckFailed("audit_failed", cause, "Next: reddog audit")
        audited = True
        return self._write(Duty.CLOSE_DAY, request, decide, _receipt, ref)


def oldest_open_day(books: Books) -> date:
    """From before the ledger began, only days that a sheet reached need closing."""
    following = books.closed_through + ONE_DAY
    return max(following, days.first_day(books.db, books.record(1).day, following))


def outstanding(books: Books, day: date) -> list[str]:
    # A table that played on without a count has no period of its own that day.
    earlier = periods.running_on_into(books.db, day)
    items = [
        f"{each.period.table} (period #{each.period.id}) lacks its {', '.join(missing)}"
        for each in days.counted(books.db, earlier + periods.of_days(books.db, day, day))
        if (missing := each.latest.missing())
    ]
    for table in books.tables():
        hand = books.latest_hand(table.table)
        if hand and hand.is_open and hand.antes and books.hand_records(hand.id)[0].day <= day:
            items.append(f"{hand.id} is still open")
    unresolved = (case for case in books.disputes() if not case.resolution)
    return items + [
        f"dispute {case.id} is open" for case in unresolved if case.records[0].day <= day
    ]


def _day_to_close(books: Books, asked: date | None) -> date:
    oldest, now = oldest_open_day(books), books.house.calendar.day_of(books.now)
    day = asked or oldest
    if day <= books.closed_through:
        raise Refused("day_closed", f"{day} is closed already.", f"See: reddog report daily {day}")
    if day > now:
        raise Refused("in_the_future", f"{day} has not begun.", "There is no day to close yet.")
    if day != oldest:
        cause = f"Days close in order, and the oldest one open is {oldest}."
        raise Refused("wrong_day", cause, f"Next: reddog day close {oldest}")
    if day == now and (playing := [t.table for t in books.tables() if t.type != "TableClosed"]):
        raise Refused(
            "day_not_over",
            f"{day} is not over, and these tables are open: {', '.join(playing)}.",
            "Close them, or wait for the day to end.",
        )
    return day


def _receipt(books: Books, record: Record) -> DayReceipt:
    checkpoint, warnings = try_checkpoint(books, record)
    closed = record.event.model_dump(include={"totals", "outstanding"})
    return DayReceipt(
        **entry_fields(books, record), **closed, checkpoint=checkpoint, warnings=warnings
    )
