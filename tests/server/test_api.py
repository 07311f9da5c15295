"""The API as a program in another language uses it: plain HTTP and JSON."""

import json

import pytest

from tests.server.running import http
from tests.support import balances

BUY_IN, SIGN_IN = "/api/commands/buy-in", "/api/sign-in"
AS_JSON = {"Content-Type": "application/json"}
PIN = "86420975"
MALFORMED = [
    b'{"pin": "86420975"',
    b'{"pin": "86420975\xff"}',
    b'["86420975"]',
    b'{"pin": "86420975", "unheard of": 1}',
    b"pin=86420975",
    b"[" * 50_000,
]


def test_a_doubt_lists_what_to_accept_and_goes_through_once_with_that(floor, staffed):
    sale = {"command": {"player": "ann", "amount": 6_000_00, "table": "T1"}, "ref": "slip 1"}
    headers, head = floor.headers("pit-1", "dealer") | AS_JSON, staffed.info().head
    for body in sale, sale | {"accept": ["large"]}:
        status, answer = http(floor.url, BUY_IN, body, headers)
        error = answer["error"]
        assert (status, error["code"], error["accept"]) == (409, "doubt_not_accepted", ["exceeds"])
    assert http(floor.url, BUY_IN, sale | {"accept": ["all"]}, headers)[0] == 400
    assert staffed.info().head == head

    sale["accept"] = error["accept"]
    first, again = (http(floor.url, BUY_IN, sale, headers) for _ in range(2))
    assert (first[0], again, balances(staffed)["ann"]) == (200, first, 7_000)
    kinds = [each.kind for each in staffed.exceptions_report().exceptions]
    assert kinds.count("doubt accepted") == 1


@pytest.mark.parametrize("path", [SIGN_IN, BUY_IN, "/api/reads/tables"])
def test_a_stranger_gets_one_answer_whatever_the_body(floor, path):
    status, answer = http(floor.url, path, {})
    assert (status, answer["error"]["code"]) == (401, "bad_token")
    for headers in {}, AS_JSON, AS_JSON | {"Authorization": "Bearer guess"}:
        for body in b"", *MALFORMED:
            assert http(floor.url, path, body, headers) == (status, answer), body[:40]


def test_a_terminal_is_told_that_its_body_is_malformed_and_not_what_it_held(floor):
    for body in MALFORMED:
        status, answer = http(floor.url, SIGN_IN, body, floor.headers("office") | AS_JSON)
        assert (status, answer["error"]["code"]) == (400, "bad_request")
        assert "not understood" in answer["error"]["cause"]
        assert PIN not in json.dumps(answer)


@pytest.mark.parametrize(
    "pin",
    [int(PIN), [PIN], {PIN: PIN}, PIN * 200, f"{PIN}\ud800"],
    ids=["number", "list", "object", "long", "half a character"],
)
def test_no_error_echoes_a_pin(floor, caplog, pin):
    headers = floor.headers("office", "manager") | AS_JSON
    hire = {"type": "staff add", "staff": "cy", "role": "dealer", "pin": pin}
    fill = {"table": "T1", "kind": "fill", "count": 5_00}
    for path, body in [
        (SIGN_IN, {"staff": "dealer", "pin": pin}),
        (SIGN_IN, {"pin": PIN}),
        (SIGN_IN, {"staff": "dealer", "pin": PIN}),
        ("/api/commands/staff-add", {"command": hire, "ref": "r"}),
        ("/api/commands/staff-add", {"command": hire | {"pin": PIN}}),
        ("/api/reads/rehearse", {"command": hire | {"role": "croupier"}}),
        (
            "/api/commands/table-slip",
            {"command": fill, "ref": "r", "approver": {"id": "supervisor", "pin": pin}},
        ),
    ]:
        status, answer = http(floor.url, path, body, headers)
        assert status in (400, 403), (path, answer)
        assert PIN not in json.dumps(answer) + caplog.text, path
