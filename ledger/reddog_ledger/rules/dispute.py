"""A patron's claim, from the complaint to the ruling."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from reddog_ledger.errors import BadInput, Refused
from reddog_ledger.rules.streams import DISPUTES
from reddog_ledger.text import quoted
from reddog_schemas.events.dispute import DisputeOpened, DisputeResolved
from reddog_schemas.record import Record


class Dispute(NamedTuple):
    id: str
    claim: DisputeOpened
    records: Sequence[Record]
    notified: datetime | None = None
    resolution: DisputeResolved | None = None
    resolved_at: datetime | None = None


def fold_dispute(claim: DisputeOpened, records: Sequence[Record]) -> Dispute:
    dispute = Dispute(records[0].stream.removeprefix(DISPUTES), claim, records)
    for record in records:
        event = record.event
        match event.type:
            case "RegulatorNotified":
                dispute = dispute._replace(notified=event.at)
            case "DisputeResolved":
                dispute = dispute._replace(resolution=event, resolved_at=record.at)
    return dispute


def parse_dispute_id(text: str) -> str:
    match = re.fullmatch(r"(?:[Dd]-?)?([0-9]{1,15})", text.strip())
    if not match:
        raise BadInput("bad_id", f"{quoted(text)} is not a dispute id.", "Write it like D3.")
    return f"D{int(match[1])}"


def check_unresolved(dispute: Dispute) -> None:
    if dispute.resolution:
        raise Refused(
            "already_resolved",
            f"{dispute.id} has been resolved: {dispute.resolution.ruling}.",
            "Add a note, or open a new dispute.",
        )
