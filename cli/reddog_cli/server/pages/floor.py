"""The pit's page, and a table's display."""

from fastapi import FastAPI, Request, Response
from starlette.concurrency import run_in_threadpool

from reddog_cli.server.limits import status_of
from reddog_cli.server.pages.browser import Browser, service_of, staff_route, wait_for_a_change
from reddog_cli.server.pages.rendering import render
from reddog_ledger import Ledger, LedgerError
from reddog_ledger.parsing import parse_number
from reddog_ledger.serving import DISPLAYS, Service
from reddog_schemas.answers.approvals import Approval
from reddog_schemas.settings import SEATS


def add_pit_routes(app: FastAPI) -> None:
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


def add_display_routes(app: FastAPI) -> None:
    tables: dict[str, str] = {}
    """The table of each display that has been shown, so that its wait needs no read first."""

    def show(service: Service, token: str) -> Response:
        try:
            visit = service.at_display(token)
            table = tables[token] = visit.own_table or ""
            position = service.watch.position(table)
            shown = Ledger(visit).table_display(table)
        except LedgerError as refusal:
            tables.pop(token, None)
            return render("no_display.html", status_of(refusal), refusal=refusal)
        return render("display.html", position=position, shown=shown, seats=SEATS)

    async def route(request: Request) -> Response:
        token = request.path_params["token"]
        if table := tables.get(token):
            await wait_for_a_change(request, table)
        return await run_in_threadpool(show, service_of(request), token)

    app.add_route(DISPLAYS + "{token}", route)
