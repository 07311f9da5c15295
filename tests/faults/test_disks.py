"""A full disk, and files or folders that may not be written."""

import errno
import os
import resource
import shutil
import subprocess
from contextlib import suppress

import pytest

from tests.faults.processes import in_a_child, obey_permissions
from tests.support import Shell

WRITES = ("buy-in ann 5 --ref a", "import hands hands.csv", "day close --reason x", "rebuild")
OUTPUTS = ("backup {}", "export -o {}.jsonl", "report daily -o {}.xlsx", "evidence T1-1 -o {}.json")


def state(shell):
    audit = shell.json("audit")
    return audit["ok"], audit["head"]


def refusals(lines, limit):
    """How each command ends, in a process that has called `limit`."""

    def attempt():
        limit()
        return {line: Shell().refusal(line) for line in lines}

    return in_a_child(attempt)


def no_file_past(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.fixture
def disk(house, tmp_path, monkeypatch):
    """A disk of 1 MB with the ledger on it."""
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    try:
        shutil.copytree(house.parent, folder, dirs_exist_ok=True)
        monkeypatch.setenv("REDDOG_DB", str(folder / house.name))
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill_up(disk, leaving=0):
    filler = disk / "filler"
    with suppress(OSError):
        filler.write_bytes(bytes(2 << 20))
    os.truncate(filler, filler.stat().st_size - leaving)
    return filler


@pytest.mark.parametrize("room", [0, 32 << 10, 40 << 10])
def test_a_full_disk_refuses_a_write_and_takes_it_once_there_is_room(disk, shell, room):
    before, filler = state(shell), fill_up(disk, leaving=room)
    for line in WRITES:
        assert shell.refusal(line) == (4, "disk_fault"), line
    filler.unlink()
    assert state(shell) == before
    for line in WRITES:
        shell(line)
    assert state(shell)[0]


def test_a_full_disk_is_named_whatever_was_to_be_written_and_nothing_is_left(disk, shell):
    shell("export -o whole.jsonl")
    (disk / "reddog.db.lock").unlink()
    fill_up(disk)
    before = sorted(disk.iterdir())
    lines = [f"{line.format(disk / 'out')} --db house/reddog.db" for line in OUTPUTS]
    for line in (*lines, f"init --db {disk}/new.db", f"restore whole.jsonl --db {disk}/new.db"):
        ran = shell.attempt(line)
        assert (ran.status, ran.out) == (4, ""), line
        assert "full" in ran.err or os.strerror(errno.ENOSPC) in ran.err, ran.err
        assert sorted(disk.iterdir()) == before, line


def test_a_ledger_on_read_only_media_is_read_and_not_written(disk, shell):
    before = state(shell)
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    assert state(shell) == before
    shell("backup copy")
    assert shell.refusal("buy-in ann 5") == (4, "no_access")


def test_a_file_that_cannot_grow_refuses_a_write_and_loses_nothing(shell):
    before = state(shell)
    assert set(refusals(["rebuild"], no_file_past(40 << 10)).values()) == {(4, "disk_fault")}
    assert set(refusals(WRITES, no_file_past(1_000)).values()) == {(4, "disk_fault")}
    assert state(shell) == before


@pytest.mark.parametrize(("file", "folder"), [(0o444, 0o755), (0o644, 0o555), (0o444, 0o555)])
def test_a_read_only_ledger_is_read_and_not_written(house, shell, file, folder):
    def read():
        obey_permissions()
        return state(shell)

    def write():
        obey_permissions()
        shell("buy-in ann 5")

    before = state(shell)
    house.chmod(file)
    house.parent.chmod(folder)
    try:
        assert in_a_child(read) == before
        assert set(refusals(WRITES, obey_permissions).values()) == {(4, "no_access")}
    finally:
        house.chmod(0o644)
        house.parent.chmod(0o755)
    assert state(shell) == before
    in_a_child(write)


@pytest.mark.parametrize("closed", ["file", "folder"])
def test_a_ledger_that_may_not_be_read_says_so(house, closed):
    (house if closed == "file" else house.parent).chmod(0)
    ended = refusals(["bankroll", "buy-in ann 5", f"restore {house} --db new.db"], obey_permissions)
    house.parent.chmod(0o755)
    assert list(ended.values())[:2] == [(4, "no_access")] * 2
    assert list(ended.values())[2][1] in ("no_access", "cannot_read")


def test_nothing_is_created_in_a_read_only_folder(house, tmp_path):
    (tmp_path / "locked").mkdir(0o555)
    lines = [line.format("locked/out") for line in OUTPUTS]
    assert set(refusals(lines, obey_permissions).values()) == {(4, "cannot_write")}
    lines = ["init --db locked/new.db", "demo --db locked/demo.db"]
    assert set(refusals(lines, obey_permissions).values()) == {(4, "no_access")}
