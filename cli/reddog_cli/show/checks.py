"""Audits, replays, disputes and evidence."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import starmap
from shlex import quote

from reddog_cli.show.hands import timeline
from reddog_cli.show.layout import filled_in, paragraph, side_by_side, table
from reddog_cli.show.receipts import debt, warnings
from reddog_ledger import format_money
from reddog_ledger import format_money as money
from reddog_ledger.display import rules_in_words
from reddog_schemas.answers.checks import (
    AcceptedFinding,
    Audit,
    Disputes,
    DisputeView,
    Finding,
    Replay,
)
from reddog_schemas.answers.disputes import DocumentWritten
from reddog_schemas.answers.evidence import (
    BundleWritten,
    DayChecked,
    EvidenceWritten,
    Verification,
    VerifierWritten,
)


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
        "Remedy": _remedy(case) if case.paid else None,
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


def _remedy(case: DisputeView) -> str:
    if not case.owed:
        return f"{money(case.paid)}, settled"
    return f"{money(case.paid)}. {debt(case.player, case.owed)}"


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


def written(done: EvidenceWritten) -> Iterator[str]:
    yield f"Wrote {done.file}: {done.records} records, proved in a signed log of {done.size:,}."
    yield from paragraph(f"{done.hand} {'agrees' if done.ok else 'DIFFERS'}. {done.verdict}")
    yield from findings(done.findings[1:])
    yield from warnings(done.warnings)
    yield f"Anyone can check it: reddog verify {quote(done.file)} --public-key KEY"


def bundled(done: BundleWritten) -> Iterator[str]:
    yield f"Wrote {done.file}: {done.records:,} records, proved in a signed log of {done.size:,}."
    days = _days(done.first_day, done.last_day)
    outcome = "agrees" if done.ok else "DIFFERS"
    yield from paragraph(f"The bundle of {days} {outcome}. {done.verdict}")
    yield from findings(done.findings[1:])
    yield from warnings(done.warnings)
    yield "It shows every player's money: give it to a regulator, never to a patron."
    yield f"They can check it: reddog verify {quote(done.file)} --public-key KEY"


def _days(first: date, last: date) -> str:
    return f"{first}" if first == last else f"{first} to {last}"


def _totals(days: Sequence[DayChecked]) -> Iterator[str]:
    def shown(name: str, total: int | None) -> str:
        if total is None:
            return "not counted"
        return f"{total:,}" if name == "hands" else format_money(total)

    heads = [name.replace("_", " ").capitalize() for name in days[0].totals]
    rows = [(str(each.day), *starmap(shown, each.totals.items())) for each in days]
    return table(("Day", *heads), rows)


def _hand(checked: Verification) -> Iterator[str]:
    facts = {
        "Rules": rules_in_words(checked.rules) if checked.rules else None,
        "Commitment": checked.commitment,
        "Seed": checked.seed,
    }
    yield from filled_in(facts)
    yield from ("", *timeline(checked.events))


def verified(checked: Verification) -> Iterator[str]:
    yield f"Trust: {checked.trust}. {checked.trust_reason}"
    if not checked.ok:
        yield from findings(checked.findings)
        subject = checked.hand or "its days"
        yield from paragraph(f"FAILED. Do not rely on this file's account of {subject}.")
        return
    days = checked.days
    subject = f"The bundle of {_days(days[0].day, days[-1].day)}" if days else checked.hand
    outcome = "agrees with itself" if checked.trust == "none" else "verified"
    yield from paragraph(f"{subject} {outcome}. {checked.verdict}")
    yield from ("", *(_totals(days) if days else _hand(checked)))
    for heading, sentences in (
        ("Established", checked.established),
        ("Not established", checked.not_established),
    ):
        yield from ("", f"{heading}:")
        for sentence in sentences:
            first, *rest = paragraph(sentence, "    ")
            yield from (f"  - {first.lstrip()}", *rest)
    yield from ("", "Signed by:", f"  {checked.public_key}")


def verifier_written(done: VerifierWritten) -> Iterator[str]:
    yield f"Wrote {done.file}. Open it in a browser, and drop evidence or a bundle on it."
    yield f"SHA-256 {done.sha256}"
