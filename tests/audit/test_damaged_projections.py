"""Whatever a projection holds, no write spoils the log: a rebuild always puts things right."""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import pytest

from reddog_ledger import LedgerError
from reddog_ledger.projections import engine
from tests.audit.editing import run
from tests.support import MANAGER, Attended, play

FIRST, DAY = date(2026, 3, 4), timedelta(days=1)
SLIPS = "slip,time,player,type,amount,table\n1,2026-03-05 15:00,bo,buy-in,5,T1\n"
SLIPS += "2,2026-03-05 15:00,ann,cash-out,5,\n"
HANDS = "table,hand,time,player,ante,raise,card1,card2,card3\n"
HANDS += "T1,1,2026-03-05 15:00,bo,5,,5h,9c,Kd\n"
WRITES = (
    lambda ledger: ledger.close_day(reason="x"),
    lambda ledger: ledger.buy_in("ann", 5_00, ref="once"),
    lambda ledger: ledger.import_cage("slips.csv"),
    lambda ledger: ledger.import_hands("hands.csv"),
    lambda ledger: ledger.cash_out("ann", 1_500_00),
    lambda ledger: ledger.tip("T1", "bo", 1_00),
    lambda ledger: play(ledger, "5h 9c 7d", {"bo": 5}, ["bo"]),
    lambda ledger: ledger.ante("T2", "bo", 5_00),
    lambda ledger: ledger.correct("T1-1", antes={"ann": 50_00}, reason="x", owed="all"),
    lambda ledger: ledger.void("T1-2", reason="x", as_paid=True),
    lambda ledger: ledger.check_tray("T1", 100_00),
    lambda ledger: ledger.reverse(3, reason="x"),
    lambda ledger: ledger.open_dispute("T1-1", "ann", 5_00, claim="x"),
    lambda ledger: ledger.fill("T1", 100_00),
    lambda ledger: ledger.drop("T1", 100_00),
    lambda ledger: ledger.recount_tray("T1", 100_00, replaces=6, reason="x"),
    lambda ledger: ledger.count_tray("T1", 100_00),
    lambda ledger: ledger.close_table("T1", tray=100_00),
    lambda ledger: ledger.cash_out("bo", None),
    lambda ledger: ledger.close_day(reason="x"),
)


def damages(table):
    """Every row gone, the latest gone, the figures wrong, and the words garbled."""
    yield "emptied", f"DELETE FROM {table.name}"
    last = list(table.key)[-1]
    yield "cut", f"DELETE FROM {table.name} WHERE {last} = (SELECT max({last}) FROM {table.name})"
    for name, type, change in ("wrong", int, "+ 100000"), ("garbled", str, "|| 'x'"):
        columns = [each for each, kind in table.columns.items() if kind is type]
        if columns := [each for each in columns if each not in table.key] or columns:
            sets = ", ".join(f"{column} = {column} {change}" for column in columns)
            yield name, f"UPDATE {table.name} SET {sets}"


DAMAGES = {f"{table.name} {how}": sql for table in engine.TABLES for how, sql in damages(table)}


@pytest.fixture
def two_days(clock, ledger):
    play(ledger, "5h 9c 7d", {"ann": 25})
    ledger.count_tray("T1", 4_950_00, day=FIRST + DAY)
    clock.tick(DAY)
    ledger.close_day(reason="x")
    ledger.buy_in("ann", 5_00, ref="once")
    ledger.adjust("bo", 5_00, reason="x")
    ledger.reverse(5, reason="x")
    ledger.buy_in("bo", 500_00, table="T1")
    play(ledger, "2h 9c Kd", {"ann": 10})
    ledger.count_tray("T1", 4_960_00, day=FIRST + 2 * DAY)
    ledger.drop("T1", 500_00, day=FIRST + DAY)
    ledger.ante("T2", "ann", 5_00)
    clock.tick(DAY)
    Path("slips.csv").write_text(SLIPS)
    Path("hands.csv").write_text(HANDS)


@pytest.mark.parametrize(
    ("engine", "damage"),
    [*(("sqlite", each) for each in DAMAGES), ("postgres", "hands emptied")],
    indirect=["engine"],
)
def test_no_write_spoils_the_log(two_days, location, damage):
    run(location, DAMAGES[damage])
    # A ledger that was open would remember what the log gave.
    with Attended.open(location, **MANAGER) as ledger:
        for write in WRITES:
            with suppress(LedgerError):
                write(ledger)
        ledger.rebuild()
        assert ledger.audit().findings == ()


def test_every_one_of_those_writes_but_the_overdraft_is_good_on_a_sound_ledger(two_days, ledger):
    refusals = []
    for write in WRITES:
        try:
            write(ledger)
        except LedgerError as refusal:
            refusals.append(refusal.code)
    assert refusals == ["insufficient_bankroll", "day_not_over"]
