import os
import signal
import time
from contextlib import ExitStack, closing

import locket
import pytest

from reddog_ledger import Ledger, Refused
from reddog_ledger.store import lock
from reddog_ledger.store.engines import open_database
from tests.faults.crowd import crowd
from tests.faults.processes import FORK, child
from tests.scenes import books_of
from tests.support import MANAGER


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


def test_a_writer_that_never_pauses_starves_no_other(ledger, path):
    def hog(pipe):
        with closing(open_database(path)) as db:
            pipe.send("writing")
            while True:
                with db.writing():
                    time.sleep(0.05)

    with child(hog) as (_, pipe):
        pipe.recv()
        began = time.monotonic()
        for _ in range(10):
            ledger.buy_in("ann", 1_00)
        assert time.monotonic() - began < lock.PATIENCE


def test_a_writer_that_is_stopped_while_it_waits_is_passed_over(ledger, path, monkeypatch):
    def wait(pipe):
        with Ledger.open(path, **MANAGER) as own:
            pipe.recv()
            own.buy_in("bo", 1_00)

    with child(wait) as (waiter, pipe):
        with books_of(ledger).db.writing():
            pipe.send("go")
            wait_until_taken(f"{path}{lock.TURNSTILE}")
            os.kill(waiter.pid, signal.SIGSTOP)
            os.waitpid(waiter.pid, os.WUNTRACED)
        monkeypatch.setattr(lock, "PATIENCE", 0.2)
        assert ledger.buy_in("ann", 1_00).balance == 1_001_00


def wait_until_taken(file):
    for _ in range(1_000):
        try:
            with locket.lock_file(file, timeout=0, retry_period=0):
                pass
        except locket.LockError:
            return
        time.sleep(0.005)
    pytest.fail("Nobody took the lock.")
