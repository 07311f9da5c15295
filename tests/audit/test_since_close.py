"""A close carries on from the last one, and still stops for damage in anything that it uses."""

import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_ledger.audit.resuming import Close
from reddog_ledger.service.demo import play_demo
from tests.audit.editing import edit, on_both_engines, run
from tests.simulator.simulation import simulate
from tests.support import dollars, play, refused, rewrite

FIRST, DAY = date(2026, 3, 4), timedelta(days=1)
ADDED_ANN, BUY_IN, OLD_ANTE, COUNT, CLOSE, NEW_ANTE = 2, 3, 9, 13, 15, 17


@pytest.fixture
def second_day(clock, unstaffed):
    """The first day is closed. The second has had a hand and its counts, and is over."""
    play(unstaffed, "5h 9c 7d", {"ann": 25})
    assert unstaffed.count_tray("T1", dollars(4_950), day=FIRST + DAY).position == COUNT
    unstaffed.drop("T1", 0)
    clock.tick(DAY)
    first = unstaffed.close_day(reason="T2 was not counted")
    assert (first.position, first.audited_since) == (CLOSE, 0)
    play(unstaffed, "2h 9c Kd", {"bo": 10})
    unstaffed.close_table("T1", tray=dollars(4_960))
    unstaffed.drop("T1", 0)
    clock.tick(DAY)
    return unstaffed


@pytest.fixture
def agreed(monkeypatch):
    """For each audit that carried on, whether it could keep its result or had to begin again."""
    results, agrees = [], Close.agrees
    monkeypatch.setattr(Close, "agrees", lambda *it: results.append(agrees(*it)) or results[-1])
    return results


@on_both_engines
def test_a_close_checks_only_what_follows_the_last_and_the_report_says_so(second_day):
    audit = second_day.audit(since_close=True)
    assert (audit.ok, audit.since, audit.hands) == (True, COUNT - 1, 1)
    assert second_day.close_day().audited_since == COUNT - 1
    assert second_day.audit().ok
    said = [second_day.daily_report(day).audit for day in (FIRST, FIRST + DAY, FIRST + 2 * DAY)]
    assert said == ["whole log", "since the last close", None]


def test_the_shell_chooses_and_says_which(second_day, reddog):
    assert "carried on from the last close" in reddog("audit --since-close")
    assert reddog.json("audit")["since"] == 0
    assert reddog.json("day close --full")["audited_since"] == 0
    assert "whole log" in reddog(f"report daily {FIRST + DAY}")


@on_both_engines
def test_late_entries_and_hands_open_across_a_close_need_no_whole_audit(second_day, clock, agreed):
    ledger = second_day
    ledger.ante("T2", "ann", dollars(5))
    ledger.close_day()
    ledger.correct("T1-1", antes={"ann": dollars(50)}, reason="misread", owed="all")
    ledger.void("T1-2", reason="misdeal", as_paid=True)
    ledger.recount_tray("T1", dollars(4_900), replaces=COUNT, reason="miscounted")
    ledger.reverse(BUY_IN, reason="never paid")
    ledger.fill("T1", dollars(100), day=FIRST)
    Path("slips.csv").write_text("slip,time,player,type,amount\n1,2026-03-04 15:00,bo,buy-in,5\n")
    ledger.import_cage("slips.csv")
    clock.tick(DAY)
    ledger.close_day(reason="T2-1 is open")
    ledger.deal("T2")
    clock.tick(3 * DAY)
    in_a_row = [ledger.close_day(reason="T2 was not counted").audited_since for _ in range(3)]
    assert in_a_row[0] > COUNT
    assert agreed == [True] * 5
    assert ledger.audit().ok


def test_the_demo_and_the_simulator_never_fall_back(tmp_path, agreed):
    play_demo(tmp_path / "demo.db", hands=40, days=4)
    assert agreed == [True] * 2
    simulate(str(tmp_path / "night.db"), tmp_path, seed=5, steps=900)
    assert agreed[2:]
    assert all(agreed)


@on_both_engines
@pytest.mark.parametrize(
    ("position", "old", "new"),
    [
        pytest.param(NEW_ANTE, ":1000,", ":2000,", id="the new day"),
        pytest.param(ADDED_ANN, '"pit"', '"pat"', id="a standing record"),
        pytest.param(CLOSE, "T2 was", "T1 was", id="the last close"),
    ],
)
def test_an_edit_stops_the_close_if_it_is_in(second_day, location, position, old, new):
    edit(location, position, old, new)
    with refused("audit_failed", f"#{position}"):
        second_day.close_day()


@on_both_engines
@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE balances SET balance = balance + 1 WHERE holder = 'ann'",
        "UPDATE totals SET amount = amount + 1 WHERE day = '2026-03-05'",
        "UPDATE movements SET balance = balance + 1 WHERE player = 'bo'",
        f"UPDATE movements SET amount = 1 WHERE position = {NEW_ANTE}",
        "UPDATE play SET antes = 1 WHERE day = '2026-03-05'",
        "DELETE FROM hands WHERE number = 2",
        # The new day's opener was counted on the old day.
        f"UPDATE period_entries SET amount = 1 WHERE period = {COUNT} AND kind = 'opener'",
    ],
)
def test_a_damaged_figure_stops_the_close_until_a_rebuild(second_day, location, damage):
    run(location, damage)
    with refused("audit_failed", "reddog rebuild"):
        second_day.close_day()
    second_day.rebuild()
    assert second_day.close_day().audited_since > 0


def test_only_a_whole_audit_reads_the_hands_of_a_closed_day(second_day, location):
    edit(location, OLD_ANTE, ":2500,", ":5000,")
    assert second_day.audit(since_close=True).ok
    assert not second_day.audit().ok
    with refused("audit_failed"):
        second_day.close_day(full=True)
    with refused("audit_failed"):
        second_day.backup("copy")


@on_both_engines
def test_an_edited_terminal_from_before_the_last_close_is_not_carried_past(clock, ledger, location):
    added = ledger.add_terminal("pit-1", table="T1").position
    clock.tick(DAY)
    ledger.close_day(reason="Not counted")
    clock.tick(DAY)
    assert ledger.audit(since_close=True).since >= added
    edit(location, added, '"table":"T1"', '"table":"T2"')
    audit = ledger.audit(since_close=True)
    assert (audit.since, audit.findings[0].position) == (0, added)
    with refused("audit_failed", f"#{added}"):
        ledger.close_day(reason="Not counted")


def test_a_close_that_hides_a_missing_count_is_found(second_day, location):
    rewrite(location, lambda log: log[CLOSE - 1]["event"].update(outstanding=[], reason=None))
    found = [(finding.code, finding.position) for finding in second_day.audit().findings]
    assert ("items_outstanding", CLOSE) in found


def test_a_close_that_nobody_signed_is_not_carried_on_from(second_day, location):
    run(location, "DELETE FROM checkpoints")
    assert second_day.close_day().audited_since == 0


@pytest.mark.parametrize(("copy", "carries_on"), [("backup", True), ("export", False)])
def test_an_export_has_no_signatures_so_its_first_close_is_whole(
    second_day, clock, copy, carries_on
):
    getattr(second_day, copy)(file := "copy.jsonl" if copy == "export" else "copy.db")
    Ledger.restore(file, "restored.db")
    with Ledger.open("restored.db") as restored:
        shutil.copy(second_day.info().key_files[1], restored.info().key_files[1])
        assert bool(restored.close_day().audited_since) == carries_on
        clock.tick(DAY)
        assert restored.close_day().audited_since > 0
