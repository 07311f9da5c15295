"""A ledger's file is moved, replaced or linked while a program has it open."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_ledger.store import lock
from tests.faults.processes import child
from tests.scenes import books_of
from tests.support import balances, in_a_process, refused


@pytest.fixture
def ledger(unstaffed):
    """The file's only connection. The house with staff keeps a second one open."""
    return unstaffed


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(lock, "PATIENCE", 0.5)


def ann_in(path):
    with Ledger.open(path) as ledger:
        assert ledger.audit().ok
        return balances(ledger)["ann"]


@pytest.mark.parametrize("acts_again", [True, False])
def test_a_moved_ledger_takes_no_write_and_keeps_those_it_answered(ledger, path, acts_again):
    moved = path.rename("moved.db")
    with refused("ledger_moved", "another name"):
        Ledger.open(moved)
    if acts_again:
        with refused("ledger_moved", "Nothing was written"):
            ledger.buy_in("ann", 1_00)
    ledger.close()
    assert ann_in(moved) == 1_000


def test_a_ledger_whose_folder_is_moved_keeps_its_writes(house, tmp_path):
    with Ledger.open(house, by="mia", pin="1111") as ledger:
        balance = ledger.buy_in("ann", 1_00).balance
        folder = house.parent.rename(tmp_path / "elsewhere")
        with refused("ledger_moved"):
            ledger.buy_in("ann", 1_00)
    assert ann_in(folder / house.name) == balance / 100


def test_a_replaced_ledger_is_not_mixed_with_the_one_that_is_open(ledger, path):
    ledger.backup("copy")
    Ledger.restore("copy", "restored.db")
    ledger.buy_in("ann", 1_00)
    Path("restored.db").replace(path)
    with refused("ledger_moved", "has replaced"):
        Ledger.open(path)
    with refused("ledger_moved"):
        ledger.buy_in("ann", 1_00)
    with refused("ledger_moved"):
        ledger.bankrolls()
    ledger.close()
    assert ann_in(path) == 1_000


def test_a_ledger_that_is_moved_aside_for_another_keeps_its_writes_and_spoils_nothing(ledger, path):
    ledger.backup("copy")
    Ledger.restore("copy", "restored.db")
    with Ledger.open(path) as idle:
        ledger.buy_in("ann", 1_00)
        aside = path.rename("aside.db")
        Path("restored.db").rename(path)
        with refused("ledger_moved"):
            ledger.bankrolls()
        with Ledger.open(path) as new:
            new.buy_in("ann", 5_00)
            idle.close()
    assert (ann_in(aside), ann_in(path)) == (1_001, 1_005)


def test_a_ledger_that_is_never_closed_keeps_its_writes_through_a_move(ledger, path):
    ledger.close()
    script = (
        "import os, reddog_ledger\n"
        "ledger = reddog_ledger.Ledger.open('reddog.db')\n"
        "ledger.buy_in('ann', 1_00)\n"
        "os.rename('reddog.db', 'moved.db')\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert ann_in("moved.db") == 1_001


def test_after_a_kill_a_copy_of_the_folder_opens_and_a_replacement_does_not(ledger, path, tmp_path):
    def write(pipe):
        own = Ledger.open(path)
        pipe.send(own.buy_in("ann", 1_00).position)
        pipe.recv()

    ledger.close()
    shutil.copy(path, "older.db")
    with child(write) as (_, pipe):
        pipe.recv()
    assert ann_in(shutil.copytree(tmp_path, tmp_path / "copy") / path.name) == 1_001
    Path("older.db").replace(path)
    with refused("ledger_moved", "has replaced"):
        Ledger.open(path)


def test_a_smaller_backup_copied_over_an_open_ledger_is_noticed(ledger, path):
    ledger.backup("copy")
    ledger.rebuild()
    ledger.forget_player("bo")  # This empties the write-ahead file into the ledger, which grows.
    shutil.copyfile("copy", path)
    with refused("ledger_moved"):
        ledger.buy_in("ann", 1_00)


def test_a_move_during_a_write_is_not_answered_as_a_success(ledger, path):
    with refused("ledger_moved", "unknown"), books_of(ledger).db.writing():
        path.rename("moved.db")


@pytest.mark.parametrize("endings", [["-wal"], ["-wal", "-shm"]])
def test_deleted_side_files_lose_no_answered_write(ledger, path, endings):
    for ending in endings:
        Path(f"{path}{ending}").unlink()
    with refused("ledger_moved"):
        Ledger.open(path)
    with refused("ledger_moved"):
        ledger.buy_in("ann", 1_00)
    ledger.close()
    assert ann_in(path) == 1_000


def test_a_second_hard_link_is_refused_while_the_first_name_is_open(ledger, path):
    Path("link.db").hardlink_to(path)
    ran = in_a_process("buy-in ann 5 --db link.db")
    assert (ran.status, "another name" in ran.err) == (4, True)


def test_a_ledger_with_a_second_hard_link_is_read_and_not_written(ledger, path):
    Path("link.db").hardlink_to(path)
    with refused("ledger_moved", "Remove the other link"):
        ledger.buy_in("ann", 1_00)
    assert balances(ledger)["ann"] == 1_000
    Path("link.db").unlink()
    assert ledger.buy_in("ann", 1_00).balance == 1_001_00


def test_a_symbolic_link_is_the_same_ledger(ledger, path):
    Path("link.db").symlink_to(path)
    with Ledger.open("link.db") as linked:
        linked.buy_in("ann", 1_00)
    assert balances(ledger)["ann"] == 1_001
