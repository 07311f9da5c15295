"""The heading that every report shares: its days, status, currency and notes."""

from datetime import date
from typing import Any

from reddog_ledger.books.books import Books


def heading(books: Books, title: str, first: date, last: date, *notes: str) -> dict[str, Any]:
    house = books.house
    return {
        "title": title,
        "day": first,
        "last_day": last,
        "status": "closed" if last <= books.closed_through else "provisional",
        "currency": house.currency,
        "notes": (*notes, *_unverified(books, first, last), *["This is a demo."] * house.demo),
    }


def _unverified(books: Books, first: date, last: date) -> list[str]:
    since = books.house.controls_since or date.max
    if since < first:
        return []
    until = "" if since > last else f" until {since}"
    return [f"Staff controls off{until}: who acted is recorded, but unverified."]
