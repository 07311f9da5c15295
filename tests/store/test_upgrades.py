"""Projections that are missing or out of date are rebuilt as a ledger is opened."""

import shutil
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from reddog_ledger.store import log
from tests.faults.processes import in_a_child, obey_permissions
from tests.support import AS_RELEASED, ROOT, balances, change, refused, sql, unguarded

RELEASED = ROOT / "tests" / "fixtures" / "format-1"


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "old") / "ledger.db"


def rebuilds(location):
    """Whether opening the ledger does."""
    pages = []
    Ledger.open(location, progress=lambda *done: pages.append(done)).close()
    return bool(pages)


def test_a_ledger_that_is_current_opens_without_a_rebuild(ledger, location):
    assert not rebuilds(location)
    ledger.rebuild()
    ledger.buy_in("ann", 100)
    ledger.backup("copy")
    Ledger.restore("copy", "restored.db")
    assert not any(map(rebuilds, [location, "copy", "restored.db"]))


@pytest.mark.parametrize(
    "made_stale",
    [
        AS_RELEASED,
        ("DROP TABLE play",),
        ("UPDATE projections SET version = 0 WHERE name = 'hands'",),
        ("UPDATE projections SET version = NULL",),
        ("DELETE FROM projections WHERE name = 'cash'",),
    ],
)
def test_a_stale_projection_is_rebuilt_once_and_the_log_is_left_alone(
    ledger, location, db, made_stale
):
    before = ledger.audit()
    change(db, "DELETE FROM balances", *made_stale)
    assert [rebuilds(location), rebuilds(location)] == [True, False]
    assert ledger.audit() == before


@pytest.mark.parametrize(
    "newer",
    ["UPDATE projections SET version = 99", "INSERT INTO projections VALUES ('new', 1, 0)"],
)
def test_a_later_versions_projections_are_neither_read_nor_replaced(ledger, location, db, newer):
    change(db, newer)
    for attempt in ledger.rebuild, lambda: Ledger.open(location):
        with refused("newer_format"):
            attempt()


def test_an_upgrade_that_was_stopped_carries_on_from_where_it_was(released, monkeypatch):
    def stop(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr(log, "PAGE", 25)
    with pytest.raises(KeyboardInterrupt):
        Ledger.open(released, progress=stop)
    pages = []
    with Ledger.open(released, progress=lambda done, _: pages.append(done)) as ledger:
        assert (pages, ledger.audit().ok) == ([50, 61], True)


@pytest.mark.parametrize(("file", "folder"), [(0o444, 0o755), (0o444, 0o555), (0o644, 0o555)])
def test_a_released_file_that_may_not_be_written_is_read_and_left_as_it_is(released, file, folder):
    def read():
        obey_permissions()
        with Ledger.open(released, by="mia", pin="1111") as ledger:
            with refused("no_access"):
                ledger.add_player("cy")
            return ledger.audit().ok, balances(ledger)

    def contents():
        files = filter(Path.is_file, released.parent.rglob("*"))
        return {each.name: each.read_bytes() for each in files}

    with Ledger.open(shutil.copy(released, "writable.db")) as ledger:
        expected = True, balances(ledger)
    sql(released, "PRAGMA journal_mode = DELETE")
    before = contents()
    released.chmod(file)
    released.parent.chmod(folder)
    try:
        assert in_a_child(read) == expected
    finally:
        released.parent.chmod(0o755)
    assert contents() == before


def test_a_released_backup_is_not_changed_by_a_restore(released):
    before = released.read_bytes()
    Ledger.restore(released, "restored.db")
    assert released.read_bytes() == before


@pytest.mark.parametrize("garbled", ["'{'", """replace(body, '"type":"', '"type":"X')"""])
def test_a_released_log_that_cannot_be_projected_is_still_audited_and_exported(released, garbled):
    with unguarded(released):
        sql(released, f"UPDATE events SET body = {garbled} WHERE position = 20")
    for _ in range(2):
        with Ledger.open(released) as ledger:
            assert ("hash_mismatch", 20) in [(f.code, f.position) for f in ledger.audit().findings]
            assert ledger.export("log.jsonl").broken_at == 20
    assert len(Path("log.jsonl").read_bytes().splitlines()) == 61
