"""What the server's role can do, and where its keys are."""

import shutil
from pathlib import Path

from reddog_ledger import Ledger
from tests.postgres.server import PASSWORD
from tests.support import ROOT, WORKED_COUNTS, WORKED_DAY

THE_REST = """
    import players examples/players.csv
    table open T3 --cards physical
    import cage examples/cage.csv
    import hands examples/hands.csv
    correct T1-1 5h 9c 2d --reason misread --owed all
    void T1-3 --reason misdeal --as-paid
    adjust ann 5 --reason goodwill
    reverse 5 --reason 'wrong player'
    dispute open T1-1 ann 25 --claim 'not paid'
    player exclude bo --reason asked
    player forget p1042
    checkpoint -o kept.txt
    evidence T1-1 -o hand.json
    verify hand.json --public-key house.key --checkpoint kept.txt
    report daily -o daily.html
    export -o books.journal
    backup copy.db
    rebuild
    audit --checkpoint kept.txt
"""


def test_the_servers_role_is_enough_for_a_whole_day(server_role, reddog, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", "examples")
    monkeypatch.setenv("REDDOG_DB", server_role)
    reddog(WORKED_DAY + WORKED_COUNTS.lstrip("\n"))
    [table] = reddog.json("report daily")["tables"]
    assert (table["win"], table["counted_win"], table["over_short"]) == (40_00, 35_00, -5_00)
    Path("house.key").write_text(reddog("public-key"))
    for line in THE_REST.strip().splitlines():
        assert PASSWORD not in reddog(f"{line} --json")
    written = [file for file in Path().iterdir() if file.is_file()]
    assert not [file for file in written if PASSWORD.encode() in file.read_bytes()]


def test_a_console_is_sent_to_reddog_serve(ledger, reddog):
    ran = reddog.attempt("console T1")
    assert ran.status == 2
    assert "only through reddog serve" in ran.err
    assert "reddog terminal add" in " ".join(ran.err.split())
    assert PASSWORD not in ran.err


def test_keys_are_kept_in_the_accounts_own_folder_unless_told(location, tmp_path, monkeypatch):
    monkeypatch.delenv("REDDOG_KEY_DIR")
    monkeypatch.setenv("HOME", str(tmp_path))
    with Ledger.create(location) as ledger:
        files = list(map(Path, ledger.info().key_files))
    assert files == sorted((tmp_path / ".local/share/reddog").iterdir())
