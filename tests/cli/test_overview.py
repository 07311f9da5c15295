"""The first look at the commands, and what the Tab key offers."""

import pytest
import typer

from reddog_cli.app import USERS, build


def test_each_command_stands_under_one_user_on_one_screen(reddog):
    listed = " ".join(USERS.values()).split()
    assert sorted(listed) == sorted(typer.main.get_group(build()).commands)
    lines = reddog("--help").splitlines()
    assert len(lines) < 24
    assert max(map(len, lines)) <= 80


def offered(reddog, monkeypatch, shell, line):
    monkeypatch.setenv("_REDDOG_COMPLETE", f"complete_{shell}")
    monkeypatch.setenv("COMP_WORDS", line)
    monkeypatch.setenv("COMP_CWORD", str(len(line.split(" ")) - 1))
    monkeypatch.setenv("_TYPER_COMPLETE_ARGS", line)
    monkeypatch.setenv("_TYPER_COMPLETE_FISH_ACTION", "get-args")
    return reddog.attempt([]).out


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_tab_offers_commands_tables_and_players(ledger, reddog, monkeypatch, shell):
    assert "buy-in" in offered(reddog, monkeypatch, shell, "reddog bu")
    assert "T2" in offered(reddog, monkeypatch, shell, "reddog ante T")
    players = offered(reddog, monkeypatch, shell, "reddog ante T1 a")
    assert ("ann" in players, "bo" in players) == (True, False)


@pytest.mark.parametrize("line", ["raise T1 bo a", "transfer bo a", "hand list --player a"])
def test_tab_offers_players_wherever_one_is_named(ledger, reddog, monkeypatch, line):
    assert offered(reddog, monkeypatch, "bash", f"reddog {line}").split() == ["ann"]


def test_tab_offers_nothing_and_makes_nothing_without_a_ledger(reddog, monkeypatch, path):
    assert offered(reddog, monkeypatch, "bash", "reddog ante T").strip() == ""
    assert not path.exists()
