"""The Python API, on projections that hold values which the ledger never wrote."""

from datetime import date

import pytest

from reddog_ledger import Approver, Ledger, LedgerError
from reddog_ledger.projections import engine
from reddog_ledger.reports import lists
from tests.faults.scene import OPENING
from tests.faults.test_damage import fill_with
from tests.support import refused, sql

DAY = date(2026, 3, 4)
CALLS = (
    lambda ledger: ledger.bankrolls(),
    lambda ledger: ledger.bankroll("ann", as_of=OPENING),
    lambda ledger: ledger.tables(),
    lambda ledger: ledger.hands(),
    lambda ledger: ledger.hand("T1-1"),
    lambda ledger: ledger.daily_report(DAY),
    lambda ledger: ledger.cash_report(DAY),
    lambda ledger: ledger.exceptions_report(date(2026, 3, 5)),
    lambda ledger: ledger.statement("ann"),
    lambda ledger: ledger.fairness_report(),
    lambda ledger: ledger.export("out.journal"),
    lambda ledger: ledger.evidence("T1-1"),
    lambda ledger: ledger.checkpoint(),
    lambda ledger: ledger.buy_in("ann", 5_00),
    lambda ledger: ledger.count_tray("T1", 5_00),
    lambda ledger: ledger.void("T1-1", reason="x", approver=Approver("sue", "2222")),
)


@pytest.fixture
def ledger(house):
    with Ledger.open(house, by="mia", pin="1111") as ledger:
        yield ledger


@pytest.mark.parametrize("garbage", ["junk", None, b"\xff", 1.5])
def test_garbage_gives_a_ledger_error_that_advises_a_rebuild(house, ledger, garbage):
    fill_with(house, engine.TABLES, garbage)
    refusals = []
    for call in CALLS:
        try:
            call(ledger)
        except LedgerError as error:
            refusals.append(error)
    assert len(refusals) > 5
    assert [str(each) for each in refusals if "reddog rebuild" not in each.advice] == []
    ledger.rebuild()
    assert ledger.audit().ok


def test_a_stored_hand_that_is_not_in_the_log_advises_a_rebuild(house, ledger):
    sql(house, "UPDATE OR IGNORE hands SET table_id = 'junk'")
    with refused("ledger_damaged", "reddog rebuild"):
        ledger.fairness_report()


def test_the_callers_own_mistakes_are_not_called_damage(house, ledger):
    fill_with(house, engine.TABLES, "junk")
    with pytest.raises(TypeError):
        ledger.buy_in("ann")
    with pytest.raises((TypeError, AttributeError)):
        ledger.daily_report("yesterday")
    with pytest.raises(ZeroDivisionError):
        ledger.audit(progress=lambda *_: 1 / 0)


def test_a_fault_in_reddog_on_a_sound_ledger_is_not_called_damage(ledger, monkeypatch):
    monkeypatch.setattr(lists, "tables", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ledger.tables()
