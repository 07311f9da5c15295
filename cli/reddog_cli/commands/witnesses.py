"""The commands for the outsiders who cosign the house's checkpoints."""

from typing import Annotated

import typer

from reddog_cli.command import command, group
from reddog_cli.options import argument, option
from reddog_cli.show import receipts
from reddog_cli.show import receipts as show
from reddog_ledger import Ledger
from reddog_schemas.answers.receipts import Receipt
from reddog_schemas.answers.witnesses import CheckpointSent, Witnesses

app = typer.Typer()
witness = group(app, "witness", "Have outsiders cosign the log, so that it cannot be rewritten.")

Url = Annotated[str, argument("URL", "The witness's address, like https://witness.example.")]


@command(witness, "add", show.witness_added, "witness add https://witness.example --key KEY")
def add(
    ledger: Ledger,
    ref: str | None,
    url: Url,
    key: Annotated[str, option("--key", "KEY", "Its cosignature key, from its operator.")],
) -> Receipt:
    """Add a witness. Its operator needs the ledger's public key."""
    return ledger.add_witness(url, key=key, ref=ref)


@command(witness, "list", show.witnesses, "witness list")
def list_witnesses(ledger: Ledger) -> Witnesses:
    """List the witnesses, with what each last cosigned. It asks none of them."""
    return ledger.witnesses()


@command(witness, "remove", receipts.receipt, "witness remove https://witness.example")
def remove(ledger: Ledger, ref: str | None, url: Url) -> Receipt:
    """Send a witness no more checkpoints. Its cosignatures are kept."""
    return ledger.remove_witness(url, ref=ref)


@command(witness, "send", show.witnesses, "witness send")
def send(ledger: Ledger) -> CheckpointSent:
    """Sign a checkpoint, and ask each witness to cosign it. It exits with 1 if one does not."""
    return ledger.send_checkpoint()
