"""What happens to every request for a staff page: any form is entered, and then a view is drawn."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool

from reddog_cli.server.limits import status_of
from reddog_cli.server.pages import forms
from reddog_cli.server.pages.browser import SESSION_COOKIE, Browser, View, service_of
from reddog_cli.server.pages.rendering import link, render
from reddog_ledger import LedgerError, Refused, Unusable

LONGEST_WAIT = 20.0
"""Seconds. A page is drawn again this often even if the log is still, since time moves too."""
_SIGNED_OUT = "staff_required", "pin_required", "staff_disabled"
_POLL = "Reddog-Poll"
"""This header marks what a page asks for by itself, which does not show that anyone is there."""


def staff_route(view: View) -> Callable[[Request], Awaitable[Response]]:
    async def route(request: Request) -> Response:
        if "after" in request.query_params and await run_in_threadpool(_has_a_session, request):
            await wait_for_a_change(request)
        return await run_in_threadpool(_respond, view, request, await request.body())

    return route


def _respond(view: View, request: Request, body: bytes) -> Response:
    browser = Browser(request, body)
    try:
        if request.method == "POST":
            _check_origin(request)
        if _POLL not in request.headers:
            browser.visit.note_activity()
        if "command" in browser.form:
            _enter(browser)
        response = view(browser)
    except LedgerError as refusal:
        response = _refused(browser, refusal)
    _keep_the_session(browser, response)
    return response


def _enter(browser: Browser) -> None:
    try:
        forms.enter(browser)
    except LedgerError as refusal:
        if refusal.code == "pin_required":
            raise
        browser.refusal = refusal


def _refused(browser: Browser, refusal: LedgerError) -> Response:
    if browser.answer:
        cause = "That was entered, but the page cannot be shown."
        fault = Unusable(refusal.code, cause, "Do not enter it again.")
        return render("refused.html", 503, refusal=fault)
    if refusal.code not in _SIGNED_OUT:
        return render("refused.html", status_of(refusal), refusal=refusal)
    lost, wanted = bool(browser.form), link(browser.request.url.path, **browser.query)
    return render("sign_in.html", 403, refusal=lost and refusal, wanted=wanted, unsaved=lost)


def _keep_the_session(browser: Browser, response: Response) -> None:
    """A cookie lasts until the browser closes. Behind a proxy, only the origin tells of TLS."""
    request, session = browser.request, browser.visit.session
    if session is None and SESSION_COOKIE in request.cookies:
        response.delete_cookie(SESSION_COOKIE)
    elif session and session != request.cookies.get(SESSION_COOKIE):
        addresses = request.headers.get("Origin", ""), str(request.url)
        secure = any(each.startswith("https:") for each in addresses)
        response.set_cookie(
            SESSION_COOKIE, session, httponly=True, samesite="strict", secure=secure
        )


async def wait_for_a_change(request: Request, table: str | None = None) -> None:
    """A live page asks for itself `after` the position that it shows."""
    seen, watch = request.query_params.get("after", ""), service_of(request).watch
    # A position that is not the server's own comes from another server, or an earlier ledger.
    if seen == str(watch.position(table)):
        await watch.past(int(seen), table=table, timeout=LONGEST_WAIT)


def _has_a_session(request: Request) -> bool:
    """A stranger is never kept waiting, as the wait would tell when the log grows."""
    session = request.cookies.get(SESSION_COOKIE)
    try:
        return bool(session and service_of(request).in_browser("", session).by)
    except LedgerError:
        return False


def _check_origin(request: Request) -> None:
    """A browser says where a form came from, in headers that no other site can set."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin", "")
    is_ours = origin.partition("://")[2] == request.headers.get("Host")
    if not (site == "same-origin" if site else is_ours):
        cause = "That form did not come from this server's own page. Nothing was written."
        raise Refused("not_permitted", cause, "Open the page, and enter it there.")
