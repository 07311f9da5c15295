"""What honest evidence holds, and what `verify` says of it."""

from pathlib import Path

import pytest

from reddog_ledger import Correction
from tests.documents.evidence.files import (
    checked,
    codes,
    document,
    hand_in_play,
    house_key,
    raised_hand,
    story,
    types,
    verify,
)
from tests.support import dollars, play, refused


def left_open(verification):
    return " ".join(verification.not_established)


def test_evidence_verifies_with_the_ledger_and_its_keys_gone(ledger, reddog, tmp_path, monkeypatch):
    hand, key = raised_hand(ledger), ledger.info().public_key
    (elsewhere := tmp_path / "regulator").mkdir()
    reddog(f"evidence {hand.hand.lower()} -o regulator/e.json")
    monkeypatch.chdir(elsewhere)
    monkeypatch.setenv("REDDOG_DB", "none.db")
    answer = reddog.json(f"verify e.json --public-key {key}")
    assert (answer["ok"], answer["findings"], answer["hand"]) == (True, [], hand.hand)
    assert answer["cards"] == list(hand.cards)
    assert [seat["net"] for seat in answer["seats"]] == [seat.net for seat in hand.seats]
    assert [file.name for file in elsewhere.iterdir()] == ["e.json"]


@pytest.mark.parametrize("cards", ["5h 9c 7d", "5h 9c 9d", "Qs Kd", "8c 8d 8h", "4s 4h Jd"])
def test_every_kind_of_physical_hand_verifies_and_says_that_no_seed_backs_it(ledger, cards):
    verification = verify(ledger.evidence(play(ledger, cards, {"ann": 25}).hand))
    assert verification.ok
    assert "cards on the table" in left_open(verification)


def test_it_holds_the_hand_its_rules_and_its_mends_and_no_claim(ledger):
    ledger.change_rules("T1", pays=(6, 4, 2, 1))
    play(ledger, "5h 7c 6d", {"ann": 25})
    play(ledger, "2h 9c 7d", {"bo": 10})
    ledger.change_rules("T1", pays=(1,))
    ledger.open_dispute("T1-2", "bo", 1, claim="Another hand")
    ledger.open_dispute("T1-1", "ann", 1, claim="I raised")
    ledger.note_dispute("D2", "For the auditor's eyes")
    ledger.resolve_dispute("D2", "upheld", reason="So", correction=Correction(raises={"ann": 2500}))
    ledger.open_dispute("T1-1", "ann", 1, claim="And was kept waiting")
    ledger.resolve_dispute("D3", "goodwill", reason="Sorry", pay=dollars(5), accept=["repeat"])
    file = document(ledger, "T1-1")
    assert types(file) == [
        *("LedgerOpened", "RulesChanged", "HandOpened", "AntePlaced", "CardsDealt"),
        *("ThirdCardDrawn", "Settled", "Owed", "HandCorrected"),
    ]
    verification = checked(file)
    assert [(seat.player, seat.net) for seat in verification.seats] == [("ann", dollars(300))]
    ledger.write_dispute_file("D3", "case.html")
    of_the_case = story(verify("case.html", public_key=ledger.info().public_key))
    assert "ann is granted 5.00 (D3: Sorry), on account" in of_the_case


def test_it_prints_what_the_records_say_in_the_houses_time(clock, ledger, reddog):
    hand = raised_hand(ledger)
    said = reddog(f"evidence {hand.hand} -o e.html\nverify e.html --public-key {house_key()}")
    for expected in (
        "15:00:00  manager  ann raises 10.00",
        "spreads pay",
        hand.commitment,
        hand.seed,
    ):
        assert expected in said


def test_it_always_says_that_a_later_mend_may_exist(ledger):
    evidence = ledger.evidence(hand := raised_hand(ledger).hand)
    ledger.void(hand, reason="Misdeal")
    assert verify(evidence).status == "settled"
    assert "no later correction or void" in left_open(verify(evidence))
    assert verify(ledger.evidence(hand)).status == "void"


def test_the_signer_is_established_only_by_a_key_that_was_given(ledger):
    evidence = ledger.evidence(raised_hand(ledger).hand)
    assert codes(verify(evidence, public_key=None)) == {"no_key"}
    assert "signed by the key given" in verify(evidence).established[0]


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig"])
def test_the_key_may_be_in_a_file(ledger, reddog, saved):
    reddog(f"evidence {raised_hand(ledger).hand} -o e.json")
    Path("house.key").write_text(reddog("public-key"), saved, newline="\r\n")
    assert "signed by the key given" in reddog("verify e.json --public-key house.key")


def test_a_key_that_is_none_is_refused_and_a_secret_one_is_not_echoed(ledger, reddog):
    reddog(f"evidence {raised_hand(ledger).hand} -o e.json")
    Path("mistake").write_text(f"reddog secret {'5e' * 32}\n")
    assert reddog.refusal("verify e.json --public-key house.kye") == (2, "cannot_read")
    assert reddog.refusal("verify e.json --public-key ''") == (2, "bad_public_key")
    assert reddog.refusal(f"verify e.json --public-key {'a+' * 300}") == (2, "bad_public_key")
    assert "5e5e" not in reddog.attempt("verify e.json --public-key mistake").err


def test_the_commitment_that_the_patron_saw_is_checked(ledger):
    hand, other = raised_hand(ledger), raised_hand(ledger)
    evidence, copied = ledger.evidence(hand.hand), f"{hand.commitment[:8]} {hand.commitment[8:]}"
    assert "shown at the table" in left_open(verify(evidence))
    assert "The commitment given" in " ".join(
        verify(evidence, commitment=copied.upper()).established
    )
    assert "12 digits were given" in left_open(verify(evidence, commitment=hand.commitment[:12]))
    assert codes(verify(evidence, commitment=other.commitment[:12])) == {"wrong_commitment"}
    assert codes(verify(evidence, commitment=other.commitment)) == {"wrong_commitment"}
    physical = ledger.evidence(play(ledger, "Qs Kd", {"ann": 5}).hand)
    assert codes(verify(physical, commitment=hand.commitment)) == {"wrong_commitment"}
    for typed in ("", hand.commitment[:11], "z" * 64):
        with refused("bad_commitment"):
            verify(evidence, commitment=typed)


@pytest.mark.parametrize("name", ["e.json", "e.html"])
def test_evidence_for_a_hand_in_play_reveals_no_seed(ledger, reddog, name):
    said = reddog(f"evidence {hand_in_play(ledger)} -o {name}")
    said += reddog(f"verify {name} --public-key {house_key()} --json")
    assert "still in play" in left_open(verify(name))
    assert len(verify(name).cards) == 2
    assert ledger.draw("T2").seed not in Path(name).read_text() + said


def test_a_hand_voided_after_its_dealing_key_was_lost_says_so(ledger, path):
    hand = hand_in_play(ledger)
    Path(f"{path}.dealing-key").unlink()
    ledger.void(hand, reason="Key lost")
    assert "never revealed" in left_open(verify(ledger.evidence(hand)))


@pytest.mark.parametrize("engine", ["sqlite", "postgres"], indirect=True)
def test_a_kept_checkpoint_shows_whether_the_hand_was_already_in_it(ledger, reddog):
    old, key = raised_hand(ledger).hand, ledger.info().public_key
    straddling = hand_in_play(ledger)
    reddog("checkpoint -o kept")
    ledger.draw("T2")
    ledger.void(old, reason="Misdeal")
    for hand, was_in in ((old, True), (straddling, False), (raised_hand(ledger).hand, False)):
        reddog(f"evidence {hand} -o e.json --since kept")
        answer = reddog.json(f"verify e.json --public-key {key} --checkpoint kept")
        assert answer["in_earlier_checkpoint"] is was_in
        assert ("mended later" in " ".join(answer["established"])) is was_in
    assert reddog.json(f"verify e.json --public-key {key}")["in_earlier_checkpoint"] is None


def test_a_kept_checkpoint_needs_its_own_proof_unless_it_is_the_same_one(ledger):
    first = ledger.checkpoint().checkpoint
    hand = raised_hand(ledger).hand
    second = ledger.checkpoint().checkpoint
    assert verify(ledger.evidence(hand), checkpoint=second).in_earlier_checkpoint
    ledger.add_player("cy")
    for since in (None, first):
        evidence = ledger.evidence(hand, since=since)
        assert codes(verify(evidence, checkpoint=second)) == {"no_consistency_proof"}


@pytest.mark.parametrize("engine", ["sqlite", "postgres"], indirect=True)
def test_awkward_text_survives_the_file(ledger):
    reason = 'Zoë said "7♦" \\ 🂡 \u2028 </pre> &amp; [/x]'
    ledger.void(play(ledger, "Qs Kd", {"ann": 5}).hand, reason=reason)
    for name in ("e.json", "e.html"):
        ledger.write_evidence("T1-1", name)
        assert reason in story(verify(name, public_key=ledger.info().public_key))[-1]


def test_a_refusal_writes_no_file_and_signs_nothing(ledger, reddog):
    play(ledger, "Qs Kd", {"ann": 5})
    Path("junk").write_text("junk")
    assert reddog.refusal("evidence T1-2 -o e.json") == (3, "unknown_hand")
    assert reddog.refusal("evidence T1-1 -o e.pdf") == (2, "bad_format")
    assert reddog.refusal("evidence T1-1 -o e.json --since junk") == (2, "bad_checkpoint")
    assert not list(Path().glob("e.*"))
    assert ledger.audit().checkpoints == 0


def test_evidence_too_large_for_verify_is_never_written(ledger, reddog, monkeypatch):
    play(ledger, "Qs Kd", {"ann": 5})
    monkeypatch.setattr("reddog_ledger.documents.proving.MAX_RECORDS", 5)
    assert reddog.refusal("evidence T1-1 -o e.json") == (3, "file_too_large")
