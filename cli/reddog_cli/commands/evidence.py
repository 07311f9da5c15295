"""Evidence for one hand, a bundle of closed days, and the checks that anyone can run on them."""

from typing import Annotated

import typer

from reddog_cli import terminal
from reddog_cli.command import command
from reddog_cli.options import Hand, argument, option, output_option
from reddog_cli.show import checks as show
from reddog_ledger import Ledger, verify
from reddog_ledger.parsing import parse_day, read_checkpoint, read_public_key
from reddog_schemas.answers.evidence import (
    BundleWritten,
    EvidenceWritten,
    Verification,
    VerifierWritten,
)

app = typer.Typer()

Since = Annotated[
    str | None, option("--since", "CHECKPOINT", "A checkpoint file that the reader holds.")
]


@command(app, "evidence", show.written, "evidence T1-1 -o T1-1.html")
def evidence(
    ledger: Ledger,
    hand: Hand,
    output: Annotated[str, output_option("A .html page, or .json.")],
    since: Since = None,
) -> EvidenceWritten:
    """Write a hand's records with proofs that anyone can check without the ledger."""
    return ledger.write_evidence(hand, output, since=_checkpoint_in(since))


@command(app, "bundle", show.bundled, "bundle --from 2026-03-01 --to 2026-03-07 -o week.zip")
def bundle(
    ledger: Ledger,
    first: Annotated[str, option("--from", "DAY", "The first day.")],
    last: Annotated[str, option("--to", "DAY", "The last day, which must be closed.")],
    output: Annotated[str, output_option("A .zip file.")],
    since: Since = None,
) -> BundleWritten:
    """Write every record of some closed days, with proofs, for a regulator."""
    days, held = (parse_day(first), parse_day(last)), _checkpoint_in(since)
    with terminal.progress("Bundling") as progress:
        return ledger.write_bundle(*days, output, since=held, progress=progress)


@command(app, "verify", show.verified, "verify T1-1.html --public-key house.key")
def verify_file(
    file: Annotated[str, argument("FILE", "Evidence, as .json or .html, or a bundle.")],
    public_key: Annotated[
        str | None, option("--public-key", "KEY", "The house's key, or a file that holds it.")
    ] = None,
    checkpoint: Annotated[
        str | None, option("--checkpoint", "FILE", "An earlier checkpoint that you kept.")
    ] = None,
    commitment: Annotated[
        str | None, option("--commitment", "HEX", "The commitment shown at the table.")
    ] = None,
    witnesses: Annotated[
        list[str] | None,
        option("--witness", "KEY", "A witness that must have cosigned it; a key, or its file."),
    ] = None,
) -> Verification:
    """Check evidence or a bundle. It needs no ledger and no secret."""
    return verify(
        file,
        public_key=public_key and read_public_key(public_key),
        checkpoint=_checkpoint_in(checkpoint),
        commitment=commitment,
        witnesses=map(read_public_key, witnesses or ()),
    )


@command(app, "verifier", show.verifier_written, "verifier -o verifier.html")
def verifier(
    output: Annotated[str, output_option("A .html page.")],
) -> VerifierWritten:
    """Write a page that checks any house's evidence and bundles in a browser, offline."""
    from reddog_ledger import write_verifier

    return write_verifier(output)


def _checkpoint_in(file: str | None) -> str | None:
    return None if file is None else read_checkpoint(file)
