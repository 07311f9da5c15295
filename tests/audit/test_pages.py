"""A long log is taken a page at a time, on several cores. That must make no difference."""

from datetime import timedelta

import pytest

from reddog_ledger.projections import engine
from reddog_ledger.store import log, workers
from tests.projections.test_checkpoints import grow_to
from tests.support import dollars, events_of, play, refused, rewrite, sql, unguarded


@pytest.fixture
def busy(clock, path, unstaffed):
    """Two days with every kind of mend, some of them after the close, and staff at the end."""
    ledger = unstaffed
    bought = ledger.buy_in("ann", dollars(200), table="T1", ref="slip-1")
    ledger.add_player("cy")
    ledger.chips_in("cy", dollars(5))
    ledger.ante("T2", "cy", dollars(5))
    for cards in "5h 9c 7d", "2h Ac As", "Qs Kd":
        play(ledger, cards, {"ann": 25, "bo": 10})
    ledger.void("T1-2", reason="Misdeal")
    clock.tick(timedelta(days=1))
    counted = ledger.count_tray("T1", dollars(4_000))
    ledger.close_day(reason="The drop is late")
    ledger.correct("T1-1", cards=["5h", "9c", "Td"], reason="Misread", owed=["ann"], as_paid=True)
    ledger.recount_tray("T1", dollars(4_100), replaces=counted.position, reason="Miscounted")
    ledger.reverse(bought.position, reason="Wrong player")
    ledger.change_rules("T1", max_ante=dollars(50))
    ledger.add_staff("manager", role="manager", pin="manager-pin")
    ledger.sign_in("manager", "manager-pin")
    play(ledger, "3h 9c 7d", {"bo": 10}, raises=["bo"])
    return ledger


def cut(monkeypatch, page, pool=0):
    monkeypatch.setattr(log, "PAGE", page)
    monkeypatch.setattr(workers, "wanted_for", lambda records: pool if records else 0)


def projections(path):
    return [sorted(sql(path, table.select())) for table in engine.TABLES]


@pytest.mark.parametrize(("page", "pool"), [(1, 0), (4, 0), (1_000, 0), (7, 2)])
def test_a_rebuild_gives_what_live_play_gave_wherever_the_pages_end(
    busy, path, monkeypatch, page, pool
):
    live, whole = projections(path), busy.audit()
    cut(monkeypatch, page, pool)
    busy.rebuild()
    assert projections(path) == live
    assert busy.audit() == whole
    assert whole.ok


@pytest.mark.parametrize(("page", "pool"), [(1, 0), (4, 0), (7, 2)])
def test_the_findings_are_the_same_wherever_the_pages_end(busy, path, monkeypatch, page, pool):
    def tamper(records):
        events_of(records, "Settled")[0]["seats"][0]["net"] += 100
        events_of(records, "HandOpened")[-1]["rules"] = 6
        events_of(records, "Reversed")[0]["original"]["amount"] += 100
        del records[-2]["verified"]

    rewrite(path, tamper)
    whole = busy.audit()
    codes = {found.code for found in whole.findings}
    assert codes >= {"hand_differs", "wrong_rules", "wrong_reversal", "not_authorised"}
    cut(monkeypatch, page, pool)
    assert busy.audit() == whole


def test_a_rebuild_on_several_cores_refuses_a_garbled_record(busy, path, monkeypatch):
    before = projections(path)
    with unguarded(path):
        sql(path, "UPDATE events SET body = '{' WHERE position = 20")
    cut(monkeypatch, 7, 1)
    with refused("ledger_damaged", "Record 20 "):
        busy.rebuild()
    assert projections(path) == before


def test_the_tree_is_the_same_when_pages_end_inside_its_blocks(ledger, monkeypatch):
    grow_to(ledger, 1_300)
    kept = ledger.checkpoint().checkpoint
    cut(monkeypatch, 300)
    assert ledger.audit([kept]).ok
    ledger.rebuild()
    assert ledger.audit([kept]).ok


def test_a_row_filed_before_the_log_begins_is_found(ledger, path):
    with unguarded(path):
        sql(path, "INSERT INTO events SELECT -1, 'player/cy', 1, body, hash FROM events LIMIT 1")
    assert [(f.code, f.position) for f in ledger.audit().findings] == [("index_mismatch", -1)]


@pytest.mark.parametrize("page", [1, 1_000])
def test_a_hand_that_is_played_twice_is_found(ledger, path, monkeypatch, page):
    play(ledger, "Qs Kd", {"ann": 25})
    sql(path, "DROP INDEX idx_events_stream_version")
    rewrite(path, lambda records: records.extend(dict(each) for each in records[-4:]))
    ledger.rebuild()
    cut(monkeypatch, page)
    assert [found.message for found in ledger.audit().findings[:2]] == [
        "T1-1 is opened where T1-2 comes next.",
        "The record does not follow on in its stream.",
    ]
