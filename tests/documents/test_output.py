import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_ledger.documents.files import output, write_text
from tests.support import PROGRAM, refused

OWN_FILES = [
    "",
    "-wal",
    "-shm",
    "-journal",
    ".lock",
    ".queue",
    ".inodes",
    ".dealing-key",
    ".signing-key",
]


@pytest.fixture
def closed(path):
    Ledger.create(path, timezone="UTC").close()
    return path


def folder():
    return {each.name: each.read_bytes() for each in Path().iterdir() if each.is_file()}


@pytest.mark.parametrize("ending", OWN_FILES)
@pytest.mark.parametrize("way", ["by name", "through a link", "through a linked folder"])
def test_no_file_of_a_ledger_is_written_over_or_put_in_its_way(closed, ending, way):
    Path("link.txt").symlink_to(f"{closed}{ending}")
    Path("there").symlink_to(closed.parent)
    name = {"by name": f"{closed}{ending}", "through a link": "link.txt"}
    before = folder()
    with refused("would_overwrite"):
        write_text(name.get(way, f"there/{closed.name}{ending}"), "report")
    assert folder() == before


@pytest.mark.parametrize("ending", ["", ".signing-key"])
def test_a_ledger_or_a_key_is_known_under_any_name(closed, ending):
    Path("notes.txt").hardlink_to(f"{closed}{ending}")
    with refused("would_overwrite"):
        write_text("notes.txt", "report")


def test_a_ledger_whose_first_bytes_are_lost_is_still_known_by_its_keys(closed):
    closed.write_bytes(bytes(100) + closed.read_bytes()[100:])
    with refused("would_overwrite"):
        write_text(closed, "report")


def test_looking_at_an_open_ledger_does_not_drop_its_locks(closed):
    with Ledger.open(closed) as ledger:
        ledger.add_player("ann")
        Path("notes.txt").hardlink_to(closed)
        with refused("would_overwrite"):
            write_text("notes.txt", "report")
        # Whoever believes that they are the last to leave removes the write-ahead file.
        visit = "import sqlite3; c = sqlite3.connect('reddog.db'); c.execute('VACUUM'); c.close()"
        subprocess.run([sys.executable, "-c", visit], check=True)
        assert Path(f"{closed}-wal").exists()


def test_a_ledger_that_takes_the_name_during_the_writing_is_kept():
    with refused("would_overwrite"), output("out"), closing(sqlite3.connect("out")) as other:
        other.execute("CREATE TABLE events (position)")
    assert list(folder()) == ["out"]
    assert folder()["out"].startswith(b"SQLite")


@pytest.mark.parametrize("name", ["march-journal", "books.lock", "é 日.txt", "x" * 250])
def test_other_names_are_free(name):
    write_text(name, "report")
    assert folder() == {name: b"report"}


@pytest.mark.parametrize("name", ["", ".", "new/", "pipe", "loop"])
def test_only_a_plain_file_is_written(name):
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    with refused("would_overwrite", "not a plain file"):
        write_text(name, "report")


def test_a_missing_folder_is_named():
    with refused("cannot_write", "nowhere/out"):
        write_text("nowhere/out", "report")


def test_a_file_marked_read_only_is_kept():
    Path("out").touch(0o444)
    with refused("would_overwrite", "read-only"):
        write_text("out", "report")


def test_an_earlier_report_is_replaced_through_its_link_and_stays_private():
    Path("out").touch(0o600)
    Path("latest").symlink_to("out")
    write_text("latest", "report")
    assert Path("latest").is_symlink()
    assert Path("out").read_text() == "report"
    assert stat.S_IMODE(Path("out").stat().st_mode) == 0o600


def test_an_interruption_leaves_the_earlier_file_and_nothing_else():
    def write_half():
        with output("out") as partial:
            partial.write_text("half")
            raise KeyboardInterrupt

    write_text("out", "earlier")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert folder() == {"out": b"earlier"}


def test_the_file_that_stdout_is_appended_to_is_kept(ledger):
    Path("log.txt").write_text("precious")
    with Path("log.txt").open("a") as log:
        done = subprocess.run(
            [*PROGRAM, "export", "--format", "jsonl", "-o", "/dev/stdout"], stdout=log
        )
    assert (done.returncode, Path("log.txt").read_text()) == (3, "precious")
