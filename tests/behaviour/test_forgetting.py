"""A forgotten name is gone from the bytes of the SQLite file and of all beside it."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_ledger.store import lock
from tests.support import MANAGER, dollars, play, refused

NAME = "Zyxwv Ünlikely 名前"


@pytest.fixture
def location(path):
    return str(path)


def on_disk(text):
    # Reading the file drops this process's locks on it, which is harmless with no other process.
    files = filter(Path.is_file, Path().glob("reddog.db*"))
    return any(text.encode() in file.read_bytes() for file in files)


def test_the_name_goes_while_totals_and_the_chain_hold(ledger):
    ledger.add_player("cy", name=NAME, ref="first")
    ledger.buy_in("cy", dollars(200))
    play(ledger, "5h 9c 7d", {"cy": 25})
    kept = ledger.checkpoint().checkpoint
    assert on_disk(NAME)
    assert ledger.forget_player("CY").type == "PlayerForgotten"
    assert not on_disk("Zyxwv")
    [row] = ledger.bankrolls("cy").bankrolls
    assert (row.name, row.balance) == (None, dollars(250))
    assert ledger.audit([kept]).ok


def test_repeating_the_first_command_does_not_bring_the_name_back(ledger):
    ledger.add_player("cy", name=NAME, ref="first")
    ledger.forget_player("cy")
    ledger.add_player("cy", name=NAME, ref="first")
    assert not on_disk("Zyxwv")


def test_the_name_goes_while_other_terminals_have_the_ledger_open(ledger, path):
    with Ledger.open(path, **MANAGER) as cage, Ledger.open(path, **MANAGER) as table:
        cage.add_player("cy", name=NAME)
        assert table.bankrolls("cy").bankrolls[0].name == NAME
        ledger.forget_player("cy")
        assert not on_disk("Zyxwv")
        table.buy_in("cy", dollars(5))
        cage.add_player("di", name="Di")
        assert not on_disk("Zyxwv")


def test_names_go_from_pages_that_were_split_moved_or_overflowed(empty):
    chance, ids = random.Random(1), [f"p{number:03}" for number in range(150)]
    names = {id: f"<{id}名>" * chance.choice([1, 20, 90, 280]) for id in ids}
    for id in chance.sample(ids, len(ids)):
        empty.add_player(id, name=names[id])
    for id in chance.sample(ids, 40):
        empty.forget_player(id)
        assert not on_disk(names.pop(id)[:7])
    assert {row.player: row.name for row in empty.bankrolls().bankrolls if row.name} == names


def test_a_long_read_that_keeps_the_name_is_reported_and_a_second_try_clears_it(
    ledger, path, monkeypatch
):
    ledger.add_player("cy", name=NAME)
    monkeypatch.setattr(lock, "PATIENCE", 0.05)
    with Ledger.open(path, **MANAGER) as manager:
        with closing(sqlite3.connect(path, isolation_level=None)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM names").fetchall()
            with refused("ledger_busy", "same command again"):
                manager.forget_player("cy", ref="erasure-1")
        manager.forget_player("cy", ref="erasure-1")
    assert not on_disk("Zyxwv")


def test_a_later_backup_lacks_the_name_and_an_earlier_one_keeps_it(ledger):
    ledger.add_player("cy", name=NAME)
    ledger.backup("earlier")
    ledger.forget_player("cy")
    ledger.backup("later")
    assert NAME.encode() in Path("earlier").read_bytes()
    assert b"Zyxwv" not in Path("later").read_bytes()


def test_only_a_manager_forgets(staffed):
    staffed.add_player("cy", name=NAME)
    staffed.sign_in("supervisor", "supervisor-pin")
    with refused("not_permitted"):
        staffed.forget_player("cy")
    assert staffed.bankrolls("cy").bankrolls[0].name == NAME
