"""A file that is cut short, has bad pages, or holds values that the ledger never wrote."""

import json
import os
import re
from random import Random

import pytest

from reddog_ledger import Ledger
from reddog_ledger.projections import engine
from reddog_ledger.store import side_tables
from tests.faults.scene import READS, WRITES
from tests.support import refused, sql

ON_STORED_FIGURES = (
    *("bankroll", "bankroll ann --as-of '2026-03-04 15:00'", "table list", "hand list"),
    *("hand show T1-1", "report daily 2026-03-04", "report cash 2026-03-04", "report fairness"),
    *("report exceptions 2026-03-05", "report statement ann", "export -o out.journal"),
    *("evidence T1-1 -o out.json", "checkpoint", "buy-in ann 5"),
    *("table count T1 5 --approver sue", "void T1-1 --as-paid --reason x --approver sue"),
)


def endings(shell, lines):
    """Of each command, its error's code or None. A traceback fails the test."""
    codes = {}
    for line in lines:
        ran = shell.attempt(f"{line} --json")
        codes[line] = json.loads(ran.err)["error"]["code"] if ran.err else None
        assert (ran.status in (0, 1)) if ran.out else (ran.status in (1, 3, 4)), line
    return codes


def spoil_page(path, table):
    [(page,)] = sql(path, "SELECT rootpage FROM sqlite_master WHERE name = ?", table)
    [(size,)] = sql(path, "PRAGMA page_size")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(Random(table).randbytes(size))


def fill_with(path, tables, garbage):
    for table in tables:
        for column in table.values:
            sql(path, f"UPDATE {table.name} SET {column} = ?", garbage)


def test_every_command_works_on_the_sound_ledger(shell):
    assert set(endings(shell, [*READS, *WRITES]).values()) == {None}


@pytest.mark.parametrize(
    ("left", "code"), [(0, "not_a_ledger"), (0.01, "ledger_damaged"), (0.6, "ledger_damaged")]
)
def test_a_file_cut_short_is_named_and_left_as_it_is(house, shell, left, code):
    os.truncate(house, int(house.stat().st_size * left))
    remains = house.read_bytes()
    for line in ("bankroll", "buy-in ann 5", "audit", "rebuild", "backup copy"):
        assert shell.refusal(line) == (4, code), line
    assert shell.refusal("init") == (3, "ledger_exists")
    assert house.read_bytes() == remains


def test_a_bad_page_in_the_log_stops_the_audit_and_is_never_backed_up(house, shell, tmp_path):
    spoil_page(house, "events")
    for line in ("bankroll", "buy-in ann 5", "audit", "backup copy", "export -o copy"):
        assert shell.refusal(line) == (4, "ledger_damaged"), line
    assert not (tmp_path / "copy").exists()


@pytest.mark.parametrize("table", ["movements", "idx_events_stream_version"])
def test_after_a_bad_page_outside_the_log_the_advice_given_loses_nothing(house, shell, table):
    before = shell.json("bankroll")
    spoil_page(house, table)
    ran = shell.attempt("buy-in ann 5")
    assert ran.status == 4
    assert "Restore a new backup" in ran.err
    shell("backup copy\nrestore copy --db new.db")
    assert shell.json("bankroll --db new.db") == before


@pytest.mark.parametrize("garbage", ["junk", None, b"\xff", 1.5])
def test_garbage_in_the_projections_crashes_no_command_and_a_rebuild_mends_it(
    house, shell, garbage
):
    fill_with(house, engine.TABLES, garbage)
    assert "projection_differs" in shell.attempt("audit --json").out
    assert endings(shell, [*READS, *WRITES])["rebuild"] is None
    assert shell.json("audit")["ok"]


@pytest.mark.parametrize("garbage", ["junk", None, b"\xff", 1.5])
def test_a_command_that_garbage_stops_advises_an_audit_or_a_rebuild(house, shell, garbage):
    fill_with(house, engine.TABLES, garbage)
    said = [ran.err for ran in map(shell.attempt, ON_STORED_FIGURES) if ran.status]
    assert len(said) > 5
    assert [each for each in said if not re.search("reddog (audit|rebuild)", each)] == []


def test_a_stored_hand_that_is_not_in_the_log_advises_a_rebuild(house):
    sql(house, "UPDATE OR IGNORE hands SET table_id = 'junk'")
    with Ledger.open(house) as ledger, refused("ledger_damaged", "reddog rebuild"):
        ledger.fairness_report()


def test_garbage_beside_the_log_crashes_no_command_and_signs_nobody_in(house, shell):
    fill_with(house, side_tables.TABLES, b"\xff")
    assert "checkpoint_mismatch" in shell.attempt("audit --json").out
    codes = endings(shell, ["bankroll", "report daily 2026-03-04", "checkpoint", "buy-in ann 5"])
    assert codes["buy-in ann 5"]
    assert codes["checkpoint"]


def test_projections_that_were_dropped_come_back_by_themselves(house, shell):
    before = shell.json("report daily 2026-03-04")
    for table in engine.TABLES:
        sql(house, f"DROP TABLE {table.name}")
    assert shell.json("report daily 2026-03-04") == before
