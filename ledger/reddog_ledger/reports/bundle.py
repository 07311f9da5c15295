"""Gathering a bundle: the run of the log that holds some closed days, and what it rests on."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from reddog_ledger.audit.exhibits import is_key_record
from reddog_ledger.books.books import Books
from reddog_ledger.projections import accounts, notable, periods, tree
from reddog_ledger.proof import merkle
from reddog_ledger.proof.checkpoint import parse_checkpoint
from reddog_ledger.proof.contents import bundle_contents
from reddog_ledger.proof.note import sign, to_base64
from reddog_ledger.reports import proving
from reddog_ledger.rules import streams
from reddog_ledger.store import log
from reddog_schemas.answers.evidence import MAX_RECORDS, Bundle
from reddog_schemas.errors import BadInput, Refused, Unusable, step
from reddog_schemas.settings import revised


class Run:
    """The positions from the first record of some closed days to their last close."""

    def __init__(self, books: Books, first: date, last: date) -> None:
        if first > last:
            cause = f"There are no days from {first} to {last}."
            raise BadInput("bad_day", cause, "Check the range.")
        self._books = books
        with books.reading():
            closes = notable.closes(books.db)
            days = [day for day in closes if first <= day <= last]
            if not days or last > books.closed_through:
                raise _not_closed(last, list(closes))
            before = max((at for day, at in closes.items() if day < first), default=None)
            self.first_day, self.last_day, self.end = days[0], days[-1], closes[days[-1]]
            self.start = _first_position(books, self.first_day, before) if before else 1
        self._rests_on = {before} if before else set()
        self._opened: set[str] = set()

    def pages(self) -> Iterator[list[bytes]]:
        """Yield the run's lines, and note which earlier records they rest on."""
        for page in log.pages(self._books.db, self.end, self.start - 1):
            with self._books.reading():
                for position, stream, _, body, _ in page:
                    # The check of the finished bundle reports a record that cannot be read.
                    with suppress(Unusable):
                        self._note(position, stream, body)
            yield [body or b"" for _, _, _, body, _ in page]

    def _note(self, position: int, stream: str, body: bytes) -> None:
        if stream.startswith(streams.HANDS) and stream not in self._opened:
            self._opened.add(stream)
            records = [log.decode(position, body)]
            if records[0].version > 1:
                records = self._books.stream(stream)
            self._rests_on |= {record.position for record in records if record.position < position}
            self._rests_on.add(getattr(records[0].event, "rules", position))
        elif streams.kind(stream) == "reversal":
            self._rests_on.add(getattr(log.decode(position, body).event, "position", position))

    def proved(self, since: str | None) -> Bundle:
        """The proofs of the run. `pages` must be read first, as it notes what the run rests on."""
        books = self._books
        note, secret = proving.checkpoint_over(books, self.end)
        signed = parse_checkpoint(note)
        with books.reading():
            keys = (r.position for r in books.stream(streams.HOUSE) if is_key_record(r))
            positions = sorted(
                {position for position in self._rests_on if position < self.start}
                | {at for at in keys if at < self.start or self.end < at <= signed.size}
            )
            if len(positions) > MAX_RECORDS:
                raise too_large(self)
            hash_of = tree.hasher(books.db, books.db)
            spans = merkle.run_spans(self.start - 1, self.end, signed.size)
            bundle = Bundle(
                first_day=self.first_day,
                last_day=self.last_day,
                start=self.start,
                end=self.end,
                checkpoint=note,
                proof=tuple(to_base64(hash_of(span)) for span in spans),
                records=proving.proved_lines(books, positions, signed),
                since=None if since is None else proving.since(books, since, signed),
                cosigned=proving.cosigned(books, self.end, signed),
            )
        listed = bundle_contents(bundle, signed.root, positions)
        return revised(bundle, contents=sign(listed, signed.origin, secret) if secret else None)


def too_large(run: Run) -> Refused:
    cause = f"{run.first_day} to {run.last_day} has more records than a bundle can hold."
    export = step("export", "-o", "FILE", purpose="Or hand over the whole log")
    return Refused("file_too_large", cause, "Bundle fewer days at a time.", steps=[export])


def _not_closed(day: date, closed: list[date]) -> Refused:
    those = f"The closed days run from {closed[0]} to {closed[-1]}." if closed else "None is."
    cause = f"A bundle holds closed days, and {day} is not one."
    return Refused("day_not_closed", cause, those, steps=[step("day close")])


def _first_position(books: Books, day: date, close_before: int) -> int:
    closed = books.record(close_before).event
    if closed.type == "DayClosed" and closed.audit:
        return closed.audit.resume + 1
    # The first release did not record it. A wrong clock misleads a search by time, so the day's
    # money and counts are looked up too.
    by_time = bisect_left(
        range(1, close_before + 1),
        day,
        key=lambda position: books.house.calendar.day_of(books.record(position).at),
    )
    counts = (period.id for period in periods.of_days(books.db, day, date.max))
    by_money = accounts.first_position_from(books.db, day) or close_before + 1
    return min(by_time + 1, by_money, *counts)
