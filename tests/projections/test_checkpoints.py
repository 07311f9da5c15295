"""What is signed, what never is, and what a kept checkpoint shows."""

import json
from base64 import b64decode
from pathlib import Path

import pytest

from reddog_ledger import Ledger, verify
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.proof.notes import parse_checkpoint, verifier_key
from reddog_ledger.store.keys import ensure_key
from tests.documents.evidence.files import codes, hand_in_play
from tests.proof import naive
from tests.support import dollars, events_of, play, refused, rewrite, sql, unguarded


def grow_to(ledger, size):
    """Antes, changed again and again, are the quickest records to write."""
    while (left := size - ledger.info().records) > 0:
        ledger.antes("T2", dict.fromkeys(("ann", "bo")[: 1 + (left > 2)], dollars(5)))
    assert left == 0


def fatten_a_buy_in(records):
    events_of(records, "BoughtIn")[0]["amount"] += 1


def forget_checkpoints(ledger, path):
    sql(path, "DELETE FROM checkpoints")
    ledger.rebuild()


def edit_in_place(path, position):
    with unguarded(path):
        sql(path, "UPDATE events SET body = body || ' ' WHERE position = ?", position)


def test_a_table_close_a_dispute_and_a_day_close_each_sign_one(clock, ledger):
    play(ledger, "Qs Kd", {"ann": 5})
    ledger.open_dispute("T1-1", "ann", 1, claim="Short")
    ledger.close_table("T1")
    ledger.close_table("T2")
    clock.tick(86_400)
    ledger.close_day(reason="Not counted")
    ledger.add_player("cy")
    audit = ledger.audit()
    assert (audit.ok, audit.checkpoints, audit.past_checkpoint) == (True, 4, 1)


def test_a_log_that_has_not_grown_keeps_its_checkpoint(ledger, reddog):
    reddog("checkpoint -o kept")
    assert ledger.checkpoint().checkpoint == Path("kept").read_text(encoding="utf-8")
    assert reddog.json("audit --checkpoint kept")["checkpoints"] == 1


def test_a_kept_checkpoint_survives_mail_and_editors(ledger, reddog):
    mailed = f"\n{ledger.checkpoint().checkpoint}\n".replace("\n", " \r\n")
    Path("kept").write_text(mailed, "utf-8-sig")
    assert reddog.json("audit --checkpoint kept")["ok"]


def test_proofs_across_the_edges_of_stored_subtrees_are_those_of_a_naive_tree(ledger, path):
    hand, kept = play(ledger, "Qs Kd", {"ann": 5}).hand, []
    for size in (255, 256, 257, 511, 512, 513, 768, 769):
        grow_to(ledger, size)
        bodies = sql(path, "SELECT body FROM events ORDER BY position")
        leaves = tuple(leaf_hash(body.encode()) for (body,) in bodies)
        kept.append(parse_checkpoint(note := ledger.checkpoint().checkpoint)._replace(note=note))
        assert kept[-1].root == naive.root(leaves)
        for earlier in kept:
            proof = ledger.evidence(hand, since=earlier.note).since.proof
            assert list(map(b64decode, proof)) == naive.consistency(earlier.size, leaves)
        for proved in ledger.evidence("T2-1").records:
            index = json.loads(proved.line)["position"] - 1
            assert list(map(b64decode, proved.proof)) == naive.path(index, leaves)


@pytest.mark.parametrize("size", [20, 256, 300])
@pytest.mark.parametrize("edit", [fatten_a_buy_in, list.pop])
def test_a_log_that_disagrees_with_its_last_checkpoint_is_never_signed(ledger, path, size, edit):
    grow_to(ledger, size)
    ledger.checkpoint()
    rewrite(path, edit)
    for attempt in (ledger.checkpoint, lambda: ledger.evidence("T2-1")):
        with refused("checkpoint_mismatch"):
            attempt()
    ledger.rebuild()
    closed = ledger.close_table("T1")
    assert closed.checkpoint is None
    assert "No checkpoint was made" in closed.warnings[0]
    assert sql(path, "SELECT size FROM checkpoints") == [(size,)]


def test_a_recent_record_that_was_edited_is_not_signed(ledger, path):
    edit_in_place(path, 3)
    with refused("checkpoint_mismatch", "Record 3"):
        ledger.checkpoint()


@pytest.mark.parametrize(
    "damage", ["DELETE FROM subtrees", "UPDATE subtrees SET hash = zeroblob(32)"]
)
def test_a_damaged_subtree_is_not_signed_and_a_rebuild_mends_it(ledger, path, damage):
    grow_to(ledger, 300)
    sql(path, damage)
    with refused("checkpoint_mismatch"):
        ledger.checkpoint()
    ledger.rebuild()
    assert ledger.audit([ledger.checkpoint().checkpoint]).ok


def test_an_old_record_that_was_edited_is_named_and_stops_the_evidence(ledger, path):
    dealt = play(ledger, "Qs Kd", {"ann": 5}).position - 1
    grow_to(ledger, 600)
    ledger.checkpoint()
    edit_in_place(path, dealt)
    with refused("checkpoint_mismatch", f"Record {dealt} does not match its hash"):
        ledger.evidence("T1-1")
    [(body,)] = sql(path, "SELECT body FROM events WHERE position = ?", dealt)
    with unguarded(path):
        sql(path, "UPDATE events SET hash = ? WHERE position = ?", leaf_hash(body.encode()), dealt)
    with refused("checkpoint_mismatch", "not the one that was signed"):
        ledger.evidence("T1-1")


def test_a_cut_off_tail_fails_against_a_kept_checkpoint(ledger, path, reddog):
    play(ledger, "5h 9c 7d", {"ann": 5})
    ledger.buy_in("ann", dollars(50))
    kept = reddog("checkpoint -o kept\ncheckpoint")
    rewrite(path, list.pop)
    forget_checkpoints(ledger, path)
    assert ledger.audit().ok
    ran = reddog.attempt("audit --checkpoint kept")
    assert (ran.status, "cut off" in " ".join(ran.out.split())) == (1, True)
    assert reddog.refusal("evidence T1-1 -o e.json --since kept") == (1, "checkpoint_mismatch")
    assert "cut off" in verify(ledger.evidence("T1-1"), checkpoint=kept).verdict
    ledger.buy_in("ann", dollars(5))
    assert codes(ledger.audit([kept])) == {"checkpoint_mismatch"}
    checked = verify(ledger.evidence("T1-1"), public_key=ledger.info().public_key, checkpoint=kept)
    assert codes(checked) == {"checkpoint_mismatch"}


@pytest.mark.parametrize("new_key", [True, False])
def test_a_log_rewritten_with_a_valid_chain_fails_against_a_kept_checkpoint(ledger, path, new_key):
    play(ledger, "5h 9c 7d", {"ann": 5})
    kept, key_file = ledger.checkpoint().checkpoint, Path(f"{path}.signing-key")
    if new_key:
        key_file.unlink()
    key = str(verifier_key(ledger.info().origin, ensure_key(key_file)))
    rewrite(path, lambda records: records[0]["event"].update(public_key=key, currency="CAD"))
    forget_checkpoints(ledger, path)
    lookalike = ledger.checkpoint().checkpoint
    ledger.add_player("cy")
    assert ledger.audit().ok
    assert codes(ledger.audit([kept])) == {"checkpoint_mismatch"}
    with refused("checkpoint_mismatch"):
        ledger.evidence("T1-1", since=kept)
    evidence = ledger.evidence("T1-1", since=lookalike)
    assert verify(evidence, public_key=key).ok
    assert "rewritten" in verify(evidence, checkpoint=kept).verdict


def test_another_ledgers_checkpoint_is_named_as_such(ledger):
    with Ledger.create("other.db") as other:
        foreign = other.checkpoint().checkpoint
    evidence = ledger.evidence(play(ledger, "Qs Kd", {"ann": 5}).hand)
    assert "is of the ledger reddog/" in verify(evidence, checkpoint=foreign).verdict


def test_without_the_signing_key_play_goes_on_and_signed_hands_still_get_evidence(
    ledger, path, reddog
):
    play(ledger, "Qs Kd", {"ann": 5})
    in_play = hand_in_play(ledger)
    ledger.checkpoint()
    Path(f"{path}.signing-key").unlink()
    play(ledger, "Qs Kd", {"bo": 5})
    assert "reddog key replace" in ledger.close_table("T1").warnings[0]
    for line in ("checkpoint", "evidence T1-2 -o e.json", f"evidence {in_play} -o e.json"):
        assert reddog.refusal(line) == (4, "signing_key_lost")
    assert "no signed list" in reddog.json("evidence T1-1 -o e.json")["warnings"][0]
    assert codes(verify("e.json", public_key=ledger.info().public_key)) == {"no_contents"}


def test_a_replaced_key_leaves_old_checkpoints_and_old_evidence_good(ledger, path, reddog):
    play(ledger, "Qs Kd", {"ann": 5})
    old_key, old_evidence = ledger.info().public_key, ledger.evidence("T1-1")
    assert reddog.refusal("key replace --reason Exposed") == (3, "key_in_place")
    Path(f"{path}.signing-key").rename("retired")
    reddog("key replace --reason Exposed")
    keys, kept = reddog.json("public-key"), old_evidence.checkpoint
    assert keys["retired_keys"] == [old_key] != [keys["public_key"]]
    assert Path(f"{path}.signing-key").stat().st_mode & 0o777 == 0o600
    assert ledger.audit([kept]).ok
    assert verify(old_evidence, public_key=old_key).ok
    evidence = ledger.evidence("T1-1", since=kept)
    assert verify(evidence, public_key=keys["public_key"], checkpoint=kept).in_earlier_checkpoint
    assert "ask the house itself for its new key" in verify(evidence, public_key=old_key).verdict


def test_a_retired_key_signs_nothing_more(ledger, path):
    key_file = Path(f"{path}.signing-key")
    retired = key_file.rename("retired")
    ledger.replace_signing_key(reason="Exposed")
    retired.replace(key_file)
    ledger.add_player("cy")
    with refused("signing_key_lost", "retired"):
        ledger.checkpoint()
