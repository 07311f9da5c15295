from base64 import b64decode, b64encode
from datetime import UTC, datetime

import pytest

from reddog_ledger.proof.notes import (
    cosignature_by,
    parse_key,
    parse_note,
    parse_witness_key,
    sign_checkpoint,
    verifier_key,
)
from tests.service.witnesses.witness import cosign, key_line
from tests.support import refused

NOTE = sign_checkpoint("reddog/1", 7, bytes(32), bytes(32))
TEXT, NOON = parse_note(NOTE).text, 1_772_625_600
LINE = cosign("w1", TEXT, NOON)


def by_w1(lines):
    return cosignature_by(parse_witness_key(key_line("w1")), parse_note(NOTE + lines))


def test_a_cosignature_gives_its_earliest_time_among_other_signatures():
    found = by_w1(cosign("w2", TEXT, 5) + cosign("w1", TEXT, NOON + 60) + LINE)
    assert found == (datetime(2026, 3, 4, 12, tzinfo=UTC), LINE)


def test_a_change_to_any_byte_of_a_cosignature_voids_it():
    raw = b64decode(LINE.split()[2])
    changed = [raw[:at] + bytes([raw[at] ^ 1]) + raw[at + 1 :] for at in range(len(raw))]
    for each in (*changed, raw[:-1], raw[:8], raw + b"\0"):
        assert by_w1(f"— w1 {b64encode(each).decode()}\n") is None


@pytest.mark.parametrize(
    "lines",
    [
        "",
        cosign("w2", TEXT, NOON),
        cosign("w1", TEXT.replace("7", "8"), NOON),
        LINE + cosign("w1", "other\n", NOON),
        cosign("w1", TEXT, 0),
        cosign("w1", TEXT, 2**63 - 1),
    ],
    ids=["none", "another's", "of another log", "one false", "no time", "no such year"],
)
def test_these_date_nothing(lines):
    assert by_w1(lines) is None


def test_a_logs_key_and_a_witnesss_key_cannot_stand_for_each_other():
    with refused("bad_witness_key"):
        parse_witness_key(str(verifier_key("w1", bytes(32))))
    with refused("bad_public_key"):
        parse_key(key_line("w1"))
    assert str(parse_witness_key(f" {key_line('w1')}\r\n")) == key_line("w1")
