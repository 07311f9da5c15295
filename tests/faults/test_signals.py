"""Ctrl-C, and output that nobody takes."""

import json
import os
import signal
import subprocess
import sys
from itertools import count

import pytest

from reddog_cli.app import run
from tests.faults.processes import in_a_child
from tests.support import PROGRAM


def interrupted_at(call, shell, line):
    """Runs the line with a real SIGINT at that call of the ledger's own code. Also counts them."""
    calls = count(1)

    def watch(frame, event, _):
        if event == "call" and "reddog_ledger" in frame.f_code.co_filename and next(calls) == call:
            signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.setprofile(watch)
    try:
        return shell.attempt(line), next(calls)
    finally:
        sys.setprofile(None)
        signal.signal(signal.SIGINT, before)


def test_ctrl_c_at_any_moment_of_a_write_leaves_all_of_it_or_none(shell):
    line = "buy-in ann 1 --json --ref {}"
    shell(line.format("warm"))
    _, calls = interrupted_at(0, shell, line.format("counted"))
    held = shell.json("bankroll ann")["bankrolls"][0]["balance"]
    for times, call in enumerate([*range(1, calls - 2, calls // 12), calls - 2], 1):
        ran, _ = interrupted_at(call, shell, line.format(call))
        assert (ran.status, json.loads(ran.err)["error"]["code"]) == (130, "interrupted")
        assert json.loads(shell(line.format(call)))["balance"] == held + times * 1_00
    assert shell.json("audit")["ok"]


@pytest.mark.parametrize(
    "line", ["rebuild", "import hands hands.csv", "backup out", "init --db new"]
)
def test_ctrl_c_in_long_work_leaves_nothing_behind(shell, tmp_path, line):
    head, files = shell.json("audit")["head"], sorted(tmp_path.rglob("*"))
    ran, _ = interrupted_at(150, shell, line)
    assert (ran.status, ran.err.split()[0]) == (130, "Interrupted.")
    assert sorted(tmp_path.rglob("*")) == files
    assert shell.json("audit")["head"] == head


def test_a_reader_that_has_left_is_no_fault(shell):
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*PROGRAM, "player", "add", "cy"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (0, b"")
    shell("bankroll cy")


@pytest.mark.parametrize("arguments", [["--help"], ["report", "daily"], ["--version"]])
@pytest.mark.parametrize(("output", "status"), [("closed", 0), ("full", 4)])
def test_output_that_cannot_be_written_is_no_crash(house, arguments, output, status):
    def attempt():
        reader, writer = os.pipe()
        os.close(reader)
        sys.stdout = os.fdopen(
            writer if output == "closed" else os.open("/dev/full", os.O_WRONLY), "w"
        )
        return run(arguments)

    assert in_a_child(attempt) == status
