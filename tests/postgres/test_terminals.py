"""A floor whose terminals connect as the terminal role, each with key files of its own."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from tests.postgres.server import PASSWORD
from tests.support import ROOT, WORKED_COUNTS, WORKED_DAY, balances, deal_a_spread, refused

THE_REST = """
    import players examples/players.csv
    table open T3 --cards physical
    import cage examples/cage.csv
    import hands examples/hands.csv
    correct T1-1 5h 9c 2d --reason misread
    void T1-3 --reason misdeal
    adjust ann 5 --reason goodwill
    reverse 5 --reason 'wrong player'
    dispute open T1-1 ann 25 --claim 'not paid'
    player exclude bo --reason asked
    player forget p1042
    checkpoint -o kept.txt
    evidence T1-1 -o hand.json
    verify hand.json --checkpoint kept.txt
    report daily -o daily.html
    export -o books.journal
    backup copy.db
    rebuild
    audit --checkpoint kept.txt
"""


def test_the_terminal_role_is_enough_for_a_whole_day(terminal, reddog, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", "examples")
    monkeypatch.setenv("REDDOG_DB", terminal)
    reddog(WORKED_DAY + WORKED_COUNTS.lstrip("\n"))
    [table] = reddog.json("report daily")["tables"]
    assert (table["win"], table["counted_win"], table["over_short"]) == (40_00, 35_00, -5_00)
    for line in THE_REST.strip().splitlines():
        assert PASSWORD not in reddog(f"{line} --json")
    written = [file for file in Path().iterdir() if file.is_file()]
    assert not [file for file in written if PASSWORD.encode() in file.read_bytes()]


@pytest.fixture
def elsewhere(terminal, monkeypatch):
    @contextmanager
    def sit_down():
        with monkeypatch.context() as patch, Ledger.open(terminal) as other:
            patch.setenv("REDDOG_KEY_DIR", "other-keys")
            yield other

    return sit_down


def test_another_terminal_can_void_an_open_hand_and_cannot_see_its_cards(ledger, elsewhere):
    hand = deal_a_spread(ledger)
    before = ledger.bankroll("ann")
    with elsewhere() as other:
        with refused("dealing_key_lost"):
            other.draw("T2")
        assert other.void(hand.hand, reason="The terminal failed").seed is None
        deal_a_spread(other, player="bo")
        assert other.draw("T2").status == "settled"
    assert balances(ledger)["ann"] * 100 == before.balance + before.in_play
    audit = ledger.audit()
    assert (audit.ok, audit.unrevealed) == (True, (hand.hand,))


def test_with_a_copy_of_the_dealing_key_another_terminal_finishes_the_hand(ledger, elsewhere):
    hand, key = deal_a_spread(ledger), ledger.info().key_files[0]
    with elsewhere() as other:
        shutil.copy(key, other.info().key_files[0])
        assert other.draw("T2").status == "settled"
    assert ledger.replay(hand.hand).ok


def test_a_terminal_without_the_signing_key_closes_its_table_unsigned(ledger, elsewhere):
    with elsewhere() as other:
        assert "No checkpoint" in " ".join(other.close_table("T2").warnings)
    assert ledger.checkpoint().size == ledger.info().records


def test_keys_are_kept_in_the_accounts_own_folder_unless_told(location, tmp_path, monkeypatch):
    monkeypatch.delenv("REDDOG_KEY_DIR")
    monkeypatch.setenv("HOME", str(tmp_path))
    with Ledger.create(location) as ledger:
        files = list(map(Path, ledger.info().key_files))
    assert files == sorted((tmp_path / ".local/share/reddog").iterdir())
