"""The pages over plain HTTP: who may have them, and what a form may do."""

from contextlib import closing
from datetime import timedelta
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from reddog_cli.server.pages import VIEWS
from reddog_ledger.catalogue import COMMANDS_BY_TYPE
from reddog_ledger.parsing import form_fields
from reddog_schemas.commands.drawer import CloseDrawer
from reddog_schemas.commands.table import EnterSlip
from tests.support import balances, dollars

OURS = {"Sec-Fetch-Site": "same-origin"}
_NEED_NOTHING = "audit", "house", "checkpoint", "key", "verifier"
BUY_IN = {"command": "buy-in", "player": "ann", "amount": "25", "ref": "slip-1"}


def answering(way, number):
    return {"command": f"approval {way}", "approval": number, "ref": f"{way} {number}"}


def fetch(floor, path, staff=None, form=None, headers=OURS):
    if staff:
        session = floor.service.in_browser("test").sign_in(staff, f"{staff}-pin").session
        headers = headers | {"Cookie": f"reddog_session={session}"}
    body = form if form is None or isinstance(form, bytes) else urlencode(form)
    with closing(HTTPConnection(urlsplit(floor.url).netloc, timeout=10)) as connection:
        connection.request("GET" if form is None else "POST", path, body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def test_a_page_is_read_by_role(floor):
    staff = [None, "dealer", "cashier", "supervisor", "auditor", "manager"]
    for path, readers in (
        ("/pit", staff[3:]),
        ("/cage?player=ann", staff[2:]),
        ("/office", staff[3:]),
    ):
        pages = {each: fetch(floor, path, each) for each in staff}
        assert [each for each, page in pages.items() if page.status == 200] == readers
        assert [each for each, page in pages.items() if "USD" in page.text] == readers
    homes = [fetch(floor, "/", each).headers["Location"] for each in staff[1:]]
    assert homes == ["/me", "/cage", "/pit", "/office", "/office"]
    assert {
        fetch(floor, home, each).status for each, home in zip(staff[1:], homes, strict=True)
    } == {200}
    for path in VIEWS.keys() - {"/sign-out"}:
        assert fetch(floor, path).status in (400, 403), path
    assert fetch(floor, "/cage", "auditor", BUY_IN).status == 403


def test_a_form_from_another_site_writes_nothing(floor, staffed):
    before = staffed.info().records
    for headers in (
        {},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": floor.url},
    ):
        assert fetch(floor, "/cage", "cashier", BUY_IN, headers).status == 403
        form = {"staff": "cashier", "pin": "cashier-pin"}
        assert "Set-Cookie" not in fetch(floor, "/sign-in", None, form, headers).headers
    assert fetch(floor, f"/cage?{urlencode(BUY_IN)}", "cashier").status == 200
    assert staffed.info().records == before
    assert fetch(floor, "/cage", "cashier", BUY_IN, {"Origin": floor.url}).status == 200


def test_a_sign_in_leads_only_to_our_pages_and_tells_a_stranger_nothing(floor):
    form = {"staff": "cashier", "pin": "cashier-pin", "wanted": "//elsewhere.example"}
    done = fetch(floor, "/sign-in", None, form, OURS | {"Origin": "https://floor.example"})
    assert done.headers["Location"] == "/cage"
    assert {"HttpOnly", "SameSite=strict", "Secure"} < {*done.headers["Set-Cookie"].split("; ")}
    wrong, unknown = (
        fetch(floor, "/sign-in", None, {"staff": id, "pin": "0000"}) for id in ("cashier", "nobody")
    )
    assert (wrong.status, wrong.text) == (403, unknown.text)
    waiting = f"/pit?after={floor.service.watch.position()}"
    assert fetch(floor, waiting, headers={"Cookie": "reddog_session=1.2.3.4"}).status == 403


def test_a_form_that_is_sent_twice_posts_once(floor, staffed):
    fill = {
        "command": "table slip",
        "kind": "fill",
        "table": "T1",
        "count": "100x5",
        "ref": "slip-2",
    }
    for form in BUY_IN, BUY_IN, fill, fill:
        assert fetch(floor, "/cage", "cashier", form).status == 200
    assert balances(staffed)["ann"] == 1_025
    [request] = staffed.approvals().approvals
    granting = answering("grant", request.approval)
    for _ in range(2):
        assert "was approved" in fetch(floor, "/pit", "supervisor", granting).text
    assert fetch(floor, "/pit", "manager", granting | {"ref": "late"}).status == 409
    assert staffed.floor().tables[0].tray == dollars(5_500)


def test_an_approved_form_that_is_sent_again_does_not_cash_out_what_was_bought_since(
    floor, staffed, supervisor
):
    staffed.buy_in("ann", dollars(30_000), tender="wire", approver=supervisor)
    everything = {"command": "cash-out", "player": "ann", "amount": "all", "tender": "wire"}
    fetch(floor, "/cage", "cashier", everything | {"ref": "slip-3"})
    [request] = staffed.approvals().approvals
    fetch(floor, "/pit", "supervisor", answering("grant", request.approval))
    staffed.buy_in("ann", dollars(200))
    assert "31,000.00" in fetch(floor, "/cage", "cashier", everything | {"ref": "slip-3"}).text
    assert (balances(staffed)["ann"], staffed.approvals().approvals) == (200, ())


def test_a_stale_page_cannot_post_through_anothers_drawer(floor, staffed, supervisor):
    staffed.open_drawer("W1", cash=0, chips=dollars(1_000), approver=supervisor)
    assert "Drawer W1 is manager" in fetch(floor, "/cage", "cashier", BUY_IN).text
    assert balances(staffed)["ann"] == 1_000


def test_only_a_person_keeps_a_screen_from_going_idle(clock, floor, staffed):
    session = floor.service.in_browser("test").sign_in("supervisor", "supervisor-pin").session
    theirs = OURS | {"Cookie": f"reddog_session={session}"}

    def approves_after(*looks):
        for headers in looks:
            clock.tick(timedelta(minutes=3))
            fetch(floor, "/pit", headers=theirs | headers)
        fill = staffed.ask_approval(EnterSlip(table="T1", kind="fill", count=dollars(len(looks))))
        page = fetch(floor, "/pit", form=answering("grant", fill.approval), headers=theirs)
        return "was approved" in page.text

    assert approves_after({}, {})
    assert not approves_after({"Reddog-Poll": "yes"}, {"Reddog-Poll": "yes"}, {})
    new_pin = {"command": "staff pin", "staff": "supervisor", "pin": "4321", "ref": "mine now"}
    assert fetch(floor, "/me", form=new_pin, headers=theirs).status == 403


def test_both_pages_show_a_drawers_shortage(floor, staffed, supervisor):
    staffed.open_drawer("W1", cash=dollars(1_000), chips=dollars(1_000), approver=supervisor)
    close = CloseDrawer(drawer="W1", cash=dollars(400), chips=dollars(1_000))
    number = floor.at("office", "cashier").ask_approval(close).approval
    for staff, path, form in [
        ("supervisor", "/pit", None),
        ("supervisor", "/pit", answering("grant", number)),
        ("cashier", f"/cage?request={number}", None),
    ]:
        assert "Cash: 600.00 short" in fetch(floor, path, staff, form).text


def test_nobody_approves_their_own_request(floor, staffed):
    request = staffed.ask_approval(EnterSlip(table="T1", kind="fill", count=dollars(100)))
    assert fetch(floor, "/pit", "manager", answering("grant", request.approval)).status != 200
    assert (
        "was declined"
        in fetch(floor, "/pit", "supervisor", answering("decline", request.approval)).text
    )
    assert staffed.floor().tables[0].tray == dollars(5_000)


@pytest.mark.parametrize("junk", ["", "\x00\u202e", "9" * 5_000], ids=["empty", "control", "long"])
def test_bad_input_gets_a_page_that_says_so_and_writes_nothing(floor, staffed, junk):
    before = staffed.info().records
    pages = []
    for name, shape in COMMANDS_BY_TYPE.items():
        form = dict.fromkeys(form_fields(shape), junk) | {"ref": "r", "command": name}
        pages.append(fetch(floor, "/me", "manager", form))
    pages.append(fetch(floor, "/me", "manager", BUY_IN | {"command": junk + "?"}))
    pages.append(fetch(floor, "/cage", "supervisor", BUY_IN | {"tender": junk + "?"}))
    pages.append(fetch(floor, "/cage", "supervisor", BUY_IN | {"ref": junk}))
    pages.append(fetch(floor, "/pit", "supervisor", b"command=\xff%ff&&="))
    asked = "table hand dispute report format day around period player"
    for path in VIEWS.keys() - {"/office/" + name for name in _NEED_NOTHING}:
        if path.count("/") > 1 or path == "/office":
            query = urlencode(dict.fromkeys(asked.split(), junk[:1_000] + "?"))
            pages.append(fetch(floor, f"{path}?{query}", "manager"))
    for name in "player", "receipt", "request":
        pages.append(fetch(floor, f"/cage?{urlencode({name: junk + '?'})}", "supervisor"))
    assert [page.status for page in pages if page.status not in (400, 403, 409)] == []
    assert all('id="refusal"' in page.text and "\u202e" not in page.text for page in pages)
    assert staffed.info().records == before


def test_only_a_displays_own_token_opens_a_display(floor):
    page = fetch(floor, f"/display/{floor.tokens['display']}")
    assert page.status == 200
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    for token in floor.tokens["pit-1"], "guess":
        assert fetch(floor, f"/display/{token}", "manager").status == 401
