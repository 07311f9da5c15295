"""A record as people read it: in words, and in the house's time."""

from datetime import tzinfo
from typing import Any

from reddog_ledger.rules.meaning import describe
from reddog_schemas.record import Record


def in_words(record: Record, zone: tzinfo) -> dict[str, Any]:
    """The fields of an `Entry`, which every receipt begins with."""
    return {
        "position": record.position,
        "at": record.happened.astimezone(zone),
        "day": record.day,
        "type": record.event.type,
        "summary": describe(record.event),
        "by": record.by,
        "approver": record.approver,
        "verified": bool(record.verified),
        "prior_day": record.prior_day,
        "imported": bool(record.paper),
        "entered": record.at.astimezone(zone),
        "terminal": record.terminal,
        "paper_number": record.paper.number if record.paper else None,
    }
