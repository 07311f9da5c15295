"""Evidence for one hand, a bundle of closed days, and the checks that anyone can run on them."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import starmap
from shlex import quote
from typing import Annotated

import typer

from reddog_cli import terminal
from reddog_cli.command import UnusedBy, UnusedDb, command
from reddog_cli.options import Hand, argument, option
from reddog_cli.show.checks import findings
from reddog_cli.show.hands import timeline
from reddog_cli.show.layout import pairs, paragraph, table
from reddog_cli.show.receipts import warnings
from reddog_ledger import Ledger, format_money, verify
from reddog_ledger.display import rules_in_words
from reddog_ledger.parsing import parse_day, read_checkpoint, read_public_key
from reddog_schemas.answers.evidence import (
    BundleWritten,
    DayChecked,
    EvidenceWritten,
    Verification,
    VerifierWritten,
)

app = typer.Typer()

Since = Annotated[
    str | None, option("--since", "CHECKPOINT", "A checkpoint file that the reader holds.")
]


def _written(done: EvidenceWritten) -> Iterator[str]:
    yield f"Wrote {done.file}: {done.records} records, proved in a signed log of {done.size:,}."
    yield from paragraph(f"{done.hand} {'agrees' if done.ok else 'DIFFERS'}. {done.verdict}")
    yield from findings(done.findings[1:])
    yield from warnings(done.warnings)
    yield f"Anyone can check it: reddog verify {quote(done.file)} --strict --public-key KEY"


@command(app, "evidence", _written, "evidence T1-1 -o T1-1.html")
def evidence(
    ledger: Ledger,
    hand: Hand,
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="FILE", help="A .html page, or .json.")
    ],
    since: Since = None,
) -> EvidenceWritten:
    """Write a hand's records with proofs that anyone can check without the ledger."""
    return ledger.write_evidence(hand, output, since=_checkpoint_in(since))


def _bundled(done: BundleWritten) -> Iterator[str]:
    yield f"Wrote {done.file}: {done.records:,} records, proved in a signed log of {done.size:,}."
    days = _days(done.first_day, done.last_day)
    outcome = "agrees" if done.ok else "DIFFERS"
    yield from paragraph(f"The bundle of {days} {outcome}. {done.verdict}")
    yield from findings(done.findings[1:])
    yield from warnings(done.warnings)
    yield "It shows every player's money: give it to a regulator, never to a patron."
    yield f"They can check it: reddog verify {quote(done.file)} --strict --public-key KEY"


@command(app, "bundle", _bundled, "bundle --from 2026-03-01 --to 2026-03-07 -o week.zip")
def bundle(
    ledger: Ledger,
    first: Annotated[str, option("--from", "DAY", "The first day.")],
    last: Annotated[str, option("--to", "DAY", "The last day, which must be closed.")],
    output: Annotated[str, typer.Option("-o", "--output", metavar="FILE", help="A .zip file.")],
    since: Since = None,
) -> BundleWritten:
    """Write every record of some closed days, with proofs, for a regulator."""
    days, held = (parse_day(first), parse_day(last)), _checkpoint_in(since)
    with terminal.progress("Bundling") as progress:
        return ledger.write_bundle(*days, output, since=held, progress=progress)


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
        "Rules": checked.rules and rules_in_words(checked.rules),
        "Commitment": checked.commitment,
        "Seed": checked.seed,
    }
    yield from pairs((name, fact) for name, fact in facts.items() if fact)
    yield from ("", *timeline(checked.events))


def _verified(checked: Verification) -> Iterator[str]:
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


@command(app, "verify", _verified, "verify T1-1.html --strict --public-key house.key")
def verify_file(
    file: Annotated[str, argument("FILE", "Evidence, as .json or .html, or a bundle.")],
    public_key: Annotated[
        str | None, option("--public-key", "KEY", "The house's key, or a file that holds it.")
    ] = None,
    checkpoint: Annotated[
        str | None, option("--checkpoint", "FILE", "An earlier checkpoint that you kept.")
    ] = None,
    commitment: Annotated[
        str | None, option("--commitment", "HEX", "The one that was shown at the table.")
    ] = None,
    witnesses: Annotated[
        list[str] | None,
        option("--witness", "KEY", "A witness that must have cosigned it; a key, or its file."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail a file whose level of trust is none.")
    ] = False,
    db: UnusedDb = None,
    by: UnusedBy = None,
) -> Verification:
    """Check evidence or a bundle. It needs no ledger and no secret."""
    return verify(
        file,
        public_key=public_key and read_public_key(public_key),
        checkpoint=_checkpoint_in(checkpoint),
        commitment=commitment,
        witnesses=map(read_public_key, witnesses or ()),
        strict=strict,
    )


def _verifier_written(done: VerifierWritten) -> Iterator[str]:
    yield f"Wrote {done.file}. Open it in a browser, and drop evidence or a bundle on it."
    yield f"SHA-256 {done.sha256}"


@command(app, "verifier", _verifier_written, "verifier -o verifier.html")
def verifier(
    output: Annotated[str, typer.Option("-o", "--output", metavar="FILE", help="A .html page.")],
    db: UnusedDb = None,
    by: UnusedBy = None,
) -> VerifierWritten:
    """Write a page that checks any house's evidence and bundles in a browser, offline."""
    from reddog_ledger import write_verifier

    return write_verifier(output)


def _checkpoint_in(file: str | None) -> str | None:
    return None if file is None else read_checkpoint(file)
