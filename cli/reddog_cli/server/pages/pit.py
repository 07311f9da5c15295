"""The pit: every table, the alerts, and the requests that wait for a supervisor."""

from fastapi import FastAPI, Response

from reddog_cli.server.pages.browser import Browser, staff_route
from reddog_ledger import LedgerError
from reddog_ledger.parsing import parse_number
from reddog_schemas.answers.approvals import Approval


def add_routes(app: FastAPI) -> None:
    app.add_route("/pit", staff_route(_show, "/pit"))
    app.add_route("/pit", staff_route(_answer, "/pit"), ["POST"])


def _show(
    browser: Browser, answered: Approval | None = None, refusal: LedgerError | None = None
) -> Response:
    floor, waiting = browser.ledger.floor(), browser.ledger.approvals().approvals
    return browser.page("pit.html", refusal, floor=floor, waiting=waiting, answered=answered)


def _answer(browser: Browser) -> Response:
    """The ref makes a second press of the same button give the first answer."""
    ledger, is_granted = browser.ledger, bool(browser["grant"])
    try:
        number = parse_number(browser["grant"] or browser["decline"], "request")
        answer = ledger.grant_approval if is_granted else ledger.decline_approval
        answered = answer(number, ref=f"pit:{ledger.by}:{number}:{is_granted:d}")
    except LedgerError as refusal:
        return _show(browser, refusal=refusal)
    browser.written = answered.position or answered.approval
    return _show(browser, answered)
