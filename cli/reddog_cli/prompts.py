"""PINs come from a prompt or the environment. A flag would leave them in the shell's history."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from getpass import getpass
from typing import Any, TypeVar

import typer

from reddog_ledger import Approver, BadInput, Ledger, Refused

T = TypeVar("T")


def asking_for_pins(ledger: Ledger, function: Callable[..., T], options: dict[str, Any]) -> T:
    """Run a command. At a terminal, ask for whatever id or PIN it is refused for lacking."""
    if named := options.get("approver"):
        options["approver"] = Approver(named, os.environ.get("REDDOG_APPROVER_PIN"))
    while True:
        try:
            return function(ledger=ledger, **options)
        except Refused as refusal:
            if not _at_a_terminal():
                raise
            match refusal.code:
                case "staff_required":
                    ledger.sign_in(_ask("Your staff id"), _secret("Your PIN"))
                case "pin_required":
                    ledger.sign_in(ledger.by, _secret(f"PIN of {ledger.by}"))
                case "approval_required":
                    options["approver"] = Approver(_ask("Approver's id"))
                case "approver_pin_required":
                    options["approver"] = Approver(
                        options["approver"].id, _secret("Approver's PIN")
                    )
                case _:
                    raise


def new_pin() -> str:
    if pin := os.environ.get("REDDOG_NEW_PIN"):
        return pin
    if not _at_a_terminal():
        advice = "Run it at a terminal to be asked, or set REDDOG_NEW_PIN."
        raise BadInput("bad_pin", "This needs a new PIN.", advice)
    if (pin := _secret("The new PIN")) != _secret("The same again"):
        raise BadInput("bad_pin", "The two PINs differ.", "Try again.")
    return pin


def _at_a_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def _ask(question: str) -> str:
    """Ask for a staff id without echoing it, as people type their PIN first by mistake."""
    answer: str = typer.prompt(question, err=True, hide_input=True)
    return answer


def _secret(question: str) -> str:
    try:
        secret = getpass(f"{question}: ")
    except EOFError:
        secret = ""
    if not secret:
        raise BadInput("bad_pin", "No PIN was typed.", "Try again.")
    return secret
