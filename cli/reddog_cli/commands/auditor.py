"""The auditor's commands: audit, findings, rebuild and checkpoints."""

from collections.abc import Iterator
from typing import Annotated

import typer

from reddog_cli import terminal
from reddog_cli.command import command, group
from reddog_cli.options import Output, Reason, argument, option
from reddog_cli.show import checks
from reddog_cli.show.receipts import receipt
from reddog_ledger import Approver, Ledger, write_checkpoint
from reddog_ledger.parsing import parse_number, read_checkpoint
from reddog_schemas.answers.checks import Audit
from reddog_schemas.answers.receipts import PublicKey, Rebuilt, Receipt, Signed

app = typer.Typer()
finding_commands = group(app, "finding", "Accept what the audit found in a record.")


@command(app, "audit", checks.audit, "audit")
def audit(
    ledger: Ledger,
    checkpoints: Annotated[
        list[str] | None, option("--checkpoint", "FILE", "A checkpoint kept outside the house.")
    ] = None,
    since_close: Annotated[
        bool, typer.Option("--since-close", help="Check only what follows the last close.")
    ] = False,
) -> Audit:
    """Check the chain, every hand, the books and the checkpoints. It only reads."""
    with terminal.progress("Auditing") as progress:
        return ledger.audit(
            map(read_checkpoint, checkpoints or ()), since_close=since_close, progress=progress
        )


@command(finding_commands, "accept", receipt, "finding accept 412 --reason 'Reported as case 17'")
def accept_finding(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    position: Annotated[str, argument("POSITION", "The # that the audit gives.")],
    reason: Reason,
) -> Receipt:
    """Let closes and backups go on despite a fault in one record. Every audit still shows it."""
    number = parse_number(position, "position")
    with terminal.progress("Auditing") as progress:
        return ledger.accept_finding(
            number, reason=reason, approver=approver, ref=ref, progress=progress
        )


def _rebuilt(done: Rebuilt) -> Iterator[str]:
    yield f"Rebuilt from {done.records:,} records."


@command(app, "rebuild", _rebuilt, "rebuild")
def rebuild(ledger: Ledger) -> Rebuilt:
    """Work out bankrolls, lists and totals again from the log alone."""
    with terminal.progress("Rebuilding") as progress:
        return ledger.rebuild(progress=progress)


def _signed(answer: Signed) -> Iterator[str]:
    if answer.file:
        yield f"Wrote {answer.file}, a signed checkpoint of {answer.size:,} records."
        yield "Keep it outside the house."
    else:
        yield from answer.checkpoint.splitlines()


@command(app, "checkpoint", _signed, "checkpoint -o tonight.checkpoint")
def checkpoint(ledger: Ledger, output: Output = None) -> Signed:
    """Sign the log as it stands, so that any later rewriting can be shown."""
    signed = ledger.checkpoint()
    return signed if output is None else write_checkpoint(signed, output)


def _key(answer: PublicKey) -> Iterator[str]:
    yield answer.public_key


@command(app, "public-key", _key, "public-key")
def public_key(ledger: Ledger) -> PublicKey:
    """Print the key that verifies this ledger's checkpoints and evidence."""
    house = ledger.info()
    return PublicKey(public_key=house.public_key, retired_keys=house.retired_keys)
