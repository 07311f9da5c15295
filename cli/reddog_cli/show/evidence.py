"""Evidence and bundles: what was written, and what a check of one found."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import starmap
from shlex import quote

from reddog_cli.show.checks import findings
from reddog_cli.show.hands import timeline
from reddog_cli.show.layout import filled_in, paragraph, table
from reddog_cli.show.receipts import warnings
from reddog_ledger import format_money
from reddog_ledger.display import rules_in_words
from reddog_schemas.answers.evidence import (
    BundleWritten,
    DayChecked,
    EvidenceWritten,
    Verification,
    VerifierWritten,
)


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
