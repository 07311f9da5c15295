"""schemathesis makes requests from the OpenAPI description, and sends them as a manager.

For a longer run, set REDDOG_FUZZ_EXAMPLES to the number wanted for each route.
"""

import hmac
import json
import os
from pathlib import Path

import schemathesis
from hypothesis import Phase, given, settings
from schemathesis.specs.openapi.checks import response_schema_conformance

from reddog_cli.server.api import description
from reddog_cli.server.app import web_app
from reddog_ledger.store.keys import read_key
from tests.server.running import http
from tests.support import deal_a_spread, play, sql

EXAMPLES = int(os.environ.get("REDDOG_FUZZ_EXAMPLES", "1"))
REAL = {"table": "T1", "hand": "T3-1", "player": "ann", "dispute": "D1", "staff": "dealer"}
"""Each request is also sent with these ids, as one with made-up ids is refused at the door."""


def with_real_ids(body, number):
    if not isinstance(body, dict):
        return body
    real = REAL | {
        "ref": f"fuzz {number}",
        "approver": {"id": "supervisor", "pin": "supervisor-pin"},
    }
    return {key: real.get(key) or with_real_ids(value, number) for key, value in body.items()}


def test_each_route_is_described_with_its_body_answer_refusal_and_security(floor):
    def schema(part):
        return part["content"]["application/json"]["schema"]

    for path, item in http(floor.url, "/openapi.json")[1]["paths"].items():
        [(method, route)] = item.items()
        assert (path[:5], method, route["requestBody"]["required"]) == ("/api/", "post", True)
        assert "$ref" in schema(route["requestBody"]), path
        assert set(route["responses"]) == {"200", "default"}, path
        assert schema(route["responses"]["200"]).keys() & {"$ref", "anyOf", "type"}, path
        assert schema(route["responses"]["default"])["$ref"].endswith("/ErrorAnswer"), path
        session = {} if path == "/api/sign-in" else {"staff": []}
        assert route["security"] == [{"terminal": []} | session], path


def test_the_description_lists_no_page_and_tells_nothing_of_the_house(floor):
    described = http(floor.url, "/openapi.json")[1]
    assert described == json.loads(description(web_app(service=None)))
    for page in "/", "/pit", "/cage", "/sign-in", "/healthz":
        assert page not in described["paths"]
    assert [http(floor.url, path)[0] for path in ("/docs", "/redoc")] == [404, 404]


def test_no_request_gives_a_500_an_undescribed_answer_or_a_live_seed(floor, staffed, path):
    play(staffed, "5h 9c 7d", {"ann": 10})
    staffed.open_dispute("T1-1", "ann", 5_00, claim="Short")
    staffed.open_table("T3")
    live = deal_a_spread(staffed, "T3", "bo").hand
    [(opened,)] = sql(
        path, "SELECT body FROM events WHERE stream = ? AND version = 1", f"hand/{live}"
    )
    key = read_key(Path(staffed.info().key_files[0]))
    seed = hmac.digest(key, bytes.fromhex(json.loads(opened)["event"]["nonce"]), "sha256")
    statuses = []
    api = schemathesis.openapi.from_dict(http(floor.url, "/openapi.json")[1])

    def send(case):
        for body in case.body, with_real_ids(case.body, len(statuses)):
            case.body = body
            response = case.call(base_url=floor.url, headers=headers)
            statuses.append(response.status_code)
            assert response.status_code < 500, (case.path, body, response.text)
            case.validate_response(response, checks=[response_schema_conformance])
            assert key.hex() not in response.text
            assert seed.hex() not in response.text or staffed.hand(live).status != "dealt"

    # The reads go first, while the hand is surely live.
    operations = sorted((each.ok() for each in api.get_all_operations()), key=lambda o: o.path)
    for operation in reversed(operations):
        headers = floor.headers("office", "manager")
        briefly = settings(max_examples=EXAMPLES, phases=[Phase.generate])
        briefly(given(operation.as_strategy())(lambda case: send(case)))()
    assert statuses.count(200) > len(operations) / 2
    assert staffed.audit().ok
