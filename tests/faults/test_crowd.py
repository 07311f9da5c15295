import os
import signal
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from reddog_ledger import Ledger, Refused, forks
from reddog_ledger.store import lock
from reddog_ledger.store.engines import open_database
from tests.faults.crowd import crowd
from tests.faults.processes import FORK, child, in_a_child, obey_permissions
from tests.support import refused

needs_the_queue = pytest.mark.skipif(sys.platform != "linux", reason="the queue is Linux's")


def test_writers_audits_reports_and_backups_share_one_file(tmp_path):
    night = crowd(tmp_path, writers=4, seconds=1)
    assert min(night.commits) >= 3
    assert min(night.rounds.values()) >= 1


def test_of_tables_that_race_for_the_last_chips_one_gets_them(path):
    tables, start = ["T1", "T2", "T3"], FORK.Barrier(3, timeout=60)
    with Ledger.create(path) as ledger:
        ledger.add_player("ann")
        ledger.buy_in("ann", 100_00)
        for table in tables:
            ledger.open_table(table)

    def ante(pipe, table):
        with Ledger.open(path) as ledger:
            ledger.bankroll("ann")  # each has seen that the chips are there
            start.wait()
            try:
                pipe.send(ledger.ante(table, "ann", 100_00).status)
            except Refused as refusal:
                pipe.send(refusal.code)

    with ExitStack() as stack:
        pipes = [stack.enter_context(child(ante, table))[1] for table in tables]
        answers = sorted(pipe.recv() for pipe in pipes)
    assert answers == ["betting", "insufficient_bankroll", "insufficient_bankroll"]


@pytest.mark.parametrize("ending", [signal.SIGCONT, signal.SIGKILL])
def test_a_stopped_writer_holds_up_writers_with_a_clear_error_and_readers_not_at_all(
    house, shell, monkeypatch, ending
):
    def write(_):
        with closing(open_database(house)) as db, db.writing():
            signal.raise_signal(signal.SIGSTOP)

    with child(write) as (stuck, _):
        os.waitpid(stuck.pid, os.WUNTRACED)
        with monkeypatch.context() as impatient:
            impatient.setattr(lock, "PATIENCE", 0.1)
            assert shell.refusal("buy-in ann 5") == (4, "ledger_busy")
        assert shell.json("audit")["ok"]
        os.kill(stuck.pid, ending)
        shell("buy-in ann 5")
    assert shell.json("audit")["ok"]


@needs_the_queue
def test_writers_are_served_in_the_order_in_which_they_came(tmp_path):
    file, served = tmp_path / "lock", []

    def write(name):
        held = lock.acquire(file)
        served.append(name)
        forks.close(held)

    held = lock.acquire(file)
    waiters = [threading.Thread(target=write, args=(name,)) for name in range(4)]
    for queued, waiter in enumerate(waiters, 1):
        waiter.start()
        wait_for_waiters(file, queued)
    forks.close(held)
    write("again")
    for waiter in waiters:
        waiter.join()
    assert served == [0, 1, 2, 3, "again"]


@needs_the_queue
def test_a_writer_that_is_stopped_in_the_queue_is_passed_over(tmp_path, monkeypatch):
    def wait(pipe):
        pipe.recv()
        lock.acquire(tmp_path / "lock")

    with child(wait) as (waiter, pipe):
        held = lock.acquire(tmp_path / "lock")
        pipe.send("go")
        wait_for_waiters(tmp_path / "lock", 1)
        os.kill(waiter.pid, signal.SIGSTOP)
        os.waitpid(waiter.pid, os.WUNTRACED)
        forks.close(held)
        monkeypatch.setattr(lock, "PATIENCE", 0.2)
        held = lock.acquire(tmp_path / "lock")
        with refused("ledger_busy"):
            lock.acquire(tmp_path / "lock")
        forks.close(held)


def test_a_lock_file_of_another_account_still_keeps_writers_apart(tmp_path):
    def write_twice():
        obey_permissions()
        lock.PATIENCE = 0.05
        lock.acquire(tmp_path / "lock")
        with refused("ledger_busy"):
            lock.acquire(tmp_path / "lock")

    (tmp_path / "lock").touch(0o444)
    in_a_child(write_twice)


def wait_for_waiters(file, how_many):
    mark, deadline = f":{file.stat().st_ino} ", time.monotonic() + lock.PATIENCE
    while True:
        locks = Path("/proc/locks").read_text().splitlines()
        if sum("->" in line and mark in line for line in locks) >= how_many:
            return
        assert time.monotonic() < deadline
        time.sleep(0.005)
