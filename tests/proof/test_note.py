from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reddog_ledger import BadInput
from reddog_ledger.proof.notes import (
    parse_checkpoint,
    parse_key,
    parse_note,
    sign,
    sign_checkpoint,
    to_base64,
    verifier_key,
)
from reddog_ledger.proof.seals import contents_text
from tests.proof.vectors import vectors
from tests.support import refused

SECRET, ROOT = bytes(range(32)), bytes(range(32, 64))
KEY = verifier_key("reddog/1", SECRET)
NOTE = sign_checkpoint("reddog/1", 42, ROOT, SECRET)
TEXT = f"reddog/1\n42\n{to_base64(ROOT)}\n"


@st.composite
def damaged(draw, text):
    start = draw(st.integers(0, len(text)))
    end = draw(st.integers(start, min(start + 3, len(text))))
    anything = st.characters(exclude_categories=()) | st.sampled_from("\n\r +=—0A\ud800")
    return text[:start] + "".join(draw(st.lists(anything, max_size=3))) + text[end:]


def test_the_public_notes_verify_under_their_own_keys_alone():
    cases = vectors("signed_note")["cases"]
    keys = [parse_key(case["vkey"]) for case in cases]
    assert [str(key) for key in keys] == [case["vkey"] for case in cases]
    for case, own in zip(cases, keys, strict=True):
        assert [key for key in keys if parse_note(case["note"]).is_signed_by(key)] == [own]
        assert not parse_note("x" + case["note"]).is_signed_by(own)


def test_a_checkpoint_is_its_origin_size_and_root_signed():
    signed = parse_checkpoint(NOTE)
    assert NOTE.startswith(TEXT + "\n— reddog/1 ")
    assert (signed.origin, signed.size, signed.root) == ("reddog/1", 42, ROOT)
    assert signed.is_signed_by_any(["damaged", str(KEY)])
    assert not signed.is_signed_by_any([str(verifier_key("reddog/1", bytes(32)))])


def test_a_witness_may_add_its_own_signature():
    cosigned = parse_note(NOTE + sign(TEXT, "witness", ROOT).rpartition("\n\n")[2])
    assert cosigned.is_signed_by(KEY)
    assert cosigned.is_signed_by(verifier_key("witness", ROOT))


def test_a_bad_signature_is_not_excused_by_a_good_one_under_the_same_key():
    bad = sign("other text\n", "reddog/1", SECRET).rpartition("\n\n")[2]
    assert not parse_note(NOTE + bad).is_signed_by(KEY)


@pytest.mark.parametrize(
    "text",
    [
        "",
        TEXT,
        NOTE[:-1],
        NOTE.replace("\n", "\r\n"),
        NOTE.replace("—", "-"),
        NOTE.replace("\n42\n", "\n042\n"),
        NOTE.replace("\n42\n", "\n-42\n"),
        NOTE.replace("\n42\n", f"\n{'9' * 5000}\n"),
        NOTE.replace(to_base64(ROOT), to_base64(ROOT[1:])),
        NOTE + NOTE.rpartition("\n\n")[2] * 100,
    ],
    ids=range(10),
)
def test_what_is_not_a_checkpoint_is_refused(text):
    with refused("bad_checkpoint"):
        parse_checkpoint(text)


def test_a_signed_list_of_contents_cannot_pass_for_a_checkpoint():
    with refused("bad_checkpoint"):
        parse_checkpoint(sign(contents_text("42", ROOT, [1]), "reddog/1", SECRET))


@given(damaged(NOTE))
def test_a_damaged_note_is_refused_or_fails_its_signature(text):
    with suppress(BadInput):
        note = parse_checkpoint(text).note
        assert not note.is_signed_by(KEY) or note.text == TEXT


@given(damaged(str(KEY)))
def test_a_damaged_key_is_refused_or_is_the_same_key(text):
    with suppress(BadInput):
        assert parse_key(text) == KEY
