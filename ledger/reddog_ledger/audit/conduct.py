"""Whether the records, read in order, are ones that the rules could have written."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

from reddog_ledger.audit.chain import finding
from reddog_ledger.audit.replay import rerun
from reddog_ledger.floor import streams
from reddog_ledger.floor.counts import COUNTED_LATE
from reddog_ledger.floor.staff import APPROVERS
from reddog_ledger.game.hand import table_of
from reddog_ledger.text import id_key
from reddog_schemas.answers.checks import Finding
from reddog_schemas.base import Role
from reddog_schemas.events import Event
from reddog_schemas.events.house import DayClosed
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules

_ENDS = ("Settled", "HandCorrected", "HandVoided")


class Conduct:
    """Holds only the hands still open. For a later mend, it asks for the earlier records again."""

    def __init__(self, earlier: Callable[[str, int], list[Record]]) -> None:
        self.hands = 0
        self.unrevealed: list[str] = []
        self.closes: list[tuple[Record, DayClosed]] = []
        self.public_keys: list[str] = []
        self._earlier = earlier
        self._open: dict[str, list[Record]] = {}
        self._versions: dict[str, int] = {}
        self._rules: dict[int, Rules] = {}
        self._rules_in_force: dict[str, int] = {}
        self._roles: dict[str, Role | None] = {}
        self._controls = False
        self._closed_through = date.min

    def check(self, records: Sequence[Record], at: Callable[[int], Record | None]) -> list[Finding]:
        findings = []
        for record in records:
            if record.day <= self._closed_through:
                findings.append(_about(record, "closed_day_changed", "is dated in a closed day"))
            if self._controls:
                findings += self._check_staff(record)
            if record.stream.startswith(streams.HANDS):
                findings += self._check_hand(record)
            else:
                findings += self._check_other(record, at)
        return findings

    def finish(self) -> list[Finding]:
        return [found for records in self._open.values() for found in self._replay(records)]

    def _check_hand(self, record: Record) -> list[Finding]:
        findings, event = [], record.event
        if event.type == "HandOpened":
            self.hands += 1
            table = table_of(record.stream.removeprefix(streams.HANDS))
            if event.rules != self._rules_in_force.get(table):
                findings.append(_about(record, "wrong_rules", "names rules that were not in force"))
        records = self._open.get(record.stream)
        if records is None:
            records = [] if record.version == 1 else self._earlier(record.stream, record.position)
            self._open[record.stream] = records
        if record.version != (records[-1].version + 1 if records else 1):
            findings.append(_about(record, "stream_gap", "does not follow on in its stream"))
        records.append(record)
        if event.type in _ENDS:
            if event.type == "HandVoided" and event.unrevealed:
                self.unrevealed.append(record.stream.removeprefix(streams.HANDS))
            findings += self._replay(self._open.pop(record.stream))
        return findings

    def _replay(self, records: Sequence[Record]) -> list[Finding]:
        first = records[0]
        # Rules that cannot be found have had their own finding, and the default is the best guess.
        rules = self._rules.get(first.event.rules) if first.event.type == "HandOpened" else None
        return rerun(first.stream.removeprefix(streams.HANDS), rules or Rules(), records).findings

    def _check_other(self, record: Record, at: Callable[[int], Record | None]) -> Iterator[Finding]:
        if record.version != self._versions.get(record.stream, 0) + 1:
            yield _about(record, "stream_gap", "does not follow on in its stream")
        self._versions[record.stream] = record.version
        event = record.event
        match event.type:
            case "TableOpened" | "RulesChanged" | "TableClosed":
                self._rules[record.position] = event.rules
                self._rules_in_force[event.table] = record.position
            case "LedgerOpened" | "SigningKeyReplaced":
                self.public_keys.append(event.public_key)
            case "ControlsTurnedOn":
                self._controls = True
            case "StaffAdded":
                self._roles[event.staff] = event.role
            case "StaffChanged":
                self._roles[event.staff] = event.role if event.active else None
            case "DayClosed":
                self._closed_through = event.day
                self.closes.append((record, event))
            case "SlipEntered" if event.slip != record.version:
                yield _about(record, "stream_gap", "breaks the series of slip numbers")
            case "Reversed":
                original = at(event.position)
                once = (record.stream, record.version) == (streams.reversal(event.position), 1)
                if not (once and original and original.event == event.original):
                    yield _about(record, "wrong_reversal", "does not undo the entry that it names")
            case "AntePlaced" | "Raised" | "Settled" | "HandCorrected" | "HandVoided":
                yield _about(record, "hand_differs", "moves a hand's money outside any hand")

    def _check_staff(self, record: Record) -> Iterator[Finding]:
        event = record.event
        without_pin = event.type == "SignInFailed" or (
            event.type == "PinSet" and event.how == "recovered"
        )
        if not (without_pin or (record.verified and self._roles.get(record.by))):
            yield _about(record, "not_authorised", "was not written by staff who had signed in")
        if _needs_approval(event):
            approver = record.approver or ""
            if self._roles.get(approver) not in APPROVERS or id_key(approver) == id_key(record.by):
                yield _about(record, "not_authorised", "lacks a second person's approval")


def _needs_approval(event: Event) -> bool:
    match event.type:
        case "HandVoided":
            return bool(event.before)
        case "TrayRecounted":
            return event.reason != COUNTED_LATE
        case "SlipEntered":
            return event.kind != "drop"
    return event.type in ("HandCorrected", "Reversed", "Adjusted")


def _about(record: Record, code: str, fault: str) -> Finding:
    return finding(code, f"Record {record.position} {fault}.", record.position, record.stream)
