"""What other systems have or lack, imitated on this one."""

import errno
import fcntl
import os
import sqlite3
from pathlib import Path

import pytest

from reddog_ledger.documents.files import write_text
from reddog_ledger.store import keys
from tests.support import refused

FULL_SYNC = 51


@pytest.fixture
def macos_syncs(monkeypatch):
    """Call it with the error that a full sync gives, if any. It gives the inodes that were sent."""

    def pretend(failure=None):
        synced = []

        def full_sync(descriptor, command):
            assert command == FULL_SYNC
            if failure:
                raise OSError(failure, os.strerror(failure))
            synced.append(os.fstat(descriptor).st_ino)

        monkeypatch.setattr(fcntl, "F_FULLFSYNC", FULL_SYNC, raising=False)
        monkeypatch.setattr(fcntl, "fcntl", full_sync)
        return synced

    return pretend


@pytest.mark.parametrize("write", [keys.ensure_key, lambda file: write_text(file, "text")])
def test_a_key_or_an_output_and_its_folder_are_fully_synced(macos_syncs, tmp_path, write):
    synced = macos_syncs()
    write(file := tmp_path / "file")
    assert synced == [file.stat().st_ino, tmp_path.stat().st_ino]


def test_a_disk_with_no_full_sync_is_written_and_one_that_fails_it_is_not(macos_syncs):
    macos_syncs(errno.ENOTSUP)
    write_text("file", "first")
    macos_syncs(errno.EIO)
    with refused("cannot_write"):
        write_text("file", "second")
    assert Path("file").read_text() == "first"


def test_an_old_sqlite_is_named_and_the_ledger_is_not_called_damaged(shell, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 7, 17))
    for line in ("bankroll", "buy-in ann 5", "audit", "init --db new.db"):
        assert shell.refusal(line) == (4, "unsuitable_sqlite"), line
