"""Others write between the preparation of an import and its turn at the lock."""

import shutil
from types import SimpleNamespace

import pytest

from reddog_ledger import Ledger
from reddog_ledger.books import preparing, unplaced
from reddog_ledger.imports.live import LiveEntries
from reddog_ledger.imports.run import Run
from reddog_ledger.projections import tree
from reddog_ledger.store import log
from tests.sheets.saving import CAGE, HANDS, records, saved
from tests.support import ROOT, balances, dollars, nets, play, refused

pytestmark = pytest.mark.usefixtures("clock")

WINS = [f"T1,{number},2026-03-04 14:00,ann,10,,2h,Kc,7d" for number in range(1, 6)]
SLIPS = [f"{number},2026-03-04 14:00,ann,buy-in,100,cash,T1" for number in range(1, 6)]


@pytest.fixture
def race(location, monkeypatch):
    """After each preparation, another ledger does the next of `race.others`."""
    race, prepare = SimpleNamespace(others=[], preparations=0), Run.prepare

    def interrupted(run, session):
        prepare(run, session)
        if session.by != "other":
            race.preparations += 1
            if race.others:
                with Ledger.open(location, by="other") as other:
                    race.others.pop(0)(other)

    monkeypatch.setattr(Run, "prepare", interrupted)
    monkeypatch.setattr(log, "PAGE", 4)
    monkeypatch.setattr(preparing, "_PAGES_IN_A_RUN", 2)
    monkeypatch.setattr(unplaced, "_BLOCK", 3)
    monkeypatch.setattr("reddog_ledger.rules.folds._MOST_REMEMBERED", 0)
    return race


def test_play_at_another_table_only_moves_an_import_later(ledger, race, clock):
    def play_on(other):
        clock.tick(600)
        other.buy_in("ann", dollars(50))
        other.ante("T2", "ann", dollars(5))
        other.add_player("cy")

    race.others = [play_on]
    done = ledger.import_hands(saved(HANDS, *WINS))
    assert (race.preparations, done.added, balances(ledger)["ann"]) == (1, 5, 1_095)
    [added] = records(ledger, "PlayerAdded")[2:]
    imported = records(ledger)[added.position :]
    assert [bool(record.paper) for record in imported] == [True] * 25 + [False]
    assert {record.at for record in imported} == {added.at}
    assert ledger.audit().ok


@pytest.mark.parametrize("done", range(1, 5))
def test_an_import_may_begin_at_any_step_of_a_hand_at_another_table(ledger, race, done):
    steps = [
        lambda at: at.ante("T3", "ann", dollars(5)),
        lambda at: at.deal("T3", ["5h", "9c"]),
        lambda at: at.raise_bet("T3", "ann"),
        lambda at: at.draw("T3", "7d"),
        lambda at: at.ante("T3", "ann", dollars(5)),
    ]
    ledger.open_table("T3", cards="physical")
    for step in steps[:done]:
        step(ledger)
    race.others = [steps[done]]
    ledger.import_hands(saved(HANDS, WINS[0]))
    assert race.preparations == 1
    assert ledger.audit().ok


def test_slips_follow_on_from_a_live_buy_in_of_the_same_player(ledger, race):
    race.others = [lambda other: other.buy_in("ann", dollars(9_900))]
    large = "6,2026-03-04 14:00,bo,cash-out,2000,cash,"
    done = ledger.import_cage(saved(CAGE, *SLIPS, large))
    assert (race.preparations, balances(ledger)) == (1, {"ann": 11_400, "bo": -1_000})
    assert done.irregularities == 1
    assert ledger.audit().ok


def test_a_moved_import_grows_the_tree_and_lists_its_late_items(ledger, race, clock, monkeypatch):
    monkeypatch.setattr(log, "PAGE", 2 * tree.BLOCK)
    clock.tick(86_400)
    ledger.close_day(reason="Not counted")
    race.others = [lambda other: other.buy_in("bo", dollars(1))]
    slips = [f"{number},2026-03-04 14:00,ann,buy-in,1" for number in range(2 * tree.BLOCK)]
    assert ledger.import_cage(saved(CAGE, *slips)).prior_day_items == len(slips)
    assert race.preparations == 1
    assert ledger.audit().ok


def test_a_player_who_cashes_out_meanwhile_is_listed_as_owing(ledger, race):
    race.others = [lambda other: other.cash_out("ann", None)]
    done = ledger.import_hands(saved(HANDS, "T1,1,2026-03-04 14:00,ann,10,,2h,7c,Kd"))
    assert race.preparations == 1
    assert "ann is left owing 10.00" in done.warnings[0].replace("$", "")
    assert ledger.audit().ok


def test_an_exclusion_meanwhile_is_listed(ledger, race):
    race.others = [lambda other: other.exclude_player("ann", reason="Asked to be")]
    assert ledger.import_hands(saved(HANDS, WINS[0])).irregularities == 1
    assert race.preparations == 2
    assert ledger.audit().ok


def test_paper_hands_take_their_numbers_after_those_dealt_meanwhile_at_their_table(ledger, race):
    race.others = [lambda other: play(other, "5h 9c 7d", {"bo": 10})] * 2
    ledger.import_hands(saved(HANDS, *WINS))
    assert (race.preparations, race.others) == (2, [])
    assert [*nets(ledger.hand("T1-2")), *nets(ledger.hand("T1-3"))] == ["bo", "ann"]
    assert ledger.audit().ok


def test_a_day_that_closes_meanwhile_gets_prior_day_items(ledger, race, clock):
    clock.tick(86_400)
    race.others = [lambda other: other.close_day(reason="Not counted")]
    assert ledger.import_hands(saved(HANDS, *WINS)).prior_day_items == 5
    assert ledger.audit().ok


def test_late_items_count_on_the_day_on_which_they_are_stored(ledger, race, clock):
    clock.tick(86_400)
    ledger.close_day(reason="Not counted")
    race.others = [lambda other: clock.tick(86_400)]
    ledger.import_cage(saved(CAGE, *SLIPS))
    assert str(records(ledger, "BoughtIn")[-1].day) == "2026-03-06"
    assert ledger.audit().ok


def test_a_clock_in_doubt_does_not_cost_a_second_preparation(ledger, race, clock):
    clock.tick(5 * 86_400)
    ledger.import_cage(saved(CAGE, *SLIPS))
    assert (race.preparations, len(records(ledger, "ClockDoubted"))) == (1, 1)
    assert ledger.audit().ok


def test_a_wrong_pin_before_an_import_does_not_cost_a_second_preparation(staffed, race):
    with refused("wrong_pin"):
        staffed.sign_in("supervisor", "mistyped")
    staffed.sign_in("supervisor", "supervisor-pin")
    staffed.import_cage(saved(CAGE, *SLIPS))
    assert (race.preparations, len(records(staffed, "SignedIn"))) == (1, 1)
    assert staffed.audit().ok


def test_an_import_can_be_the_first_write_to_a_ledger_of_the_first_release(path, race):
    shutil.copy(ROOT / "tests/fixtures/format-1/ledger.db", path)
    with Ledger.open(path, by="mia", pin="1111") as old:
        assert old.import_players(saved("id,name", "newcomer,")).added == 1
        assert (race.preparations, len(records(old, "FormatRaised"))) == (1, 1)
        assert old.audit().ok


def test_an_importer_who_is_disabled_meanwhile_posts_nothing(staffed, race):
    def disable(other):
        other.sign_in("manager", "manager-pin")
        other.change_staff("supervisor", active=False)

    staffed.sign_in("supervisor", "supervisor-pin")
    race.others = [disable]
    with refused("staff_disabled"):
        staffed.import_cage(saved(CAGE, *SLIPS))
    assert not records(staffed, "SheetImported")


def test_a_player_who_is_added_meanwhile_is_skipped(ledger, race):
    race.others = [lambda other: other.add_player("CY")]
    done = ledger.import_players(saved("id,name", "cy,Cy Young", "di,Di"))
    assert (done.added, done.skipped) == (1, 1)
    assert ledger.audit().ok


def test_a_sheet_that_someone_else_has_just_imported_posts_once(ledger, race):
    race.others = [lambda other: other.import_cage("sheet.csv")]
    assert ledger.import_cage(saved(CAGE, *SLIPS), ref="mine").position is None
    assert balances(ledger)["ann"] == 1_500


def test_a_clash_found_under_the_lock_takes_back_the_pages_before_it(ledger, race):
    def importing(slip):
        sheet = f"{slip},2026-03-04 14:00,bo,buy-in,7"
        return lambda other: other.import_cage(saved(CAGE, sheet, name="other.csv"))

    race.others = [importing(99), importing(9)]
    sheet = saved(CAGE, *(f"{number},2026-03-04 14:00,ann,buy-in,5" for number in range(1, 10)))
    with refused("rows_refused", "Row 10, column slip"):
        ledger.import_cage(sheet)
    assert balances(ledger) == {"ann": 1_000, "bo": 1_014}


def test_a_fault_while_storing_leaves_nothing_of_the_import(ledger, monkeypatch):
    head = ledger.info().head
    with monkeypatch.context() as patch:
        patch.setattr(tree, "grow", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            ledger.import_hands(saved(HANDS, *WINS))
    assert ledger.info().head == head
    assert ledger.import_hands("sheet.csv").added == 5
    assert ledger.audit().ok


def test_text_that_looks_like_a_blank_is_stored_as_it_is(location, ledger, monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: '100%d "at":"%b"')
    with Ledger.open(location) as odd:
        odd.import_cage(saved(CAGE, *SLIPS))
    assert records(ledger, "BoughtIn")[-1].by == '100%d "at":"%b"'
    assert ledger.audit().ok


def test_the_preparation_sees_nothing_that_is_written_while_it_runs(ledger, location, monkeypatch):
    monkeypatch.setattr(log, "PAGE", 2)
    slip = LiveEntries.slip

    def keyed_first(live, paper):
        with Ledger.open(location) as other:
            other.buy_in(paper.player, paper.amount)
        return slip(live, paper)

    monkeypatch.setattr(LiveEntries, "slip", keyed_first)
    done = ledger.import_cage(saved(CAGE, *SLIPS[:2], "3,2026-03-04 14:30,bo,buy-in,7"))
    assert (done.doubts, balances(ledger)) == ((), {"ann": 1_400, "bo": 1_014})
    assert ledger.audit().ok
