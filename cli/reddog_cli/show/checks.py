"""Replays, audits and disputes."""

from collections.abc import Iterable, Iterator

from reddog_cli.show.hands import timeline
from reddog_cli.show.layout import filled_in, paragraph, side_by_side, table
from reddog_cli.show.receipts import warnings
from reddog_ledger import format_money as money
from reddog_schemas.answers.checks import (
    AcceptedFinding,
    Audit,
    Disputes,
    DisputeView,
    Finding,
    Replay,
)
from reddog_schemas.answers.disputes import DocumentWritten


def replay(answer: Replay) -> Iterator[str]:
    rows = [
        (str(step.position or ""), step.recorded, "=" if step.agrees else "!=", step.recomputed)
        for step in answer.steps
    ]
    yield from side_by_side(("#", "Recorded", "", "Recomputed"), rows)
    yield ""
    yield from paragraph(f"{answer.hand} {'agrees' if answer.ok else 'DIFFERS'}. {answer.verdict}")
    yield from findings(answer.findings[1:])


def audit(answer: Audit) -> Iterator[str]:
    yield from findings(answer.findings)
    yield from accepted(answer.accepted)
    found = f"{len(answer.findings):,} finding{'s' * (len(answer.findings) > 1)}"
    yield from paragraph(
        f"Audit {'passed' if answer.ok else f'FAILED with {found}'}. "
        f"Records: {answer.records:,}. Hands replayed: {answer.hands:,}. "
        f"Checkpoints: {answer.checkpoints:,}. Records past the last: {answer.past_checkpoint:,}."
    )
    if answer.since:
        yield f"It carried on from the last close, and checked the records after {answer.since:,}."
    if answer.unrevealed:
        hands = ", ".join(answer.unrevealed)
        yield from paragraph(f"Voided with the seed unrevealed, as its key was lost: {hands}.")


def accepted(found: Iterable[AcceptedFinding]) -> Iterator[str]:
    for each in found:
        yield from findings([each])
        who = each.by + (f" and {each.approver}" if each.approver else "")
        proof = "" if each.verified else ", unverified"
        yield from paragraph(
            f"ACCEPTED at #{each.accepted_at} by {who}{proof}: {each.reason}", "    "
        )


def findings(found: Iterable[Finding]) -> Iterator[str]:
    for finding in found:
        where = [f"#{finding.position}" * bool(finding.position), finding.hand, finding.code]
        yield " ".join(filter(None, where))
        yield from paragraph(finding.message, "    ")


def dispute(case: DisputeView) -> Iterator[str]:
    notice = "needed" if case.needs_notice else "not needed"
    state = f"{case.ruling} after" if case.ruling else "open for"
    facts = {
        "Dispute": f"{case.dispute}, {state} {_age(case)}",
        "Claim": f"{case.player} claims {money(case.amount)} on {case.about}",
        "First claim": case.repeats,
        "Replay": case.hand and f"{'Agrees' if case.replay_ok else 'DIFFERS'}. {case.verdict}",
        "Paid": money(case.paid) if case.paid else None,
        "Regulator": f"notified {case.notified:%Y-%m-%d %H:%M}"
        if case.notified
        else f"notice {notice}",
    }
    yield from filled_in(facts)
    yield ""
    yield from timeline(case.events)
    yield from warnings(case.warnings)
    if case.hand:
        yield f"Next: reddog evidence {case.hand} -o {case.hand}.html"
    elif not case.ruling:
        yield f"Next: reddog dispute file {case.dispute} -o {case.dispute}.html"
    if case.ruling:
        yield f"For the patron: reddog dispute letter {case.dispute} -o {case.dispute}-letter.html"


def document(written: DocumentWritten) -> Iterator[str]:
    yield f"Wrote {written.file} for {written.dispute}, issued {written.issued:%Y-%m-%d %H:%M}."
    yield from warnings(written.warnings)


def disputes(answer: Disputes) -> Iterator[str]:
    if not answer.disputes:
        yield "No disputes."
        return
    rows = [
        (
            case.dispute,
            case.about + f" (as {case.repeats})" * bool(case.repeats),
            case.player,
            money(case.amount),
            _age(case),
            case.ruling or "open",
            "given" if case.notified else "NEEDED" * case.needs_notice,
        )
        for case in answer.disputes
    ]
    yield from table(("Dispute", "About", "Player", "Claimed", "Age", "Ruling", "Notice"), rows)


def _age(case: DisputeView) -> str:
    days, hours = divmod(case.age_hours, 24)
    return f"{days} d " * bool(days) + f"{hours} h"
