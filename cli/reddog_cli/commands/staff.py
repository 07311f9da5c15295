"""The manager's commands: staff, roles and PINs."""

from typing import Annotated

import typer

from reddog_cli.command import command, group
from reddog_cli.options import Name, argument, option
from reddog_cli.prompts import new_pin
from reddog_cli.show import receipts as show
from reddog_ledger import Ledger
from reddog_schemas.answers.receipts import Receipt, StaffList

app = typer.Typer()
staff = group(app, "staff", "Add and manage staff, and their PINs.")

Id = Annotated[str, argument("ID", "The member of staff.")]
Role = Annotated[str, option("--role", "ROLE", "dealer, cashier, supervisor, auditor or manager.")]


@command(staff, "add", show.receipt, "staff add m1 --role manager")
def add(ledger: Ledger, ref: str | None, id: Id, role: Role, name: Name = "") -> Receipt:
    """Add a member of staff. The first, a manager, turns staff controls on for good."""
    ledger.require_sign_in()
    return ledger.add_staff(id, role=role, pin=new_pin(), name=name, ref=ref)


@command(staff, "list", show.staff, "staff list")
def list_staff(ledger: Ledger) -> StaffList:
    """List the staff."""
    return ledger.staff()


@command(staff, "pin", show.receipt, "staff pin d1")
def pin(
    ledger: Ledger,
    ref: str | None,
    id: Id,
    recover: Annotated[
        bool, typer.Option("--recover", help="For a manager, when no manager has a PIN.")
    ] = False,
) -> Receipt:
    """Change your own PIN or, as a manager, reset and unlock another's."""
    if recover:
        return ledger.recover_pin(id, new_pin(), ref=ref)
    ledger.require_sign_in()
    return ledger.set_pin(id, new_pin(), ref=ref)


@command(staff, "role", show.receipt, "staff role d1 --role supervisor")
def change_role(ledger: Ledger, ref: str | None, id: Id, role: Role) -> Receipt:
    """Give someone another role."""
    return ledger.change_staff(id, role=role, ref=ref)


@command(staff, "disable", show.receipt, "staff disable d1")
def disable(ledger: Ledger, ref: str | None, id: Id) -> Receipt:
    """Stop someone from signing in, at once."""
    return ledger.change_staff(id, active=False, ref=ref)


@command(staff, "enable", show.receipt, "staff enable d1")
def enable(ledger: Ledger, ref: str | None, id: Id) -> Receipt:
    """Let someone sign in again."""
    return ledger.change_staff(id, active=True, ref=ref)
