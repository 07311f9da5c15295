"""What is in force at a point in the log, and whether the next record was allowed under it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from reddog_ledger.audit.chain import about
from reddog_ledger.game.hand import table_of
from reddog_ledger.rules import streams
from reddog_ledger.rules.counts import COUNTED_LATE
from reddog_ledger.rules.staff import APPROVERS
from reddog_ledger.text import id_key
from reddog_schemas.answers.checks import Finding
from reddog_schemas.base import Role
from reddog_schemas.events import Event
from reddog_schemas.events.hand import HandOpened
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules


@dataclass
class Standing:
    closed_through: date = date.min
    controls: bool = False
    roles: dict[str, Role | None] = field(default_factory=dict)
    rules: dict[str, tuple[int, Rules]] = field(default_factory=dict)
    """Each table's, with the position of the record that set them."""

    def copy(self) -> Self:
        return replace(self, roles=dict(self.roles), rules=dict(self.rules))

    def follow(self, record: Record) -> None:
        """No record of a hand changes it, so those can be passed over unread."""
        event = record.event
        match event.type:
            case "TableOpened" | "RulesChanged" | "TableClosed":
                self.rules[event.table] = record.position, event.rules
            case "ControlsTurnedOn":
                self.controls = True
            case "StaffAdded":
                self.roles[event.staff] = event.role
            case "StaffChanged":
                self.roles[event.staff] = event.role if event.active else None
            case "DayClosed":
                self.closed_through = event.day

    def rules_of(self, stream: str, opened: HandOpened) -> Rules | None:
        """None unless those that the hand names are in force at its table."""
        position, rules = self.rules.get(table_of(stream.removeprefix(streams.HANDS)), (0, None))
        return rules if position == opened.rules else None

    def check(self, record: Record) -> list[Finding]:
        findings = list(self._check_staff(record)) if self.controls else []
        if record.day <= self.closed_through:
            findings.append(about(record, "closed_day_changed", "is dated in a closed day"))
        return findings

    def _check_staff(self, record: Record) -> Iterator[Finding]:
        event = record.event
        without_pin = event.type == "SignInFailed" or (
            event.type == "PinSet" and event.how == "recovered"
        )
        if not (without_pin or (record.verified and self.roles.get(record.by))):
            yield about(record, "not_authorised", "was not written by staff who had signed in")
        if _needs_approval(event):
            approver = record.approver or ""
            if self.roles.get(approver) not in APPROVERS or id_key(approver) == id_key(record.by):
                yield about(record, "not_authorised", "lacks a second person's approval")


def _needs_approval(event: Event) -> bool:
    match event.type:
        case "HandVoided":
            return bool(event.before)
        case "TrayRecounted":
            return event.reason != COUNTED_LATE
        case "SlipEntered":
            return event.kind != "drop"
    return event.type in ("HandCorrected", "Reversed", "Adjusted")
