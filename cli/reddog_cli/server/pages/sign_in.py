"""Signing in and out from a browser."""

from fastapi import FastAPI, Response
from fastapi.responses import RedirectResponse

from reddog_cli.server.errors import status_of
from reddog_cli.server.pages.browser import DRAWER_COOKIE, SESSION_COOKIE, Browser, staff_route
from reddog_cli.server.pages.rendering import render
from reddog_ledger import LedgerError

_HOMES = ("/pit", "/cage")


def add_routes(app: FastAPI) -> None:
    app.add_route("/", staff_route(_go_home, "/"))
    app.add_route("/sign-in", staff_route(_sign_in, "/"), ["GET", "POST"])
    app.add_route("/sign-out", staff_route(_sign_out, "/"), ["POST"])


def _go_home(browser: Browser) -> Response:
    return RedirectResponse("/cage" if browser.visit.role == "cashier" else "/pit", 303)


def _sign_in(browser: Browser) -> Response:
    if browser.request.method != "POST":
        return _go_home(browser)
    try:
        signed_in = browser.visit.sign_in(browser["staff"], browser["pin"])
    except LedgerError as refusal:
        # The id is not sent back, as it may be a PIN that was typed in the wrong place.
        values = {"refusal": refusal, "home": _home(browser), "unsaved": False}
        return render("sign_in.html", status_of(refusal), **values)
    response = RedirectResponse(_home(browser), 303)
    browser.set_cookie(response, SESSION_COOKIE, signed_in.session)
    return response


def _sign_out(browser: Browser) -> Response:
    browser.visit.sign_out()
    response = RedirectResponse(_home(browser), 303)
    for cookie in SESSION_COOKIE, DRAWER_COOKIE:
        response.delete_cookie(cookie)
    return response


def _home(browser: Browser) -> str:
    return browser["home"] if browser["home"] in _HOMES else "/"
