"""The cashier's window."""

import secrets
from dataclasses import dataclass, field
from typing import Any, get_args
from urllib.parse import quote, unquote, urlencode

from fastapi import FastAPI, Response

from reddog_cli.server.pages.browser import DRAWER_COOKIE, Browser, staff_route
from reddog_ledger import BadInput, Ledger, LedgerError, Refused, Unusable
from reddog_ledger.parsing import (
    from_form,
    id_key,
    parse_number,
)
from reddog_schemas.answers.approvals import Approval
from reddog_schemas.answers.cage import PlayerDetails, PrintedReceipt
from reddog_schemas.answers.receipts import Bankroll, Receipt
from reddog_schemas.base import Tender
from reddog_schemas.commands import Command
from reddog_schemas.commands.cage import BuyIn, CashOut
from reddog_schemas.commands.drawer import CloseDrawer, OpenDrawer
from reddog_schemas.commands.people import AddPlayer, IdentifyPlayer
from reddog_schemas.commands.table import EnterSlip

MOST_MATCHES = 12
_PRINTED = ("BoughtIn", "CashedOut")
_FORMS: dict[str, type[Command[Any]]] = {
    "buy-in": BuyIn,
    "cash-out": CashOut,
    "add": AddPlayer,
    "identify": IdentifyPlayer,
    "slip": EnterSlip,
    "open": OpenDrawer,
    "close": CloseDrawer,
}
_HINTS = {
    "doubt_not_accepted": "Nothing was entered. If it is wrong, correct it below.",
    "drawer_required": "Open a drawer, or choose the one that you are at.",
    "identity_required": "Identify them first.",
}
"""What to do on this page, where the ledger's own advice is for a shell."""


@dataclass
class Window:
    """What the page shows besides its forms."""

    done: Receipt | None = None
    refusal: LedgerError | None = None
    matches: tuple[Bankroll, ...] | None = None
    player: PlayerDetails | None = None
    receipt: PrintedReceipt | None = None
    request: Approval | None = None
    address: dict[str, str] = field(default_factory=dict)
    """The fields of the address that shows all this again."""


def add_routes(app: FastAPI) -> None:
    app.add_route("/cage", staff_route(_show, "/cage"))
    app.add_route("/cage", staff_route(_enter, "/cage"), ["POST"])


def _show(browser: Browser) -> Response:
    wanted = {name: browser[name] for name in ("find", "player", "receipt", "request")}
    return _page(browser, Window(address=wanted))


def _enter(browser: Browser) -> Response:
    window = Window(address={"player": browser["player"]})
    if browser["form"] == "use":
        return _page(browser, window, browser["drawer"])
    try:
        answer = _execute_or_ask(browser)
    except LedgerError as refusal:
        window.refusal = refusal
        if browser["form"] == "add":
            window.address = {}
        return _page(browser, window)
    browser.written = answer.approval if isinstance(answer, Approval) else answer.position
    if isinstance(answer, Approval):
        window.address["request"] = str(answer.approval)
    else:
        window.done = answer
        window.address["receipt"] = str(answer.position) if answer.type in _PRINTED else ""
    return _page(browser, window, browser["drawer"] if browser["form"] == "open" else None)


def _execute_or_ask(browser: Browser) -> Receipt | Approval:
    """Each form carries a ref, so that it posts once however often it is sent."""
    ledger, ref = browser.ledger, browser["ref"]
    accept = browser["accept"].split()
    command = command_of(browser)
    try:
        answer = ledger.execute(command, ref=ref, accept=accept)
    except Refused as refusal:
        if refusal.code not in ("approval_required", "already_asked"):
            raise
        return ledger.ask_approval(command, ref=ref, accept=accept)
    assert isinstance(answer, Receipt)
    return answer


def _page(browser: Browser, window: Window, chosen_drawer: str | None = None) -> Response:
    ledger = browser.ledger
    drawers = [each for each in ledger.drawers().drawers if each.open]
    kept = unquote(browser.request.cookies.get(DRAWER_COOKIE, ""))
    own = id_key((kept if chosen_drawer is None else chosen_drawer).strip())
    try:
        _look_up(ledger, window)
    except LedgerError as refusal:
        window.refusal = window.refusal or refusal
    # After a fault nobody knows whether the entry was written, so it keeps its ref.
    is_retried = isinstance(window.refusal, Unusable) and not window.done
    response = browser.page(
        "cage.html",
        window.refusal,
        window=window,
        address="/cage?" + urlencode({name: text for name, text in window.address.items() if text}),
        hint=window.refusal and _HINTS.get(window.refusal.code),
        typed=browser if window.refusal else None,
        ref=(is_retried and browser["ref"]) or f"cage:{secrets.token_hex(12)}",
        drawers=drawers,
        drawer=next((each for each in drawers if id_key(each.drawer) == own), None),
        tables=[each.table for each in ledger.tables().tables if each.open],
        tenders=get_args(Tender),
        most_matches=MOST_MATCHES,
    )
    if chosen_drawer is not None:
        browser.set_cookie(response, DRAWER_COOKIE, quote(chosen_drawer))
    return response


def _look_up(ledger: Ledger, window: Window) -> None:
    wanted = window.address
    if find := wanted.get("find", "").strip():
        window.matches = ledger.players(find=find).players
        if len(window.matches) == 1:
            wanted["find"], wanted["player"] = "", window.matches[0].player
            window.matches = None
    if player := wanted.get("player"):
        window.player = ledger.player(player)
    if number := wanted.get("request"):
        window.request = request = ledger.approval(parse_number(number, "request"))
        if request.position and request.command in ("buy-in", "cash-out"):
            window.receipt = ledger.receipt(request.position)
    if number := wanted.get("receipt"):
        window.receipt = ledger.receipt(parse_number(number, "receipt"))


def command_of(form: Browser) -> Command[Any]:
    if form["form"] not in _FORMS:
        raise BadInput("bad_request", "The cage has no such form.", "Load the page again.")
    shape = _FORMS[form["form"]]
    known = {"kind": form["kind"]} if shape is EnterSlip else {}
    return from_form(form.ledger, shape, form.fields, **known)
