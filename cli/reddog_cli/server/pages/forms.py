"""Entering a form, which names a command and holds its fields as they were typed."""

from contextlib import suppress
from typing import Any

from reddog_cli.server.pages.browser import Browser
from reddog_ledger import BadInput, Ledger, Refused, Unusable
from reddog_ledger.catalogue import COMMANDS_BY_TYPE
from reddog_ledger.parsing import from_form
from reddog_schemas.answers.approvals import Approval
from reddog_schemas.commands import Command
from reddog_schemas.commands.approval import GrantApproval
from reddog_schemas.commands.terminal import AddTerminal


def enter(browser: Browser) -> None:
    """Each form carries a ref, so that it posts once however often it is sent."""
    ledger, form = browser.ledger, browser.form
    if (shape := COMMANDS_BY_TYPE.get(form["command"])) is None:
        raise BadInput("bad_request", "There is no such form.", "Load the page again.")
    options: Any = {"ref": form.get("ref", ""), "accept": form.get("accept", "").split()}
    if shape is AddTerminal:
        tie: Any = {"table": form.get("table", "").strip() or None, "display": "display" in form}
        browser.answer = ledger.add_terminal(form.get("terminal", ""), **tie, **options)
    elif shape is GrantApproval and "pin" in form:
        browser.answer = _grant_with_a_pin(browser, from_form(ledger, shape, form), options)
    else:
        browser.answer = _execute_or_ask(ledger, from_form(ledger, shape, form), options)
    if isinstance(browser.answer, Approval):
        browser.query["request"] = str(browser.answer.approval)


def _execute_or_ask(ledger: Ledger, command: Command[Any], options: Any) -> object:
    try:
        return ledger.execute(command, **options)
    except Refused as refusal:
        if refusal.code not in ("approval_required", "already_asked"):
            raise
        return ledger.ask_approval(command, **options)


def _grant_with_a_pin(browser: Browser, grant: Command[Any], options: Any) -> object:
    """Either the screen's own person is back, or an approver has come over to it."""
    approver, pin = browser.form.get("approver"), browser.form["pin"]
    if approver is None:
        browser.visit.sign_in(browser.staff, pin)
        return browser.ledger.execute(grant, **options)
    browser.ledger.require_sign_in()
    theirs = browser.new_visit()
    theirs.sign_in(approver, pin)
    try:
        return Ledger(theirs).execute(grant, **options)
    finally:
        # Nobody else has its token, so a sign-in that cannot be ended is of no use to anyone.
        with suppress(Unusable):
            theirs.sign_out()
