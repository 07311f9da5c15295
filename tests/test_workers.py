import os
import subprocess
import sys
from contextlib import suppress

import pytest

from reddog_ledger import workers
from reddog_ledger.workers import Crew


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(workers, "wanted_for", lambda records: 2 if records else 0)


def is_running(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, 0)
        return True
    return False


def test_work_is_done_elsewhere_and_comes_back_in_order():
    with Crew(1) as crew:
        assert list(crew.map(pow, [(n, 2) for n in range(7)])) == [n * n for n in range(7)]
        assert len(set(crew.map(os.getpid, [()] * 4)) - {os.getpid()}) == 2


def test_a_short_log_starts_no_worker():
    with Crew(0) as crew:
        assert list(crew.map(os.getpid, [()] * 2)) == [os.getpid()] * 2


def test_a_fault_in_the_work_is_raised_to_the_caller():
    with Crew(1) as crew, pytest.raises(ZeroDivisionError):
        list(crew.map(divmod, [(4, 2), (1, 0), (9, 3)]))


def test_the_work_of_a_killed_worker_is_still_done():
    with Crew(1) as crew:
        first, second = crew.map(os.getpid, [()] * 2)
        os.kill(first, 9)
        assert list(crew.map(os.getpid, [()] * 4)) == [os.getpid(), second] * 2


@pytest.mark.parametrize("python", [None, "/no/such/python", "/bin/echo"])
def test_the_work_is_done_in_place_where_no_worker_can_start(monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    with Crew(1) as crew:
        assert list(crew.map(abs, [(-1,), (-2,), (-3,)])) == [1, 2, 3]


def test_ctrl_c_leaves_no_worker_behind():
    with suppress(KeyboardInterrupt), Crew(1) as crew:
        pids = list(crew.map(os.getpid, [()] * 2))
        assert all(map(is_running, pids))
        raise KeyboardInterrupt
    assert not any(map(is_running, pids))


def test_a_script_with_no_main_guard_is_run_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\n"
        "from reddog_ledger import workers\n"
        "workers.wanted_for = lambda records: 1\n"
        "with workers.Crew(1) as crew:\n"
        "    print(list(crew.map(os.getppid, [()])) == [os.getpid()])\n"
    )
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("True\n", "")
