"""The back office: the controller's morning, the auditor's hands and disputes, and the house."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from queue import SimpleQueue

from fastapi import Response
from fastapi.responses import RedirectResponse

from reddog_cli.server.pages.browser import Browser, View
from reddog_cli.server.pages.cage import search
from reddog_cli.server.pages.rendering import link, stream
from reddog_ledger import Ledger, LedgerError
from reddog_ledger.display import report_text
from reddog_ledger.parsing import from_form, parse_day
from reddog_schemas.answers.checks import Audit
from reddog_schemas.reads import ExplainVariance, ListHands, ShowOutstanding

_MOST_EXPLAINED, _MOST_HANDS = 3, 40


def _morning(browser: Browser) -> Response:
    ledger, house = browser.ledger, browser.house
    to_close = ledger.read(ShowOutstanding())
    last_night = to_close.day if to_close.is_over else house.closed_through or to_close.day
    day = parse_day(browser["day"]) if browser["day"] else last_night
    if getattr(browser.answer, "type", None) == "DayClosed":
        day = browser.answer.day
    report, variances = ledger.daily_report(day), to_close.variances[::-1]
    of_tables = [each for each in variances if each.of in ("table", "tray")][:_MOST_EXPLAINED]
    return browser.page(
        "office.html",
        report=report,
        text=report_text(report),
        to_close=to_close,
        variances=variances,
        explained={v.period: ledger.explain_variance(v.place, period=v.period) for v in of_tables},
        disputes=ledger.disputes(only_open=True).disputes,
        due=ledger.cash_report().due,
        last_month=f"{house.today.replace(day=1) - timedelta(days=1):%Y-%m}",
        has_tables=bool(ledger.tables().tables),
    )


def _variance(browser: Browser) -> Response:
    found = browser.ledger.read(from_form(browser.ledger, ExplainVariance, browser.query))
    return browser.page("variance.html", found=found)


def _hands(browser: Browser) -> Response:
    ledger, found, listed = browser.ledger, search(browser), None
    if getattr(browser.answer, "dispute", None):
        return _to_the_dispute(browser)
    disputes = ledger.disputes(only_open=not browser["every_dispute"]).disputes
    try:
        listed = None if found else ledger.read(_hands_wanted(browser))
    except LedgerError as refusal:
        browser.refusal = browser.refusal or refusal
    tables = [each.table for each in ledger.tables().tables]
    return browser.page("hands.html", found=found, listed=listed, disputes=disputes, tables=tables)


def _hands_wanted(browser: Browser) -> ListHands:
    wanted = from_form(browser.ledger, ListHands, browser.query, limit=_MOST_HANDS)
    if not browser["around"]:
        return wanted
    around = browser.ledger.parse_time(browser["around"], wanted.day)
    return wanted.model_copy(update={"day": None, "around": around})


def _hand(browser: Browser) -> Response:
    if getattr(browser.answer, "dispute", None):
        return _to_the_dispute(browser)
    hand = browser.ledger.hand(browser["hand"])
    return browser.page("hand.html", hand=hand, replay=browser.ledger.replay(hand.hand))


def _to_the_dispute(browser: Browser) -> Response:
    return RedirectResponse(link("/office/dispute", dispute=browser.answer.dispute), 303)


def _dispute(browser: Browser) -> Response:
    case = browser.ledger.dispute(browser["dispute"])
    return browser.page(
        "dispute.html", case=case, hand=case.hand and browser.ledger.hand(case.hand)
    )


def _audit(browser: Browser) -> Response:
    if browser.request.method != "POST":
        return browser.page("audit.html", steps=None)
    # A browser sends the lines of a pasted checkpoint with its own line ends.
    pasted = "".join(
        f"{line}\n" for line in browser.form.get("checkpoint", "").strip().splitlines()
    )
    steps = _audit_steps(browser.ledger, [pasted] if pasted else [])
    return stream("audit.html", **browser.layout(), steps=steps)


def _audit_steps(ledger: Ledger, kept: list[str]) -> Iterator[int | Audit | LedgerError]:
    """The percentage done as it grows, and then the outcome."""
    done = SimpleQueue[int | None]()
    with ThreadPoolExecutor(1) as thread:
        audit = thread.submit(ledger.audit, kept, progress=lambda n, of: done.put(100 * n // of))
        audit.add_done_callback(lambda _: done.put(None))
        yield from iter(done.get, None)
    try:
        yield audit.result()
    except LedgerError as refusal:
        yield refusal


def _house(browser: Browser) -> Response:
    staff, terminals = browser.ledger.staff().staff, browser.ledger.terminals().terminals
    return browser.page("house.html", staff=staff, terminals=terminals)


VIEWS: dict[str, View] = {
    "/office": _morning,
    "/office/variance": _variance,
    "/office/hands": _hands,
    "/office/hand": _hand,
    "/office/dispute": _dispute,
    "/office/audit": _audit,
    "/office/house": _house,
}
