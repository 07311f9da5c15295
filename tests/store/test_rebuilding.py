"""Tables play on through a rebuild. Its `progress` is called between pages, outside the lock."""

import pytest

from reddog_ledger import Ledger
from reddog_ledger.projections import accounts, rebuilding
from reddog_ledger.store import lock, log, sqlite
from tests.support import MANAGER, balances, change, dollars, play, refused, sql


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    monkeypatch.setattr(log, "PAGE", 3)
    monkeypatch.setattr(sqlite, "ROWS_AT_ONCE", 2)
    monkeypatch.setattr(lock, "PATIENCE", 0.05)


@pytest.fixture
def other(ledger, location):
    play(ledger, "5h 9c 7d", {"ann": 25})
    with Ledger.open(location, **MANAGER) as other:
        yield other


def at_page(number, act):
    pages = []

    def progress(done, total):
        pages.append(done)
        if len(pages) == number:
            act()

    return progress


def stop():
    raise KeyboardInterrupt


@pytest.mark.parametrize("left_for_the_swap", [0, 1_000])
def test_what_is_played_during_a_rebuild_is_in_its_figures(
    ledger, other, monkeypatch, left_for_the_swap
):
    monkeypatch.setattr(rebuilding, "_MOST_AT_THE_SWAP", left_for_the_swap)
    rebuilt = ledger.rebuild(progress=at_page(2, lambda: play(other, "5h 9c 7d", {"ann": 25})))
    assert rebuilt.records == other.info().records
    play(other, "5h 9c 7d", {"ann": 25})
    assert balances(ledger)["ann"] == balances(other)["ann"] == 1_150
    assert other.audit().ok


def test_a_rebuild_that_is_stopped_leaves_the_old_figures_and_the_next_trusts_none_of_it(
    ledger, other, db
):
    change(db, "UPDATE hands SET win = 1")
    with pytest.raises(KeyboardInterrupt):
        ledger.rebuild(progress=at_page(2, stop))
    assert [found.code for found in other.audit().findings] == ["projection_differs"]
    other.cash_out("ann", dollars(50))
    change(db, "UPDATE spare_balances SET balance = 1")
    other.rebuild()
    assert (ledger.audit().ok, balances(ledger)["ann"]) == (True, 1_000)


def test_a_rebuild_leaves_no_table_behind_and_keeps_a_users_view(ledger, path):
    sql(path, "CREATE VIEW mine AS SELECT * FROM balances")
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name"
    before = sql(path, tables), sql(path, "SELECT * FROM mine")
    with pytest.raises(KeyboardInterrupt):
        ledger.rebuild(progress=at_page(2, stop))
    ledger.rebuild()
    assert (sql(path, tables), sql(path, "SELECT * FROM mine")) == before


def test_a_name_that_is_erased_after_a_rebuild_leaves_no_trace(ledger, path):
    ledger.add_player("cy", name="Cyrus Quillfeather")
    ledger.add_player("di", name="Dinah Marsh")
    ledger.rebuild()
    ledger.forget_player("cy")
    assert b"Quillfeather" not in path.read_bytes()


@pytest.mark.parametrize("second_stops_at", [1, 2, 3, None])
def test_two_rebuilds_at_once_give_right_figures(ledger, other, db, second_stops_at):
    def second():
        try:
            other.rebuild(progress=at_page(second_stops_at, stop))
        except KeyboardInterrupt:
            other.buy_in("bo", dollars(1))

    change(db, "UPDATE hands SET win = 1")
    ledger.rebuild(progress=at_page(2, second))
    assert other.audit().ok


def test_a_reader_keeps_its_figures_whether_the_swap_waits_for_it_or_not(
    ledger, db, engine, monkeypatch
):
    monkeypatch.setattr(rebuilding, "_MOST_WAITS", 1)
    with db.reading():
        log.head(db)
        ledger.buy_in("ann", dollars(1))
        if engine == "postgres":
            with refused("ledger_busy", "old figures are still in use"):
                ledger.rebuild()
        else:
            ledger.rebuild()
        assert accounts.checked_funds(db, "ann").balance == dollars(1_000)
    ledger.rebuild()
    with db.reading():
        assert accounts.checked_funds(db, "ann").balance == dollars(1_001)
