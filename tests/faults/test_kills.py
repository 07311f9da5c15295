import os

from reddog_ledger.store.disk import partial_file
from tests.faults.kills import kill_writers
from tests.faults.server_kills import TABLES, kill_servers


def test_a_killed_writer_loses_nothing_and_its_retry_posts_once(tmp_path):
    killed, _ = kill_writers(tmp_path, kills=10)
    assert killed.total() == 10


def test_a_killed_server_loses_nothing_and_each_retry_posts_once(tmp_path):
    answered = kill_servers(tmp_path, kills=5)
    assert {each.table for each in answered} == set(TABLES)


def test_what_a_killed_backup_left_behind_is_cleared_a_day_later(ledger, tmp_path):
    with partial_file(tmp_path / "old.backup") as old, partial_file(tmp_path / "busy") as busy:
        users = tmp_path / ".notes.12345678.partial"
        users.touch()
        for file in (old, users):
            os.utime(file, (0, file.stat().st_mtime - 25 * 3600))
        ledger.backup(tmp_path / "tonight.backup")
        assert (old.exists(), busy.exists(), users.exists()) == (False, True, True)
