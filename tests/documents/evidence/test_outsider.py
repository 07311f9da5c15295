"""docs/reference/formats.md is enough to write a verifier from."""

import re
from typing import get_args

import pytest

from reddog_ledger import verify
from reddog_schemas.answers.evidence import Evidence
from reddog_schemas.events import Event
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules
from tests.documents.evidence import outsider
from tests.documents.evidence.files import change, document, raised_hand, sign_again, signing_key
from tests.documents.evidence.test_tampering import CHANGES
from tests.support import ROOT, dollars, play

SPEC = (ROOT / "docs/reference/formats.md").read_text(encoding="utf-8")


def test_an_outsider_reaches_the_same_result_for_every_kind_of_hand(ledger):
    kept, key = ledger.checkpoint().checkpoint, ledger.info().public_key
    for cards in ("5h 7c 6d", "Ah 2c 7d", "5h 9c 9d", "Qs Kd", "8c 8d 8h", "4s 4h Jd"):
        play(ledger, cards, {"ann": 25, "bo": 10}, raises=["bo"] * (cards[0] in "5A"))
    ledger.correct("T1-1", ["5h", "8c"], antes={"ann": 0}, reason="Misread")
    ledger.void("T1-2", reason="Misdeal")
    for retyped in ("5h Tc", "5h 6c"):
        ledger.antes("T1", {"ann": dollars(5), "ann/2": dollars(10), "bo/dealer": dollars(1)})
        ledger.deal("T1", ["5h", "9c"])
        ledger.raise_bets("T1", {"ann": None, "ann/2": None, "bo/dealer": None})
        ledger.raise_bet("T1", "ann", 0)
        if ledger.retype("T1", retyped.split(), reason="Miskeyed").status == "dealt":
            ledger.draw("T1", "7d")
    ledger.correct("T1-7", antes={"ann/2": dollars(15)}, reason="Misread")
    ledger.change_rules("T2", decks=6, raises="up-to", pays=(7, 3), accept=["odds"])
    for _ in range(6):
        ledger.antes("T2", {"ann": dollars(20), "bo": dollars(5)})
        ledger.ante("T2", "ann", 0)
        ledger.ante("T2", "ann", dollars(10))
        if ledger.deal("T2", cut="cafe\u0301 🂡").status == "dealt":
            ledger.raise_bet("T2", "ann", dollars(3))
            ledger.draw("T2")
    ledger.void(ledger.ante("T2", "bo", dollars(5)).hand, reason="Fire drill")
    ledger.ante("T2", "bo", dollars(5))
    hands = ledger.hands().hands
    assert len(hands) == 16
    for line in hands:
        ours = verify(ledger.evidence(line.hand, since=kept), public_key=key, checkpoint=kept)
        nets = {(seat.player, seat.spot): seat.net for seat in ours.seats}
        nets = None if ours.status == "betting" else nets
        assert ours.ok
        assert outsider.verify(document(ledger, line.hand, kept), key, kept) == nets


@pytest.mark.parametrize("what", CHANGES)
def test_an_outsider_catches_a_change_even_if_the_house_signs_it(ledger, path, what):
    hand, (type, fields, _) = raised_hand(ledger), CHANGES[what]
    file = document(ledger, hand.hand)
    change(file, type, **fields(hand))
    for _ in ("as changed", "signed again"):
        with pytest.raises(AssertionError):
            outsider.verify(file, ledger.info().public_key)
        sign_again(file, signing_key(path))


def test_the_examples_in_the_specification_are_true():
    blocks = re.findall(r"```[a-z]+\n(.*?)```", SPEC, re.DOTALL)
    note, key = (block for block in blocks if block.startswith("reddog/"))
    assert Record.model_validate_json(blocks[0]).position == 24
    assert outsider.leaf(blocks[0].strip()).hex() in SPEC
    assert outsider.signed_lines(note, key.strip())[1] == "1073"
    for cut in ("", "lucky 7"):
        assert f"gives `{' '.join(outsider.shuffle(bytes(range(32)), cut, 1))}`" in SPEC


def test_the_specification_names_every_key_and_event():
    keys = [*Record.model_fields, *Rules.model_fields, *Evidence.model_fields]
    events = [event.model_fields["type"].default for event in get_args(Event)]
    assert [name for name in keys + events if f"`{name}`" not in SPEC] == []
