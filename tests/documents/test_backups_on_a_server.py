from pathlib import Path

import pytest

from reddog_ledger import Ledger
from tests.postgres.server import PASSWORD, sql
from tests.support import play, refused


@pytest.fixture
def engine():
    return "postgres"


def test_a_server_and_its_backup_give_the_same_exports(ledger):
    play(ledger, "5h 9c 7d", {"ann": 25})
    ledger.backup("backup")
    with Ledger.open("backup") as copy:
        for format in ("jsonl", "hledger"):
            ledger.export("theirs", format=format, full=True)
            copy.export("ours", format=format, full=True)
            assert Path("ours").read_bytes() == Path("theirs").read_bytes()


def test_a_misfiled_line_is_named_before_the_server_can_refuse_it(unstaffed, server):
    unstaffed.export("log.jsonl")
    lines = Path("log.jsonl").read_text().splitlines()
    Path("log.jsonl").write_text("\n".join([*lines[:-1], lines[-1].replace("table/t2", "house")]))
    with refused("archive_damaged", "line 7 does not follow on in its stream"):
        Ledger.restore("log.jsonl", url := server.empty_database())
    with refused("no_ledger"):
        Ledger.open(url)


def test_the_auditors_role_can_export_and_is_told_why_it_cannot_back_up(ledger, server):
    sql(server.url(), f"ALTER ROLE reddog_auditor PASSWORD '{PASSWORD}'")
    with Ledger.open(server.url("reddog", "reddog_auditor")) as auditor:
        with refused("no_access", "PIN hashes"):
            auditor.backup("backup")
        assert auditor.export("log.jsonl").head == ledger.info().head
    assert not list(Path().glob("*backup*"))
