"""The heading that every report shares: its house, days, status, currency and notes."""

from datetime import date
from functools import cache
from importlib.metadata import version
from typing import Any

from reddog_ledger.books.books import Books
from reddog_ledger.projections import notable


def heading(books: Books, title: str, first: date, last: date, *notes: str) -> dict[str, Any]:
    house = books.house
    # A closed day keeps the name and licence that the house had then, if it had set them.
    then = house.profile_at(notable.closes(books.db).get(last))
    return {
        "title": title,
        "day": first,
        "last_day": last,
        "status": "closed" if last <= books.closed_through else "provisional",
        "currency": house.currency,
        "house": then.name or house.profile.name,
        "licence": then.licence or house.profile.licence,
        "timezone": house.calendar.zone.key,
        "version": _version(),
        "notes": (*notes, *_unverified(books, first, last), *["This is a demo."] * house.demo),
    }


@cache
def _version() -> str:
    return version("reddog-ledger")


def _unverified(books: Books, first: date, last: date) -> list[str]:
    since = books.house.controls_since or date.max
    if since < first:
        return []
    until = "" if since > last else f" until {since}"
    return [f"Staff controls off{until}: who acted is recorded, but unverified."]
