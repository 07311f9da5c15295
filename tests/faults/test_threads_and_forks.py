"""One `Ledger` in the hands of several threads, or of a forked child."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from reddog_ledger import Ledger
from reddog_ledger.store import lock
from reddog_ledger.store.engines import open_database
from tests.faults.processes import child, in_a_child
from tests.scenes import books_of
from tests.support import balances, refused

on_both_engines = pytest.mark.parametrize("engine", ["sqlite", "postgres"], indirect=True)

FORK_AND_EXIT = """
import os, sys
from reddog_ledger import Ledger

def fork():
    if not (pid := os.fork()):
        sys.exit()
    assert os.waitpid(pid, 0)[1] == 0

with Ledger.open(sys.argv[1]) as ledger:
    ledger.buy_in("ann", 1_00)
    fork()
    with ledger._direct() as own, own.books.db.writing():
        own.books.db.run("INSERT INTO names VALUES ('player', 'ann', 'Ann')", [()])
        fork()
    ledger.backup("copy", progress=lambda *_: fork())
    ledger.buy_in("ann", 1_00)
"""


@pytest.fixture
def ledger(unstaffed):
    """The file's only connection. The house with staff keeps a second one open."""
    return unstaffed


@on_both_engines
def test_threads_that_share_a_ledger_lose_no_write(ledger):
    def work(number):
        position = ledger.buy_in("ann", 1_00, ref=f"slip {number}").position
        ledger.bankrolls()
        return position

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(work, range(60)))) == 60
    assert balances(ledger)["ann"] == 1_060
    assert ledger.audit().ok


@on_both_engines
def test_a_closed_ledger_says_so(ledger):
    ledger.close()
    with refused("ledger_closed"):
        ledger.buy_in("ann", 1_00)


@on_both_engines
def test_a_call_from_inside_a_transaction_is_refused_and_spoils_nothing(ledger):
    db = books_of(ledger).db
    with db.writing():
        db.run("INSERT INTO names VALUES ('player', 'ann', 'Ann')", [()])
        with refused("ledger_busy", "callback"):
            ledger.bankrolls()
    assert ledger.bankroll("ann").name == "Ann"


@on_both_engines
def test_a_forked_child_is_refused_its_parents_ledger_and_cannot_close_it(ledger):
    def use():
        with refused("forked"):
            ledger.buy_in("ann", 1_00)
        ledger.close()

    in_a_child(use)
    ledger.buy_in("ann", 2_00)
    assert balances(ledger)["ann"] == 1_002


@on_both_engines
def test_a_child_that_exits_harms_nothing_that_its_parent_was_doing(ledger, location, tmp_path):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", FORK_AND_EXIT, location]
    ran = subprocess.run(command, capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, b"")
    assert (ledger.bankroll("ann").name, balances(ledger)["ann"]) == ("Ann", 1_002)
    assert ledger.audit().ok
    assert (tmp_path / "copy").exists()


@on_both_engines
def test_a_childs_own_ledger_keeps_its_writes_when_the_parent_closes(ledger, location):
    def write(pipe):
        own = Ledger.open(location)
        for _ in range(2):
            pipe.send(own.buy_in("ann", 1_00).position)
            pipe.recv()

    with child(write) as (_, pipe):
        pipe.recv()
        ledger.close()
        pipe.send("closed")
        pipe.recv()
    with Ledger.open(location) as again:
        assert balances(again)["ann"] == 1_002


@on_both_engines
def test_a_child_forked_during_a_write_does_not_keep_the_lock(ledger, location, monkeypatch):
    monkeypatch.setattr(lock, "PATIENCE", 1.0)
    with closing(open_database(location)) as db:
        writing = db.writing()
        writing.__enter__()
        with child(lambda _: signal.pause()):
            writing.__exit__(None, None, None)
            assert ledger.buy_in("ann", 1_00).balance == 1_001_00


def test_a_child_that_leaves_a_write_does_not_release_its_parents_lock(ledger, path, monkeypatch):
    monkeypatch.setattr(lock, "PATIENCE", 0.1)

    def wait_and_write(pipe):
        pipe.recv()
        with refused("ledger_busy"), lock.WriteLock(path).held():
            pass
        pipe.send("refused")

    writing = books_of(ledger).db.writing()
    with child(wait_and_write) as (_, pipe), writing:
        in_a_child(lambda: writing.__exit__(SystemExit, SystemExit(), None))
        pipe.send("go")
        assert pipe.recv() == "refused"


def test_a_child_forked_inside_a_transaction_may_not_open_that_file(ledger, path):
    def open_it():
        with refused("forked"):
            Ledger.open(path)

    with books_of(ledger).db.reading():
        in_a_child(open_it)


def test_ledgers_that_are_opened_and_closed_leave_no_descriptors(ledger, path):
    def open_descriptors():
        for _ in range(5):
            Ledger.open(path).close()
        return len(os.listdir("/dev/fd"))  # noqa: PTH208

    assert open_descriptors() >= open_descriptors()
