"""Whatever a file holds, `verify` answers or refuses, and never crashes."""

import json
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reddog_ledger import BadInput
from tests.documents.evidence.files import (
    change,
    checked,
    codes,
    document,
    proved,
    raised_hand,
    sign_again,
    signing_key,
    verify,
)
from tests.support import dollars, refused

PAGE = '<html><pre id="reddog-evidence">{}</pre>'
NOT_EVIDENCE = {
    "empty": "",
    "prose": "Dear sir",
    "a list": "[]",
    "no records": '{"hand": "T1-1", "checkpoint": ""}',
    "a damaged checkpoint": '{"hand": "T1-1", "checkpoint": "", "records": []}',
    "deep lists": "[" * 200_000,
    "deep objects": '{"hand":' * 5_000 + "1" + "}" * 5_000,
    "wide": '{"records": [' + "[]," * 3_000_000 + "[]]}",
    "a long number": '{"hand": ' + "9" * 100_000 + "}",
    "half a character": '{"hand": "\\ud800"}',
    "another page": "<html><p>Hello",
    "two sets in a page": PAGE * 2,
    "a long reference in a page": PAGE.format(f"&#{'9' * 5_000};"),
}


@pytest.fixture
def file(ledger):
    kept = ledger.checkpoint().checkpoint
    hand = raised_hand(ledger).hand
    ledger.correct(hand, raises={"bo": dollars(5)}, reason="Missed")
    ledger.open_dispute(hand, "ann", 1, claim="Short")
    ledger.resolve_dispute("D1", "upheld", reason="Misdeal", void=True)
    return document(ledger, hand, since=kept)


@pytest.mark.parametrize("text", NOT_EVIDENCE.values(), ids=NOT_EVIDENCE)
def test_what_is_not_evidence_is_refused_in_two_lines(reddog, text):
    Path("e.json").write_text(text)
    ran = reddog.attempt("verify e.json")
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 2)
    assert ran.err.startswith("e.json is not an evidence file")


def test_a_file_over_20_mb_or_none_at_all_is_refused(reddog):
    with Path("e.json").open("wb") as stream:
        stream.truncate(20_000_001)
    assert reddog.refusal("verify e.json") == (2, "file_too_large")
    assert reddog.refusal("verify none.json") == reddog.refusal("verify .") == (2, "cannot_read")


def test_a_key_given_twice_is_refused_whichever_a_reader_would_take(file):
    text = json.dumps(file)
    for key, twice in (('"hand":', '"hand": "T1-9", "hand":'), ('"line":', '"line": "", "line":')):
        Path("e.json").write_text(text.replace(key, twice, 1))
        with refused("bad_evidence", "twice"):
            verify("e.json")


def test_nothing_unchecked_can_ride_in_the_file(file):
    with refused("bad_evidence", "verdict"):
        checked(file | {"verdict": "The house owes ann 5,000"})


def test_a_newer_format_asks_for_an_upgrade(file):
    with refused("newer_format"):
        checked(file | {"format": "reddog-evidence/2"})


@pytest.mark.parametrize("line", ["", "[" * 100_000, '{"position": 1e999}'], ids=range(3))
def test_a_line_that_is_no_record_is_a_finding(file, line):
    file["records"].append({"line": line, "proof": []})
    assert codes(checked(file)) == {"unreadable_record"}


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../x", "America", "a\0/b", "__init__.py/x"])
def test_a_time_zone_that_the_reader_lacks_gives_way_to_utc(file, path, zone):
    change(file, "LedgerOpened", timezone=zone)
    sign_again(file, signing_key(path))
    assert checked(file | {"since": None}).events[0].at.tzname() == "UTC"


def test_a_time_that_no_clock_gives_is_a_finding(file, path):
    entry = proved(file, "Raised")
    entry["line"] = json.dumps(json.loads(entry["line"]) | {"at": "0001-01-01T00:00:00Z"})
    sign_again(file, signing_key(path))
    assert "dated in the year 1." in checked(file).verdict


def test_a_file_that_was_laid_out_and_saved_again_still_verifies(file):
    text = json.dumps(file, indent=4, sort_keys=True, ensure_ascii=False)
    Path("e.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert verify("e.json").ok


@pytest.mark.parametrize("saved", ["utf-16", "utf-16-le", "cp1252"])
def test_a_file_in_another_encoding_must_be_saved_as_utf_8(file, saved):
    Path("e.json").write_text(json.dumps(file, ensure_ascii=False), saved)
    with refused("bad_encoding", "Line 1 of e.json is not UTF-8.*Save it as UTF-8"):
        verify("e.json")


def places(value):
    """Every (container, key) in a JSON value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


ANY_VALUE = st.sampled_from(
    [None, True, -1, 0, 1, 2**53 - 1, 1.5, "", "As", "bo", "T2", "0" * 64, [], {}, ["As", "As"]]
)


@settings(max_examples=150)
@given(data=st.data())
def test_a_damaged_file_never_tells_another_story(file, data):
    raw = json.dumps(file).encode()
    at = data.draw(st.integers(0, len(raw) - 1))
    Path("e.json").write_bytes(raw[:at] + data.draw(st.binary(max_size=2)) + raw[at + 1 :])
    with suppress(BadInput):
        verification = verify("e.json")
        assert not verification.ok or verification == checked(file)


@settings(max_examples=150)
@given(data=st.data())
def test_a_wrong_value_anywhere_never_tells_another_story(file, data):
    damaged = deepcopy(file)
    container, key = data.draw(st.sampled_from(list(places(damaged))))
    container[key] = data.draw(ANY_VALUE)
    with suppress(BadInput):
        verification = checked(damaged)
        assert not verification.ok or verification.events == checked(file).events


@settings(max_examples=300)
@given(data=st.data())
def test_any_nonsense_that_the_house_signs_gets_an_answer(file, path, data):
    forged, records = deepcopy(file), [json.loads(entry["line"]) for entry in file["records"]]
    events = [record["event"] for record in records]
    for _ in range(data.draw(st.integers(1, 3))):
        record = data.draw(st.sampled_from(records))
        if data.draw(st.booleans()):
            record["event"] = deepcopy(data.draw(st.sampled_from(events)))
        else:
            container, key = data.draw(st.sampled_from(list(places(record["event"]))))
            container[key] = deepcopy(data.draw(ANY_VALUE))
    for entry, record in zip(forged["records"], records, strict=True):
        entry["line"] = json.dumps(record)
    sign_again(forged, signing_key(path))
    verification = checked(forged | {"since": None})
    assert verification.ok != bool(verification.findings)
    assert not verification.ok or verification.cards == checked(file).cards
