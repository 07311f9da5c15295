"""One request from a member of staff's browser, and signing in and out there."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from urllib.parse import parse_qsl

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from reddog_cli.server.limits import status_of
from reddog_cli.server.pages.rendering import render
from reddog_ledger import Ledger, LedgerError, Refused, Unusable
from reddog_ledger.serving import Service, Visit

SESSION_COOKIE, DRAWER_COOKIE = "reddog_session", "reddog_drawer"
LONGEST_WAIT = 20.0
"""Seconds. A page is drawn again this often even if the log is still, since time moves too."""
SIGNED_OUT = ("staff_required", "pin_required", "staff_disabled")
Route = Callable[[Request], Awaitable[Response]]
_HOMES = ("/pit", "/cage")


class Browser:
    """One request for a staff page."""

    def __init__(self, request: Request, body: bytes) -> None:
        self.request, self._service = request, service_of(request)
        self.position = self._service.watch.position()
        """Taken before anything is read, so that the page misses no later record."""
        self.written = 0
        """The position of what this request has written, which no later failure may hide."""
        form = parse_qsl(body.decode(errors="replace"))
        self.fields = dict(request.query_params) | dict(form)

    def __getitem__(self, field: str) -> str:
        """A field of the form or of the address, which is empty if it was left out."""
        return self.fields.get(field, "")

    @cached_property
    def visit(self) -> Visit:
        address = self.request.client.host if self.request.client else ""
        return self._service.in_browser(address, self.request.cookies.get(SESSION_COOKIE))

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.visit)

    def page(self, template: str, refusal: LedgerError | None = None, **values: object) -> Response:
        """A page for whoever is signed in."""
        visit, status = self.visit, status_of(refusal) if refusal else 200
        who = {"staff": visit.by, "role": visit.role, "house": self.ledger.info()}
        return render(template, status, refusal=refusal, position=self.position, **who, **values)

    def set_cookie(self, response: Response, name: str, value: str) -> None:
        """A cookie lasts until the browser closes. Behind a proxy, only the origin tells of TLS."""
        addresses = self.request.headers.get("Origin", ""), str(self.request.url)
        secure = any(each.startswith("https:") for each in addresses)
        response.set_cookie(name, value, httponly=True, samesite="strict", secure=secure)


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def staff_route(handle: Callable[[Browser], Response], home: str) -> Route:
    """Whoever is not signed in gets the form for that, which leads on to `home`."""

    def answer(request: Request, body: bytes) -> Response:
        browser = Browser(request, body)
        try:
            if request.method == "POST":
                _check_origin(request)
            return handle(browser)
        except LedgerError as refusal:
            if browser.written:
                cause = f"That was entered as #{browser.written}, but the page cannot be shown."
                fault = Unusable(refusal.code, cause, "Do not enter it again.")
                return render("refused.html", 503, refusal=fault, home=home)
            if refusal.code not in SIGNED_OUT:
                return render("refused.html", status_of(refusal), refusal=refusal, home=home)
            lost = refusal if request.method == "POST" else None
            return render("sign_in.html", 403, refusal=lost, home=home, unsaved=lost)

    async def route(request: Request) -> Response:
        if "after" in request.query_params and await run_in_threadpool(_has_a_session, request):
            await wait_for_a_change(request)
        return await run_in_threadpool(answer, request, await request.body())

    return route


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


def add_sign_in_routes(app: FastAPI) -> None:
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
