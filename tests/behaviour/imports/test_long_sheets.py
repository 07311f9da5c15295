"""An import holds the write lock, and stores its records a page at a time."""

import pytest

from reddog_ledger.projections import tree
from reddog_ledger.store import log
from tests.sheets.saving import CAGE, HANDS, saved
from tests.support import balances, refused

pytestmark = pytest.mark.usefixtures("clock")

WINS = [f"T1,{number},2026-03-04 14:00,ann,10,,2h,Kc,7d" for number in range(1, 6)]


def test_a_sheet_of_over_2000_rows_waits_until_no_table_is_open(ledger):
    ids = [f"p{number}," for number in range(2_001)]
    with refused("tables_open", "2,001 rows would hold up play at T1, T2"):
        ledger.import_players(saved("id,name", *ids))
    assert ledger.import_players(saved("id,name", *ids[1:])).added == 2_000
    ledger.close_table("T1")
    ledger.close_table("T2")
    assert ledger.import_players(saved("id,name", *ids)).added == 1


def test_a_fault_in_a_late_row_takes_back_the_pages_before_it(ledger, monkeypatch):
    monkeypatch.setattr(log, "PAGE", 4)
    ledger.import_cage(saved(CAGE, "9,2026-03-04 14:00,bo,buy-in,7"))
    sheet = saved(CAGE, *(f"{number},2026-03-04 14:00,ann,buy-in,5" for number in range(1, 10)))
    with refused("rows_refused", "Row 10, column slip"):
        ledger.import_cage(sheet)
    assert balances(ledger) == {"ann": 1_000, "bo": 1_007}


def test_a_fault_while_storing_leaves_nothing_of_the_import(ledger, monkeypatch):
    head = ledger.info().head
    with monkeypatch.context() as patch:
        patch.setattr(tree, "grow", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            ledger.import_hands(saved(HANDS, *WINS))
    assert ledger.info().head == head
    assert ledger.import_hands("sheet.csv").added == 5
    assert ledger.audit().ok
