import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_ledger.documents import backups
from reddog_ledger.store import keys, log
from tests.support import (
    MANAGER,
    balances,
    deal_a_spread,
    dollars,
    events_of,
    play,
    refused,
    rewrite,
    sql,
    unguarded,
)


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(log, "PAGE", 3)
    monkeypatch.setattr(backups, "_BATCH", 2)


@pytest.fixture
def backup(ledger):
    play(ledger, "5h 9c 7d", {"ann": 25})
    Path("safe").mkdir()
    return Path(ledger.backup("safe/backup").file)


def put_back_keys(ledger):
    for file in ledger.info().key_files:
        shutil.copy(file, f"new.db{Path(file).suffix}")


def interrupt(done, total):
    raise KeyboardInterrupt


def test_a_backup_is_one_private_file_that_needs_no_other_to_be_read(ledger, backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert sql(backup, "PRAGMA journal_mode") == [("delete",)]
    before = backup.read_bytes()
    with closing(sqlite3.connect(f"file:{backup}?mode=ro", uri=True)) as reader:
        assert reader.execute("SELECT count(*) FROM events").fetchall() == [(19,)]
    with Ledger.open(backup) as copy:
        assert copy.audit() == ledger.audit()
    Ledger.restore(backup, "new.db")
    assert list(backup.parent.iterdir()) == [backup]
    assert backup.read_bytes() == before


def test_a_backup_holds_no_key_and_no_live_seed(ledger):
    deal_a_spread(ledger)
    done = ledger.backup("backup")
    secrets = [keys.read_key(Path(file)) for file in done.key_files]
    secrets.append(bytes.fromhex(ledger.draw("T2").seed))
    held = Path("backup").read_bytes()
    assert len(secrets) == 3
    assert not any(secret in held or secret.hex().encode() in held for secret in secrets)


def test_a_backup_restores_names_pins_checkpoints_and_refs(staffed):
    staffed.add_player("cy", name="Cy Example")
    first = staffed.buy_in("cy", dollars(40), ref="slip-1")
    staffed.checkpoint()
    staffed.backup("backup")
    put_back_keys(staffed)
    done = Ledger.restore("backup", "new.db")
    assert (done.head, done.past_checkpoint, done.warnings) == (staffed.info().head, 0, ())
    with Ledger.open("new.db", by="cashier", pin="cashier-pin") as restored:
        assert restored.bankrolls() == staffed.bankrolls()
        assert restored.audit() == staffed.audit()
        assert restored.buy_in("cy", dollars(40), ref="slip-1") == first
    assert sql("new.db", "PRAGMA journal_mode") == [("wal",)]


def test_a_backup_is_of_one_instant_while_the_tables_play_on(ledger, location, small_pages):
    before, added = ledger.info(), []

    def play_on(done, total):
        added.append(other.add_player(f"p{len(added)}", name="Later"))

    with Ledger.open(location, **MANAGER) as other:
        done = ledger.backup("backup", progress=play_on)
    assert len(added) > 3
    assert (done.records, done.head) == (before.records, before.head)
    assert sql("backup", "SELECT * FROM names") == []


def test_a_log_that_fails_the_audit_is_not_backed_up(backup):
    rewrite(backup, lambda records: events_of(records, "Settled")[0]["seats"][0].update(net=1))
    with Ledger.open(backup) as forged, refused("audit_failed", "At record 19: T1-1 records"):
        forged.backup("safe/second")
    assert list(backup.parent.iterdir()) == [backup]


def test_a_changed_record_in_a_backup_is_named_even_if_it_is_the_last(backup):
    rewrite(backup, lambda records: records[-1].update(by="eve"), rechain=False)
    with refused("archive_damaged", "record 19 does not match its hash"):
        Ledger.restore(backup, "new.db")
    assert not list(Path().glob("*new.db*"))


def test_a_missing_record_in_a_backup_is_named(backup):
    with unguarded(backup):
        sql(backup, "DELETE FROM events WHERE position = 4")
    with refused("archive_damaged", "record 4 is missing"):
        Ledger.restore(backup, "new.db")


def test_a_stream_version_used_on_an_earlier_page_is_named(backup, small_pages):
    with Ledger.open(backup) as copy:
        copy.export("log.jsonl")
    lines = Path("log.jsonl").read_text().splitlines()[:18]
    lines[-1] = lines[-1].replace('"version":4', '"version":1')
    Path("log.jsonl").write_text("\n".join(lines))
    with refused("archive_damaged", "line 18 does not follow on in its stream"):
        Ledger.restore("log.jsonl", "new.db")


def test_balances_are_restored_from_the_log_and_not_from_the_backups_own(ledger, backup):
    sql(backup, "UPDATE balances SET balance = balance + 100")
    Ledger.restore(backup, "new.db")
    with Ledger.open("new.db") as restored:
        assert balances(restored) == balances(ledger)


@pytest.mark.parametrize("kept", [20, 4_096, -4_096])
def test_a_backup_that_was_cut_short_is_refused(backup, kept):
    backup.write_bytes(backup.read_bytes()[:kept])
    with refused("archive_damaged", "another copy"):
        Ledger.restore(backup, "new.db")
    assert not list(Path().glob("*new.db*"))


def test_another_programs_database_is_not_a_backup():
    sql("other.db", "CREATE TABLE events (name)")
    with refused("not_an_archive"):
        Ledger.restore("other.db", "new.db")


def test_neither_backup_nor_restore_overwrites(ledger, location, backup):
    ledger.add_player("cy")
    with refused("would_overwrite"):
        ledger.backup(backup)
    for taken in (location, backup):
        with refused("ledger_exists"):
            Ledger.restore(backup, taken)
    assert "cy" in balances(ledger)


def test_an_interrupted_backup_export_or_restore_leaves_nothing(ledger, backup):
    for work in (
        lambda: ledger.backup("safe/second", progress=interrupt),
        lambda: ledger.export("safe/log.jsonl", progress=interrupt),
        lambda: ledger.export("safe/books.journal", full=True, progress=interrupt),
        lambda: Ledger.restore(backup, "safe/new.db", progress=interrupt),
    ):
        with pytest.raises(KeyboardInterrupt):
            work()
        assert list(backup.parent.iterdir()) == [backup]


def test_an_older_copy_disagrees_with_a_checkpoint_that_was_handed_out_since(ledger, backup):
    ledger.buy_in("ann", dollars(5))
    handed_out = ledger.checkpoint().checkpoint
    with refused("archive_damaged", "older copy"):
        Ledger.restore(backup, "new.db", checkpoints=[handed_out])
    Ledger.restore(backup, "new.db")
    with Ledger.open("new.db", **MANAGER) as restored:
        restored.buy_in("ann", dollars(5))
        assert [each.code for each in restored.audit([handed_out]).findings] == [
            "checkpoint_mismatch"
        ]


def test_an_open_hand_plays_on_to_the_same_card_once_the_keys_are_back(ledger):
    hand = deal_a_spread(ledger).hand
    ledger.backup("backup")
    put_back_keys(ledger)
    [warning] = Ledger.restore("backup", "new.db").warnings
    assert f"reddog void {hand}" in warning
    with Ledger.open("new.db", **MANAGER) as restored:
        assert restored.draw("T2").cards == ledger.draw("T2").cards


def test_a_house_with_only_an_export_follows_the_warnings_back_to_play(staffed):
    staffed.export("log.jsonl")
    pins, signing, dealing = Ledger.restore("log.jsonl", "new.db").warnings
    assert pins.endswith("reddog staff pin manager --recover")
    assert "reddog key replace" in signing
    assert "new.db.dealing-key" in dealing
    with Ledger.open("new.db") as restored:
        restored.recover_pin("manager", "another-pin")
        restored.sign_in("manager", "another-pin")
        restored.replace_signing_key(reason="Lost with the machine")
        deal_a_spread(restored)
        assert restored.audit(
            [staffed.checkpoint().checkpoint, restored.checkpoint().checkpoint]
        ).ok
