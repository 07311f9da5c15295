"""How the house stands with each witness, and what the daily report says of them."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

from reddog_ledger.projections.books import Books
from reddog_ledger.projections.checkpoints import cosignature_at
from reddog_ledger.state import streams
from reddog_ledger.store import witnessed
from reddog_ledger.store.witnessed import Outage
from reddog_ledger.subjects.house import witnesses
from reddog_ledger.values.calendar import ONE_DAY
from reddog_schemas.answers.witnesses import Witnesses, WitnessRow

_MOST_OUTAGES = 10
_IS = {"away": "is away", "refusing": "refuses", "unsent": "is sent nothing"}
_WAS = {"away": "was away", "refusing": "refused", "unsent": "was sent nothing"}


def witness_list(books: Books) -> Witnesses:
    rows = tuple(_row(books, url, key) for url, key in witnesses(books).items())
    return Witnesses(records=books.position, witnesses=rows)


def _row(books: Books, url: str, key: str) -> WitnessRow:
    size, outage = witnessed.last_cosigned(books.db, key), witnessed.outage_of(books.db, url)
    last = cosignature_at(books.db, key, size)
    return WitnessRow(
        url=url,
        key=key,
        name=key.partition("+")[0],
        state=outage.trouble if outage else "cosigning" if last else "untried",
        size=size if last else None,
        cosigned=books.house.calendar.local(last.at) if last else None,
        since=_local(books, outage.began) if outage else None,
        warning=_in_words(books, outage) if outage else None,
    )


def notes_for(books: Books, first: date, last: date, close: int | None) -> Iterator[str]:
    """The outages that touch these days, and whether each witness has cosigned their close."""
    calendar = books.house.calendar
    if not any(record.event.type == "WitnessAdded" for record in books.stream(streams.HOUSE)):
        return
    start, end = (int(calendar.start_of(day).timestamp()) for day in (first, last + ONE_DAY))
    outages = witnessed.outages(books.db, start, end) if first <= books.today else []
    yield from (_in_words(books, outage) for outage in outages[-_MOST_OUTAGES:])
    if len(outages) > _MOST_OUTAGES:
        yield f"Witnesses had {len(outages) - _MOST_OUTAGES:,} earlier outages in this time."
    if close:
        for url, key in witnesses(books, close).items():
            yield _of_the_close(books, url, key, close)


def _of_the_close(books: Books, url: str, key: str, close: int) -> str:
    if cosigned := cosignature_at(
        books.db, key, witnessed.first_cosigned(books.db, key, close) or 0
    ):
        at = books.house.calendar.local(cosigned.at)
        return f"The witness {url} cosigned the close at {at:%Y-%m-%d %H:%M}."
    outage = witnessed.outage_of(books.db, url)
    why = f": it {_IS[outage.trouble]}" if outage else ""
    return f"The witness {url} has not cosigned the close{why}."


def _in_words(books: Books, outage: Outage) -> str:
    began = f"{_local(books, outage.began):%Y-%m-%d %H:%M}"
    if not outage.ended:
        return f"The witness {outage.url} {_IS[outage.trouble]}, since {began}. {outage.detail}"
    span = f"from {began} to {_local(books, outage.ended):%Y-%m-%d %H:%M}"
    # The advice that follows the cause is of no use once the outage is over.
    cause = outage.detail.partition(". ")[0].rstrip(".")
    return f"The witness {outage.url} {_WAS[outage.trouble]} {span}. {cause}."


def _local(books: Books, seconds: int) -> datetime:
    return books.house.calendar.local(datetime.fromtimestamp(seconds, UTC))
