"""The records of an evidence file, sorted by the part that each plays."""

import json
from collections.abc import Container, Iterator, Sequence
from datetime import UTC, tzinfo
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from reddog_ledger.audit.page import finding
from reddog_ledger.game.hand import ENDINGS, table_of
from reddog_ledger.state import streams
from reddog_schemas.answers.checks import Finding
from reddog_schemas.events.house import LedgerOpened
from reddog_schemas.events.table import TableState
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules

CASE_EVENTS = ("DisputeOpened", "RegulatorNotified", "DisputeResolved", "DisputeReopened")
"""What a case file proves of a dispute. Its notes are working papers, and stay out."""


class Exhibits(NamedTuple):
    id: str
    keys: list[Record]
    """The ledger's opening, and each replacement of its signing key."""
    table: Record | None
    """The record that the hand names for its rules."""
    hand: list[Record]
    cases: list[Record]
    """The disputes on the hand and their payments, what it paid wrongly, and accepted faults."""
    strays: list[Record]

    @property
    def opened(self) -> LedgerOpened | None:
        return opening_of(self.keys)

    @property
    def zone(self) -> tzinfo:
        """The house's time zone, if the reader's machine knows it."""
        try:
            return ZoneInfo(self.opened.timezone) if self.opened else UTC
        except (LookupError, ValueError, OSError, ImportError, TypeError):
            return UTC

    @property
    def rules(self) -> Rules | None:
        event = self.table and self.table.event
        if isinstance(event, TableState) and event.table == table_of(self.id):
            return event.rules
        return None

    @property
    def end(self) -> Record | None:
        """Where the hand first ended. Any record of it after this one corrects or voids it."""
        return next((r for r in self.hand if r.event.type in ENDINGS), None)

    def ended_by(self, position: int) -> bool:
        return self.end is not None and self.end.position <= position


def is_key_record(record: Record) -> bool:
    names_a_key = record.event.type in ("LedgerOpened", "SigningKeyReplaced")
    return names_a_key and record.stream == streams.HOUSE


def opening_of(keys: Sequence[Record]) -> LedgerOpened | None:
    return keys[0].event if keys and keys[0].event.type == "LedgerOpened" else None


def public_keys_in(keys: Sequence[Record]) -> list[str]:
    return [record.event.public_key for record in keys if hasattr(record.event, "public_key")]


def is_mispayment(record: Record, hand: str) -> bool:
    """Whether it says that what the hand's players were handed differs from its result.

    Evidence holds no other irregularity, as that would tell of a player's funds or exclusion.
    """
    event = record.event
    if event.type == "Owed" or event.type == "Mispaid":
        return event.hand == hand
    return event.type == "Irregularity" and (event.kind, event.hand) == ("mispaid", hand)


def is_accepted_finding(record: Record, hand: str, positions: Container[int]) -> bool:
    """Whether it accepts a fault in this hand, or in another record of its evidence."""
    event = record.event
    return event.type == "FindingAccepted" and (event.hand == hand or event.position in positions)


def sort_exhibits(id: str, records: Sequence[Record]) -> Exhibits:
    in_order = sorted(records, key=lambda record: record.position)
    hand = [record for record in in_order if record.stream == streams.hand(id)]
    rules = hand[0].event.rules if hand and hand[0].event.type == "HandOpened" else None
    disputes = {r.stream for r in records if r.event.type == "DisputeOpened" and r.event.hand == id}
    remedies = {
        r.event.remedy
        for r in records
        if r.event.type == "DisputeResolved" and r.stream in disputes
    }
    here = {record.position for record in records}

    def is_a_fault(record: Record) -> bool:
        return is_mispayment(record, id) or is_accepted_finding(record, id, here)

    keys, table, cases, strays = [], None, [], []
    for record in in_order:
        if record.stream == streams.hand(id):
            continue
        if record.position == rules:
            table = record
        elif is_key_record(record):
            keys.append(record)
        elif record.stream in disputes or record.position in remedies or is_a_fault(record):
            cases.append(record)
        else:
            strays.append(record)
    return Exhibits(id, keys, table, hand, cases, strays)


def check_exhibits(exhibits: Exhibits) -> Iterator[Finding]:
    """Nothing that belongs is missing, as far as the records themselves can show, or added."""
    id, stream = exhibits.id, streams.hand(exhibits.id)
    if not exhibits.opened:
        yield finding("missing_record", "The ledger's opening record is missing.", 1, "")
    for record in exhibits.strays:
        message = f"Record {record.position} is of {record.stream}, and has no part in {id}."
        yield finding("foreign_record", message, record.position, record.stream)
    if not exhibits.hand:
        yield Finding(code="missing_record", message=f"No record of {id} is here.", hand=id)
        return
    version = 0
    for record in exhibits.hand:
        if record.version != version + 1:
            message = f"A record of {id} is missing: its own numbering goes from {version} to "
            message += f"{record.version} at record {record.position}."
            yield finding("missing_record", message, record.position, stream)
        version = record.version
    first = exhibits.hand[0]
    if first.event.type != "HandOpened":
        message = f"{id} does not begin with its opening record."
        yield finding("missing_record", message, first.position, stream)
    elif not (exhibits.rules and first.event.rules < first.position):
        named = f"{id} names record {first.event.rules} for its rules"
        fault = "does not set rules for its table" if exhibits.table else "is missing"
        yield finding("wrong_rules", f"{named}, and that {fault}.", first.event.rules, stream)


def repeated_key(text: str) -> str | None:
    """Readers of JSON disagree on which of two such keys counts. The text must be valid JSON."""
    repeated: list[str] = []

    def look(pairs: list[tuple[str, object]]) -> None:
        keys = sorted(key for key, _ in pairs)
        repeated.extend(a for a, b in pairwise(keys) if a == b)

    json.loads(text, object_pairs_hook=look)
    return repeated[0] if repeated else None
