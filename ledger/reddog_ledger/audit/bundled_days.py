"""The days of a bundle: that it holds all of them, and that their totals follow from it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date
from itertools import islice, pairwise

from reddog_ledger.audit.comparison import check_totals
from reddog_ledger.books.days import day_totals
from reddog_ledger.projections import accounts, engine
from reddog_ledger.store import log
from reddog_ledger.store.engines import scratch_database
from reddog_schemas.answers.checks import Finding
from reddog_schemas.answers.evidence import Bundle, DayChecked
from reddog_schemas.events.house import DayClosed
from reddog_schemas.record import Record

Close = tuple[Record, DayClosed]


def check_span(bundle: Bundle, closes: Sequence[Record]) -> Iterator[Finding]:
    """The close before the days says where their records can begin."""
    before, own = _sort_closes(bundle, closes)
    versions = [before[0].version if before else 0, *(record.version for record, _ in own)]
    first = 1
    if before:
        # A close by the first release does not say, which leaves the signed list of contents.
        first = before[1].audit.resume + 1 if before[1].audit else bundle.start
    if not own or (own[0][1].day, own[-1][1].day) != (bundle.first_day, bundle.last_day):
        message = "The closes here are not those of the days that the bundle names."
    elif own[-1][0].position != bundle.end:
        message = f"The records do not end with the close of {bundle.last_day}."
    elif any(later != earlier + 1 for earlier, later in pairwise(versions)):
        message = "The close of one of these days, or of the day before them, is missing."
    elif bundle.start > first:
        message = f"These days' records begin at {first}, and the bundle begins at {bundle.start}."
    else:
        return
    yield Finding(code="missing_record", message=message)


def total_days(
    bundle: Bundle, records: Iterator[Record], closes: Sequence[Record]
) -> tuple[list[DayChecked], list[Finding]]:
    """Project the records afresh, with the code that gave the totals at each close."""
    before, own = _sort_closes(bundle, closes)
    since, opening = (before[1].day, before[1].totals) if before else (date.min, {})
    days, findings = [], list[Finding]()
    with closing(scratch_database()) as rebuilt, rebuilt.writing():
        engine.reset(rebuilt)
        try:
            while page := list(islice(records, log.PAGE)):
                engine.project(rebuilt, page)
        except engine.CANNOT_PROJECT as error:
            message = f"The records cannot be added up ({error})."
            return [], [Finding(code="unreadable_record", message=message)]
        held = accounts.held_at_close(rebuilt, [since, *(closed.day for _, closed in own)])
        for record, closed in own:
            at_close = Counter(bankroll=opening.get("bankrolls") or 0)
            at_close["stakes"] = opening.get("in_play") or 0
            at_close.update(held[closed.day])
            at_close.subtract(held[since])
            totals = day_totals(rebuilt, closed.day, at_close)
            findings += check_totals(record, closed, totals)
            days.append(DayChecked(day=closed.day, totals=totals))
    return days, findings


def _sort_closes(bundle: Bundle, records: Sequence[Record]) -> tuple[Close | None, list[Close]]:
    """The last close before the bundle's days, and their own."""
    closes = [(record, record.event) for record in records if record.event.type == "DayClosed"]
    before = [close for close in closes if close[1].day < bundle.first_day]
    own = [close for close in closes if close[1].day >= bundle.first_day]
    return before[-1] if before else None, own
