"""Each way of changing an evidence file fails, and names its cause."""

import json

import pytest

from reddog_ledger import Ledger
from reddog_ledger.game.rules import DECK
from reddog_ledger.proof.notes import verifier_key
from tests.documents.evidence.files import (
    change,
    checked,
    codes,
    document,
    drop,
    house_key,
    proved,
    raised_hand,
    sign_again,
    signing_key,
)
from tests.support import dollars, events_of, play, rewrite


@pytest.fixture
def hand(ledger):
    return raised_hand(ledger)


@pytest.fixture
def file(ledger, hand):
    return document(ledger, hand.hand)


def other_card(hand):
    return next(card for card in DECK if card not in hand.cards)


def overpaid(hand):
    seats = [seat.model_dump(include={"player", "ante", "raised", "net"}) for seat in hand.seats]
    return [seat | {"net": seat["net"] + 1} for seat in seats]


CHANGES = {
    "card": ("ThirdCardDrawn", lambda hand: {"card": other_card(hand)}, "hand_differs"),
    "payout": ("Settled", lambda hand: {"seats": overpaid(hand)}, "hand_differs"),
    "raise": ("Raised", lambda _: {"amount": dollars(9)}, "hand_differs"),
    "seed": ("Settled", lambda _: {"seed": "0" * 64}, "bad_commitment"),
    "hidden seed": ("Settled", lambda _: {"seed": None}, "bad_commitment"),
    "commitment": ("HandOpened", lambda _: {"commitment": "0" * 64}, "bad_commitment"),
    "cut": ("CardsDealt", lambda _: {"cut": "lucky 8"}, "hand_differs"),
}


@pytest.mark.parametrize(("type", "fields", "cause"), CHANGES.values(), ids=CHANGES)
def test_a_change_fails_even_if_the_house_signs_it(file, hand, path, type, fields, cause):
    change(file, type, **fields(hand))
    verification = checked(file)
    assert {"not_in_log", cause} <= codes(verification)
    assert type in verification.verdict
    assert (verification.cards, verification.events, verification.established) == ((), (), ())
    sign_again(file, signing_key(path))
    assert cause in codes(checked(file))
    assert codes(checked(file)) <= {cause, "hand_differs"}


def test_signing_unchanged_records_again_passes(file, path):
    sign_again(file, signing_key(path))
    assert checked(file).ok


def test_the_same_record_spelled_another_way_is_not_in_the_log(file):
    proved(file, "Raised")["line"] += " "
    assert codes(checked(file)) == {"not_in_log"}


@pytest.mark.parametrize("signed_list", [True, False])
def test_no_record_can_be_dropped(file, signed_list):
    file["contents"] = file["contents"] if signed_list else None
    assert codes(checked(file)) == (set() if signed_list else {"no_contents"})
    for index in range(len(file["records"])):
        rest = file["records"][:index] + file["records"][index + 1 :]
        assert codes(checked(file | {"records": rest})) & {
            *("missing_record", "wrong_rules", "hand_differs")
        }


def test_a_dropped_raise_is_named_even_if_the_house_signs_the_rest(file, path):
    drop(file, "Raised")
    sign_again(file, signing_key(path))
    assert codes(checked(file)) == {"missing_record", "hand_differs"}
    assert "its own numbering goes from 4 to 6" in checked(file).verdict


def test_a_dropped_tail_cannot_pass_for_a_hand_in_play(file):
    drop(file, "ThirdCardDrawn", "Settled")
    assert codes(checked(file)) == {"missing_record"}
    assert codes(checked(file | {"contents": None})) == {"missing_record", "no_contents"}


def test_a_dropped_void_fails_with_the_signed_list_or_without_it(ledger, hand):
    ledger.void(hand.hand, reason="Misdeal")
    drop(file := document(ledger, hand.hand), "HandVoided")
    assert codes(checked(file)) == {"missing_record"}
    unlisted = checked(file | {"contents": None})
    assert (codes(unlisted), "taken out" in unlisted.verdict) == ({"no_contents"}, True)


def test_the_signed_list_cannot_be_edited_or_borrowed(ledger, hand, file):
    ledger.void(hand.hand, reason="Misdeal")
    drop(later := document(ledger, hand.hand), "HandVoided")
    assert codes(checked(later | {"contents": file["contents"]})) == {"foreign_record"}
    for forged in (later["contents"].replace("\n1 ", "\n"), ""):
        assert codes(checked(later | {"contents": forged})) == {"bad_signature"}


def test_records_of_two_hands_cannot_be_mixed(ledger, hand):
    second = document(ledger, raised_hand(ledger).hand)
    first = document(ledger, hand.hand) | {"contents": None}
    assert codes(checked(first | {"hand": second["hand"]})) == {
        "foreign_record",
        "missing_record",
        "no_contents",
    }
    drop(first, "Raised")
    first["records"].append(proved(second, "Raised"))
    verification = checked(first)
    assert "not_in_log" not in codes(verification)
    assert f"{second['hand']}, and has no part in {hand.hand}" in verification.verdict


def test_a_record_cannot_be_counted_twice(file):
    file["records"].append(proved(file, "Raised"))
    assert codes(checked(file)) == {"foreign_record"}


def test_the_rules_cannot_be_swapped_for_others_that_are_also_in_the_log(ledger):
    play(ledger, "5h 7c 6d", {"ann": 25})
    ledger.change_rules("T1", max_ante=dollars(50))
    play(ledger, "5h 7c 6d", {"ann": 25})
    first, second = (document(ledger, hand) | {"contents": None} for hand in ("T1-1", "T1-2"))
    drop(first, "TableOpened")
    first["records"].append(proved(second, "RulesChanged"))
    assert codes(checked(first)) == {"wrong_rules", "foreign_record", "no_contents"}


def test_the_house_cannot_name_the_rules_of_another_table(file, path):
    change(file, "TableOpened", table="T1")
    sign_again(file, signing_key(path))
    assert codes(checked(file)) == {"wrong_rules"}


def test_a_signed_record_that_two_readers_would_read_differently_fails(file, path):
    entry = proved(file, "Raised")
    entry["line"] = entry["line"].replace('"amount":', '"\\u0061mount":0,"amount":')
    sign_again(file, signing_key(path))
    assert "has the key 'amount' twice" in checked(file).verdict


def test_another_key_fails(file):
    with Ledger.create("other.db") as other:
        verification = checked(file, public_key=other.info().public_key)
    assert codes(verification) == {"wrong_key"}


def test_a_forgery_under_another_key_fails_with_the_real_one_or_with_none(ledger, file):
    house, forger = ledger.info(), bytes(32)
    sign_again(file, forger)
    assert codes(checked(file)) == {"bad_signature"}
    change(file, "LedgerOpened", public_key=str(verifier_key(house.origin, forger)))
    sign_again(file, forger)
    assert codes(checked(file, public_key=None)) == {"no_key"}
    assert codes(checked(file, public_key=house.public_key)) == {"wrong_key"}


def test_a_changed_checkpoint_fails_its_signature(file):
    origin, size, rest = file["checkpoint"].split("\n", 2)
    assert "bad_signature" in codes(checked(file | {"checkpoint": f"{origin}\n{size}0\n{rest}"}))


def test_a_changed_consistency_proof_fails_with_or_without_the_kept_checkpoint(ledger):
    kept = ledger.checkpoint().checkpoint
    file = document(ledger, raised_hand(ledger).hand, since=kept)
    file["since"]["proof"].reverse()
    assert codes(checked(file)) == codes(checked(file, checkpoint=kept)) == {"checkpoint_mismatch"}


def test_a_hand_that_the_house_mispaid_still_gets_evidence_which_says_so(ledger, reddog, path):
    play(ledger, "5h 9c 7d", {"ann": 25})
    rewrite(path, lambda records: events_of(records, "Settled")[0]["seats"][0].update(net=0))
    for name in ("e.json", "e.html"):
        written = reddog.attempt(f"evidence T1-1 -o {name}")
        assert (written.status, "DIFFERS" in written.out) == (1, True)
        verified = reddog.attempt(f"verify {name} --public-key {house_key()} --json")
        assert verified.status == 1
        [finding] = json.loads(verified.out)["findings"]
        assert (finding["code"], finding["hand"]) == ("hand_differs", "T1-1")
    assert "FAILED" in reddog.attempt(f"verify e.json --public-key {house_key()}").out
