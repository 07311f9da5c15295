"""The console as a process of its own, in a real terminal."""

import os
import shlex
import shutil
import signal
import subprocess
import time

import pytest

from tests.cli.console.support import antes, on_a_pty
from tests.support import AS_THE_MANAGER, PROGRAM, balances, require


@pytest.fixture
def signed_out(staffed, monkeypatch):
    """The environment names nobody."""
    for name in AS_THE_MANAGER:
        monkeypatch.delenv(name)


@pytest.fixture
def tmux(tmp_path):
    require(shutil.which("tmux"), "tmux")

    def tmux(*arguments, check=True):
        # A relative name, as a socket's path must be short.
        command = ["tmux", "-u", "-S", "tmux.socket", "-f", os.devnull, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=check)
        return done.stdout

    yield tmux
    tmux("kill-server", check=False)


def once_it_shows(tmux, text):
    deadline = time.monotonic() + 60
    while text not in (screen := tmux("capture-pane", "-p")):
        assert time.monotonic() < deadline, screen
        time.sleep(0.1)
    return screen


def test_killed_mid_hand_it_reopens_on_the_same_hand(ledger, location, tmux):
    console = "exec " + shlex.join(["env", "PYTHONUTF8=1", *PROGRAM, "console", "T1"])
    console += f" --db {shlex.quote(location)}"
    tmux("new-session", "-d", "-x80", "-y24", console, ";", "set", "remain-on-exit", "on")
    once_it_shows(tmux, "ANTES, PLEASE")
    tmux("send-keys", "-l", "a ann 25 bo 19\x7f0\rd 5h 9c\rr 1\r")
    once_it_shows(tmux, "Raise: ann 25.")
    os.kill(int(tmux("display", "-p", "#{pane_pid}")), signal.SIGKILL)
    tmux("respawn-pane", "-k", console)
    assert "SPREAD 3" in once_it_shows(tmux, "RAISES?")
    tmux("send-keys", "-l", "t 7d\r")
    assert "pay 100  1×100" in once_it_shows(tmux, "PLAYERS WIN")
    assert balances(ledger) == {"ann": 1_100, "bo": 1_020}


def test_plain_mode_at_a_terminal_asks_for_the_pin_and_does_not_echo_it(
    staffed, signed_out, location
):
    with on_a_pty("T1", "--plain", "--db", location, "--by", "dealer") as terminal:
        terminal.wait_for("PIN of dealer: ")
        terminal.send("dealer-pin\n")
        terminal.wait_for("Type ? for help")
        terminal.send("a ann 5\nq\n")
        terminal.wait_for("Ante: ann 5.")
        assert terminal.process.wait(60) == 0
    assert b"dealer-pin" not in terminal.received
    assert b"\x1b" not in terminal.received
    assert antes(staffed) == {"ann": 5}


def test_an_escape_typed_ahead_acknowledges_nothing(ledger, location):
    with on_a_pty("T1", "--db", location) as terminal:
        terminal.wait_for("ANTES, PLEASE")
        terminal.send("a ann 5\rd 5h 9c\rr 1 2\r\x1b\x03t 7d\r")
        terminal.wait_for("not carried out")
        assert ledger.latest_hand("T1").status == "dealt"
        time.sleep(0.5)
        terminal.send("\x1b")
        terminal.wait_for("third card")
        terminal.send("r 1\rt 7d\r")
        terminal.wait_for("PLAYERS WIN")
    assert balances(ledger)["ann"] == 1_020


def test_in_plain_lines_an_ok_typed_ahead_acknowledges_nothing(ledger, location):
    with on_a_pty("T1", "--plain", "--db", location) as terminal:
        terminal.wait_for("Type ? for help")
        terminal.send("a ann 5\nd 5h 9c\nr 1 2\nok\nt 7d\n")
        terminal.wait_for("after a refusal.\r\nNothing deals or draws until you type ok.")
        assert ledger.latest_hand("T1").status == "dealt"
        terminal.send("ok\nr 1\nt 7d\n")
        terminal.wait_for("settled")
    assert balances(ledger)["ann"] == 1_020


def test_in_plain_lines_a_pin_typed_for_a_staff_id_is_not_echoed(signed_out, location):
    with on_a_pty("T1", "--plain", "--db", location) as terminal:
        terminal.wait_for("Your staff id: ")
        terminal.send("dealer-pin\n")
        terminal.wait_for("Nobody on the staff")
    assert b"dealer-pin" not in terminal.received


def test_it_plays_without_colour_and_leaves_when_its_terminal_is_gone(ledger, location):
    with on_a_pty("T1", "--db", location, NO_COLOR="1") as terminal:
        terminal.wait_for("ANTES, PLEASE")
        terminal.send("a ann 5\rd 5h 9c\rt 2d\r")
        terminal.wait_for("HOUSE WINS")
        terminal.hang_up()
        assert terminal.process.wait(30) is not None


FAULT = """
from reddog_ledger.game import play

def broken(seed, *_):
    secret = "LIVE" + "SEED"
    raise ValueError(secret, seed.hex())

play.top_cards = broken
"""


def test_a_crash_shows_no_values_and_textual_keeps_no_log_of_keys(ledger, location, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(FAULT)
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    variables = {"PYTHONPATH": path, "TEXTUAL_DEBUG": "1", "TEXTUAL_LOG": "textual.log"}
    with on_a_pty("T2", "--db", location, **variables) as terminal:
        terminal.wait_for("ANTES, PLEASE")
        terminal.send("a ann 5\rd\r")
        terminal.wait_for("reopens on the same hand")
        assert terminal.process.wait(60) == 4
    shown = terminal.received.decode()
    assert "The console stopped (ValueError, reddog_ledger." in shown
    assert "LIVESEED" not in shown
    assert ledger.void("T2-1", reason="To learn the seed").seed[:16] not in shown
    assert not list(tmp_path.glob("*.log"))
