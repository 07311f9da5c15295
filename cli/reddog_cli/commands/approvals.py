"""A supervisor's answer to what was asked for at another screen."""

from typing import Annotated

import typer

from reddog_cli.command import command, group
from reddog_cli.options import argument
from reddog_cli.show import receipts as show
from reddog_ledger import Ledger
from reddog_ledger.parsing import parse_number
from reddog_schemas.answers.approvals import Approval, Approvals

app = typer.Typer()
approvals = group(app, "approval", "Answer a request that was made at another screen.")

Number = Annotated[str, argument("NUMBER", "The request's number.")]


@command(approvals, "list", show.approvals, "approval list")
def list_waiting(ledger: Ledger) -> Approvals:
    """List the requests that are waiting, with what each would move."""
    return ledger.approvals()


@command(approvals, "grant", show.approval, "approval grant 412")
def grant(ledger: Ledger, ref: str | None, number: Number) -> Approval:
    """Approve a request. Its command runs now, once, in the name of whoever asked."""
    return ledger.grant_approval(parse_number(number, "request"), ref=ref)


@command(approvals, "decline", show.approval, "approval decline 412")
def decline(ledger: Ledger, ref: str | None, number: Number) -> Approval:
    """Turn a request down, or take back your own."""
    return ledger.decline_approval(parse_number(number, "request"), ref=ref)
