import sqlite3

import pytest

from tests.support import (
    balances,
    deal_a_spread,
    dollars,
    events_of,
    play,
    refused,
    rewrite,
    sql,
    unguarded,
)


@pytest.fixture
def played(unstaffed):
    """T1-1 is records 8 to 13, and T1-2 is 14 to 18."""
    play(unstaffed, "5h 9c 7d", {"ann": 25}, raises=["ann"])
    play(unstaffed, "2h Ac As", {"bo": 10})
    assert unstaffed.audit().findings == ()
    return unstaffed


def found(ledger, but="projection_differs"):
    return [(f.code, f.position, f.hand) for f in ledger.audit().findings if f.code != but]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE events SET body = '{}' WHERE position = 3",
        "DELETE FROM events WHERE position = 18",
        "DELETE FROM events",
        "INSERT OR REPLACE INTO events SELECT * FROM events WHERE position = 3",
        "INSERT OR REPLACE INTO events SELECT 19, stream, version, body, hash FROM events LIMIT 1",
        "INSERT INTO events VALUES (20, 'new', 1, '{}', x'00')",
    ],
)
def test_the_triggers_stop_an_accident(played, path, change):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(path, change)


def test_an_edited_record_is_found(played, path):
    with unguarded(path):
        sql(path, "UPDATE events SET body = replace(body, '2500', '5000') WHERE position = 9")
    assert ("hash_mismatch", 9, "T1-1") in found(played)


def test_a_deleted_record_is_found_and_a_rebuild_refuses_the_hole(played, path):
    before = balances(played)
    with unguarded(path):
        sql(path, "DELETE FROM events WHERE position = 11")
    assert ("missing_record", 11, "T1-1") in found(played)
    with refused("ledger_damaged", "Record 11 is missing"):
        played.rebuild()
    assert balances(played) == before


def test_reordered_records_are_found(played, path):
    with unguarded(path):
        for old, new in [(3, 99), (5, 3), (99, 5)]:
            sql(path, "UPDATE events SET position = ? WHERE position = ?", new, old)
    assert {("index_mismatch", 3, None), ("index_mismatch", 5, None)} <= set(found(played))


def test_a_wrong_payout_under_a_correct_chain_is_found(played, path):
    rewrite(path, lambda log: events_of(log, "Settled")[0]["seats"][0].update(net=150_00))
    played.rebuild()
    assert found(played, but=None) == [("hand_differs", 13, "T1-1")]
    replay = played.replay("T1-1")
    assert [step.agrees for step in replay.steps] == [True] * 4 + [False]
    assert 'ann +150.00" where the rules give "Settled, win: ann +100.00' in replay.verdict


def test_a_replay_never_vouches_for_lines_that_were_edited_to_agree(played, path):
    def double_the_ante(log):
        events_of(log, "AntePlaced")[1]["amount"] = 20_00
        events_of(log, "Settled")[1]["seats"][0].update(ante=20_00, net=-20_00)

    rewrite(path, double_the_ante, rechain=False)
    findings = played.replay("T1-2").findings
    assert [(f.code, f.position) for f in findings] == [
        ("hash_mismatch", 15),
        ("hash_mismatch", 18),
    ]
    assert not played.open_dispute("T1-2", "bo", 0, claim="I bet 10").replay_ok
    assert played.replay("T1-1").ok
    assert played.export("books.journal").broken_at == 15


def test_a_seed_that_was_swapped_is_found(ledger, path):
    hand = deal_a_spread(ledger)
    ledger.draw("T2")
    rewrite(path, lambda log: events_of(log, "Settled")[-1].update(seed="0" * 64))
    assert ("bad_commitment", hand.hand) in [(code, id) for code, _, id in found(ledger)]


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE movements SET balance = balance + 100 WHERE player = 'ann'",
        "UPDATE balances SET balance = balance + 100 WHERE holder = 'ann'",
        "DELETE FROM totals",
        "UPDATE hands SET win = 0",
        "INSERT INTO notable VALUES ('Adjusted', '2026-03-04', 3)",
        "DROP TABLE play",
    ],
)
def test_an_edited_projection_is_found_and_a_rebuild_mends_it(played, path, edit):
    sql(path, edit)
    assert "projection_differs" in {finding.code for finding in played.audit().findings}
    played.rebuild()
    assert (played.audit().ok, balances(played)) == (True, {"ann": 1_100, "bo": 990})


def test_books_that_do_not_balance_are_found(played, path):
    sql(path, "UPDATE balances SET balance = balance + 100 WHERE book = 'win'")
    assert found(played) == [("books_unbalanced", None, None)]


def test_a_missing_trigger_and_a_wrong_index_column_are_found(played, path):
    sql(path, "DROP TRIGGER events_no_update")
    sql(path, "UPDATE events SET stream = 'bankroll/cy' WHERE position = 3")
    assert found(played) == [("index_mismatch", 3, None), ("missing_trigger", None, None)]


def test_the_audit_carries_on_past_damage_and_only_reads(played, path):
    rewrite(path, lambda log: events_of(log, "Settled")[1]["seats"][0].update(net=0))
    with unguarded(path):
        sql(path, "UPDATE events SET body = x'ff00' WHERE position = 3")
    before = sql(path, "SELECT * FROM events"), sql(path, "SELECT * FROM balances")
    assert {("unreadable_record", 3, None), ("hand_differs", 18, "T1-2")} <= set(found(played))
    assert before == (sql(path, "SELECT * FROM events"), sql(path, "SELECT * FROM balances"))


def test_totals_recorded_at_a_close_are_held_to_the_records(clock, ledger, path):
    play(ledger, "5h 9c 7d", {"ann": 25})
    clock.tick(86_400)
    closed = ledger.close_day(reason="Not counted")
    rewrite(path, lambda log: events_of(log, "DayClosed")[0]["totals"].update(win=0))
    assert ("closed_day_changed", closed.position, None) in found(ledger)


@pytest.mark.parametrize("total", ["win", "tips", "drop"], ids=["a sum", "a zero", "an unknown"])
def test_a_close_that_omits_a_total_is_found(clock, ledger, path, total):
    play(ledger, "5h 9c 7d", {"ann": 25})
    clock.tick(86_400)
    closed = ledger.close_day(reason="Not counted")
    rewrite(path, lambda log: events_of(log, "DayClosed")[0]["totals"].pop(total))
    sql(path, "DELETE FROM checkpoints")
    [finding] = ledger.audit().findings
    assert (finding.code, finding.position) == ("closed_day_changed", closed.position)
    assert f"closed with no {total}," in finding.message


def test_a_mend_that_nobody_approved_is_found(staffed, supervisor, path):
    paid = staffed.adjust("ann", dollars(5), reason="Goodwill", approver=supervisor)
    rewrite(path, lambda log: log[-1].pop("approver"))
    assert found(staffed) == [("not_authorised", paid.position, None)]


def test_a_difference_in_a_bet_is_told_in_words_and_whole_units(ledger, path):
    play(ledger, "Qs Kd", {"ann": 25})
    rewrite(path, lambda records: events_of(records, "Settled")[0]["seats"][0].update(ante=10_00))
    assert ledger.replay("T1-1").verdict == (
        'T1-1 records "ann: ante 10.00, raise 0.00, net 0.00" '
        'where the rules give "ann: ante 25.00, raise 0.00, net 0.00".'
    )
