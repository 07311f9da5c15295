import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path

import pytest

from reddog_ledger.store import workers
from reddog_ledger.store.workers import WorkerPool
from tests.faults.processes import FORK
from tests.support import balances, refused

BUY_IN_AND_AUDIT = """
from reddog_ledger import Ledger
from reddog_ledger.store import workers

workers.wanted_for = lambda records: 2 if records else 0
with Ledger.open("reddog.db", by="manager", pin="manager-pin") as ledger:
    ledger.buy_in("ann", 5_00)
    ledger.rebuild()
    print(ledger.audit().ok)
"""
WORK_FOR_EVER = """
import itertools, time
from reddog_ledger.store import workers

def jobs():
    yield from [(0.01,)] * 2
    print("starting", flush=True)
    yield from [(0.01,)] * 50
    print("working", flush=True)
    yield from itertools.repeat((0.01,))

workers.wanted_for = lambda records: 2
try:
    with workers.WorkerPool(1) as pool:
        list(pool.map(time.sleep, jobs()))
except KeyboardInterrupt:
    print("interrupted")
"""
REDDOG_WITH_A_WORKER = """
from reddog_cli.main import main
from reddog_ledger.store import workers

workers.wanted_for = lambda records: 1
main()
"""


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(workers, "wanted_for", lambda records: 2)
    with WorkerPool(1) as pool:
        yield pool


@contextmanager
def working(stage):
    """A program with workers. Its output ends only when it and all of them have ended."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", WORK_FOR_EVER]
    with subprocess.Popen(command, start_new_session=True, **pipes) as program:
        try:
            assert f"{stage}\n" in iter(program.stdout.readline, "")
            yield program
        finally:
            with suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)


def test_work_is_done_elsewhere_and_comes_back_in_order(pool):
    assert list(pool.map(pow, [(n, 2) for n in range(70)])) == [n * n for n in range(70)]
    assert os.getpid() not in pool.map(os.getpid, [()] * 4)


def test_only_a_few_jobs_are_taken_ahead_of_the_results(pool):
    numbers = count()
    assert list(islice(pool.map(abs, zip(numbers)), 3)) == [0, 1, 2]
    assert next(numbers) < 10


def test_a_short_log_starts_no_worker():
    with WorkerPool(workers.LONG_LOG - 1) as pool:
        assert list(pool.map(os.getpid, [()] * 2)) == [os.getpid()] * 2


def test_a_daemon_process_does_the_work_itself():
    with FORK.Pool(1) as daemons:
        assert daemons.apply(workers.wanted_for, [workers.LONG_LOG]) == 0


def test_what_a_job_raises_is_raised_to_the_caller(pool):
    with pytest.raises(ZeroDivisionError):
        list(pool.map(divmod, [(1, 0)]))


def test_a_killed_worker_is_reported(pool):
    with refused("unexpected_fault", "worker process ended"):
        list(pool.map(signal.raise_signal, [(signal.SIGKILL,)]))


@pytest.mark.parametrize("stage", ["starting", "working"])
def test_ctrl_c_prints_no_traceback_and_leaves_no_worker(stage):
    with working(stage) as program:
        time.sleep(0.1)
        os.killpg(program.pid, signal.SIGINT)
        out, err = program.communicate(timeout=30)
    assert (out.split()[-1], err) == ("interrupted", "")


def test_a_killed_parent_leaves_no_worker():
    with working("working") as program:
        program.kill()
        assert "Traceback" not in program.communicate(timeout=30)[1]


@pytest.mark.parametrize("how", [["script.py"], ["-m", "script"]], ids=["file", "module"])
def test_a_script_with_no_main_guard_is_run_once(ledger, how):
    Path("script.py").write_text(BUY_IN_AND_AUDIT)
    ran = subprocess.run([sys.executable, *how], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("True\n", "")
    assert balances(ledger)["ann"] == 1_005


def test_the_workers_of_a_command_run_no_file_of_the_current_folder(ledger):
    Path("signal.py").write_text("open('was run', 'w')")
    Path("bin").mkdir()
    Path("bin/reddog").write_text(REDDOG_WITH_A_WORKER)
    command = [sys.executable, "bin/reddog", "audit"]
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert not Path("was run").exists()
