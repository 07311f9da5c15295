"""Evidence for one hand, to hand to a patron or a regulator."""

from collections.abc import Iterator
from shlex import quote
from typing import Annotated

import typer

from reddog_cli.command import UnusedBy, UnusedDb, command
from reddog_cli.options import Hand, argument, option
from reddog_cli.show.checks import findings
from reddog_cli.show.hands import timeline
from reddog_cli.show.layout import pairs, paragraph
from reddog_cli.show.receipts import warnings
from reddog_ledger import Ledger, verify
from reddog_ledger.display import rules_in_words
from reddog_ledger.parsing import read_checkpoint, read_public_key
from reddog_schemas.answers.evidence import EvidenceWritten, Verification

app = typer.Typer()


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
    since: Annotated[
        str | None, option("--since", "CHECKPOINT", "A checkpoint file that the reader holds.")
    ] = None,
) -> EvidenceWritten:
    """Write a hand's records with proofs that anyone can check without the ledger."""
    return ledger.write_evidence(hand, output, since=_checkpoint_in(since))


def _verified(checked: Verification) -> Iterator[str]:
    yield f"Trust: {checked.trust}. {checked.trust_reason}"
    if not checked.ok:
        yield from findings(checked.findings)
        yield from paragraph(f"FAILED. Do not rely on this file's account of {checked.hand}.")
        return
    outcome = "agrees with itself" if checked.trust == "none" else "verified"
    yield from paragraph(f"{checked.hand} {outcome}. {checked.verdict}")
    facts = {
        "Rules": checked.rules and rules_in_words(checked.rules),
        "Commitment": checked.commitment,
        "Seed": checked.seed,
    }
    yield from ("", *pairs((name, fact) for name, fact in facts.items() if fact))
    yield from ("", *timeline(checked.events))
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
    file: Annotated[str, argument("FILE", "Evidence, as .json or .html.")],
    public_key: Annotated[
        str | None, option("--public-key", "KEY", "The house's key, or a file that holds it.")
    ] = None,
    checkpoint: Annotated[
        str | None, option("--checkpoint", "FILE", "An earlier checkpoint that you kept.")
    ] = None,
    commitment: Annotated[
        str | None, option("--commitment", "HEX", "The one that was shown at the table.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail a file whose level of trust is none.")
    ] = False,
    db: UnusedDb = None,
    by: UnusedBy = None,
) -> Verification:
    """Check an evidence file. It needs no ledger and no secret."""
    return verify(
        file,
        public_key=public_key and read_public_key(public_key),
        checkpoint=_checkpoint_in(checkpoint),
        commitment=commitment,
        strict=strict,
    )


def _checkpoint_in(file: str | None) -> str | None:
    return None if file is None else read_checkpoint(file)
