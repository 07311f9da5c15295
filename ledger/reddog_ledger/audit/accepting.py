"""Findings that the house accepts: each stays in every audit, and no longer fails it."""

from collections.abc import Iterable, Sequence

from reddog_ledger.store import accepted
from reddog_ledger.store.database import Database
from reddog_schemas.answers.checks import AcceptedFinding, Finding
from reddog_schemas.base import MAX_TEXT
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.house import FindingAccepted

_HAS_A_CURE = ("projection_differs", "missing_record")
"""A rebuild repairs a projection, and a backup brings back a record, so neither is accepted."""


def can_be_accepted(finding: Finding) -> bool:
    return (finding.position or 0) > 0 and finding.code not in _HAS_A_CURE


def acceptance(
    db: Database,
    findings: Sequence[Finding],
    position: int,
    reason: str,
    *,
    on_restore: bool = False,
) -> FindingAccepted:
    """The event that accepts what was found at one position, in that record as it reads now."""
    here = [found for found in findings if found.position == position]
    wanted, digest = list(filter(can_be_accepted, here)), accepted.digest_at(db, position)
    if here and not (wanted and digest):
        raise Refused(
            "cannot_accept",
            f"That is not a finding in a record that is there. {here[0].message}",
            "Rebuild a table that differs, and restore a backup for a record that is missing.",
        )
    if not (wanted and digest):
        cause = f"The audit finds nothing to accept at {position}."
        raise Refused("no_finding", cause, steps=[step("audit", purpose="See")])
    return FindingAccepted(
        position=position,
        digest=digest,
        findings={found.code: found.message[:MAX_TEXT] for found in reversed(wanted)},
        hand=wanted[0].hand,
        reason=reason,
        on_restore=on_restore,
    )


def set_apart(
    db: Database, findings: Iterable[Finding]
) -> tuple[list[Finding], tuple[AcceptedFinding, ...]]:
    """The findings that stand, and those that were accepted."""
    standing, taken = list(findings), list[AcceptedFinding]()
    # The latest comes first, since an acceptance counts only if no finding stands against it.
    for record, event in reversed(accepted.acceptances(db)):
        if any(found.position == record.position for found in standing):
            continue
        standing = [found for found in standing if not _covers(event, found)]
        taken[:0] = (
            AcceptedFinding(
                code=code,
                message=message,
                position=event.position,
                hand=event.hand,
                accepted_at=record.position,
                by=record.by,
                approver=record.approver,
                verified=bool(record.verified) and not event.on_restore,
                reason=event.reason,
            )
            for code, message in event.findings.items()
        )
    return standing, tuple(taken)


def _covers(event: FindingAccepted, found: Finding) -> bool:
    same = found.position == event.position and found.code in event.findings
    return same and can_be_accepted(found)
