"""Signing in and out in a browser, and one's own PIN."""

from fastapi import Response
from fastapi.responses import RedirectResponse

from reddog_cli.server.limits import status_of
from reddog_cli.server.pages.browser import Browser, View
from reddog_cli.server.pages.rendering import render
from reddog_ledger import LedgerError

_HOMES = {"cashier": "/cage", "supervisor": "/pit", "auditor": "/office", "manager": "/office"}


def _go_home(browser: Browser, wanted: str = "") -> Response:
    """To the page that was asked for, if it is one of theirs."""
    section = "/".join(wanted.partition("?")[0].split("/")[:2])
    is_theirs = section in browser.places() and wanted.isprintable()
    return RedirectResponse(wanted if is_theirs else _HOMES.get(browser.role, "/me"), 303)


def _sign_in(browser: Browser) -> Response:
    staff, pin, wanted = (browser.form.get(name, "") for name in ("staff", "pin", "wanted"))
    if browser.request.method == "POST":
        try:
            browser.visit.sign_in(staff, pin)
        except LedgerError as refusal:
            # The id is not sent back, as it may be a PIN that was typed in the wrong place.
            values = {"refusal": refusal, "wanted": wanted, "unsaved": False}
            return render("sign_in.html", status_of(refusal), **values)
    return _go_home(browser, wanted)


def _sign_out(browser: Browser) -> Response:
    if browser.request.method == "POST":
        browser.visit.sign_out()
    return RedirectResponse("/", 303)


VIEWS: dict[str, View] = {
    "/": _go_home,
    "/sign-in": _sign_in,
    "/sign-out": _sign_out,
    "/me": lambda browser: browser.page("me.html"),
}
