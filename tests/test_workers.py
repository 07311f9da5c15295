import gc
import os
import subprocess
import sys
from contextlib import suppress

import pytest

from reddog_ledger import workers
from reddog_ledger.workers import WorkerPool


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(workers, "wanted_for", lambda records: 2 if records else 0)


def is_running(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, 0)
        return True
    return False


def test_work_is_done_elsewhere_and_comes_back_in_order():
    with WorkerPool(1) as pool:
        assert list(pool.map(pow, [(n, 2) for n in range(7)])) == [n * n for n in range(7)]
        assert len(set(pool.map(os.getpid, [()] * 4)) - {os.getpid()}) == 2


def test_a_short_log_starts_no_worker():
    with WorkerPool(0) as pool:
        assert list(pool.map(os.getpid, [()] * 2)) == [os.getpid()] * 2


def test_a_fault_that_only_a_worker_meets_is_raised_to_the_caller():
    with WorkerPool(1) as pool, pytest.raises(ZeroDivisionError) as raised:
        list(pool.map(eval, [(f"1 / (__import__('os').getpid() == {os.getpid()})",)]))
    assert "In a worker" in raised.value.__notes__[0]


def test_a_killed_worker_is_reported_and_its_work_is_still_done(caplog):
    with WorkerPool(1) as pool:
        first, second = pool.map(os.getpid, [()] * 2)
        os.kill(first, 9)
        assert list(pool.map(os.getpid, [()] * 4)) == [os.getpid(), second] * 2
    assert ["exit status -9" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("python", [None, "/no/such/python", "/bin/echo"])
def test_a_worker_that_cannot_start_is_reported_and_its_work_is_still_done(
    monkeypatch, caplog, python
):
    monkeypatch.setattr(sys, "executable", python)
    with WorkerPool(1) as pool:
        assert list(pool.map(abs, [(-1,), (-2,), (-3,)])) == [1, 2, 3]
    assert len(caplog.messages) == 2


def test_the_callers_garbage_collector_is_left_alone():
    before = gc.get_threshold(), gc.isenabled()
    with WorkerPool(1):
        assert (gc.get_threshold(), gc.isenabled()) == before


def test_ctrl_c_leaves_no_worker_behind():
    with suppress(KeyboardInterrupt), WorkerPool(1) as pool:
        pids = list(pool.map(os.getpid, [()] * 2))
        assert all(map(is_running, pids))
        raise KeyboardInterrupt
    assert not any(map(is_running, pids))


def test_a_script_with_no_main_guard_is_run_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\n"
        "from reddog_ledger import workers\n"
        "workers.wanted_for = lambda records: 1\n"
        "with workers.WorkerPool(1) as pool:\n"
        "    print(list(pool.map(os.getppid, [()])) == [os.getpid()])\n"
    )
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("True\n", "")
