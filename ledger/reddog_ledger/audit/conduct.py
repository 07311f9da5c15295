"""Whether each stream, read in order, is one that the rules could have written."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from reddog_ledger.audit.chain import about
from reddog_ledger.audit.replay import rerun
from reddog_ledger.errors import Unusable
from reddog_ledger.rules import streams
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_schemas.answers.checks import Finding
from reddog_schemas.events.house import DayClosed
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules

ENDS = ("Settled", "HandCorrected", "HandVoided")


def check_hand(rules: Rules, records: Sequence[Record]) -> list[Finding]:
    findings, version = [], 0
    for record in records:
        if record.version != version + 1:
            findings.append(_gap(record))
        version = record.version
    return findings + rerun(records[0].stream.removeprefix(streams.HANDS), rules, records).findings


class Conduct:
    """The checks that reach across pages. Of the hands, it holds only those still open."""

    def __init__(self, db: Database) -> None:
        self.closes: list[tuple[Record, DayClosed]] = []
        self.public_keys: list[str] = []
        self._db = db
        self._open: dict[str, list[Record]] = {}
        self._versions: dict[str, int] = {}
        self._rules: dict[int, Rules] = {}

    def check(self, record: Record) -> Iterator[Finding]:
        """A record that is no part of a hand."""
        if record.version != self._versions.get(record.stream, 0) + 1:
            yield _gap(record)
        self._versions[record.stream] = record.version
        event = record.event
        match event.type:
            case "TableOpened" | "RulesChanged" | "TableClosed":
                self._rules[record.position] = event.rules
            case "LedgerOpened" | "SigningKeyReplaced":
                self.public_keys.append(event.public_key)
            case "DayClosed":
                self.closes.append((record, event))
            case "SlipEntered" if event.slip != record.version:
                yield about(record, "stream_gap", "breaks the series of slip numbers")
            case "Reversed":
                original = self._at(event.position)
                once = (record.stream, record.version) == (streams.reversal(event.position), 1)
                if not (once and original and original.event == event.original):
                    yield about(record, "wrong_reversal", "does not undo the entry that it names")
            case "AntePlaced" | "Raised" | "Settled" | "HandCorrected" | "HandVoided":
                yield about(record, "hand_differs", "moves a hand's money outside any hand")

    def continue_hand(self, stream: str, more: list[Record]) -> list[Finding]:
        """Part of a hand, which is replayed whole if it ends here."""
        records = (self._open.pop(stream, None) or self._before(more[0])) + more
        if records[-1].event.type in ENDS:
            return self._replay(records)
        self._open[stream] = records
        return []

    def finish(self) -> list[Finding]:
        return [found for records in self._open.values() for found in self._replay(records)]

    def _replay(self, records: Sequence[Record]) -> list[Finding]:
        opened = records[0].event
        # Rules that cannot be found have had their own finding, and the default is the best guess.
        rules = self._rules.get(opened.rules) if opened.type == "HandOpened" else None
        return check_hand(rules or Rules(), records)

    def _at(self, position: int) -> Record | None:
        with suppress(Unusable):
            return log.decode(position, log.body_at(self._db, position) or b"")
        return None

    def _before(self, record: Record) -> list[Record]:
        with suppress(Unusable):
            stream = log.stream(self._db, record.stream) if record.version > 1 else []
            return [each for each in stream if each.position < record.position]
        return []


def _gap(record: Record) -> Finding:
    return about(record, "stream_gap", "does not follow on in its stream")
