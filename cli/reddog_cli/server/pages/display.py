"""A table's display, for its players."""

from fastapi import FastAPI, Request, Response
from starlette.concurrency import run_in_threadpool

from reddog_cli.server.limits import status_of
from reddog_cli.server.pages.browser import service_of
from reddog_cli.server.pages.rendering import render
from reddog_cli.server.pages.routing import wait_for_a_change
from reddog_ledger import Ledger, LedgerError
from reddog_ledger.serving import DISPLAYS, Service
from reddog_schemas.settings import SEATS


def add_route(app: FastAPI) -> None:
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
        response = await run_in_threadpool(show, service_of(request), token)
        # The path is the display's secret, and a proxy logs where each request came from.
        response.headers["Referrer-Policy"] = "no-referrer"
        return response

    app.add_route(DISPLAYS + "{token}", route)
