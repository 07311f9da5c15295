import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import in_a_process


@pytest.mark.parametrize(
    ("arguments", "format", "start"),
    [
        ("-o out.jsonl", "jsonl", '{"position":1,'),
        ("-o out.journal", "hledger", "; reddog/"),
        ("-o out.BEAN", "beancount", "; reddog/"),
        ("-o out.csv", "csv", "date,"),
        ("-o out.txt --format JSONL", "jsonl", '{"position":1,'),
    ],
)
def test_the_format_is_the_one_named_or_else_that_of_the_ending(
    ledger, reddog, arguments, format, start
):
    done = reddog.json(f"export {arguments}")
    assert (done["format"], done["head"]) == (format, ledger.info().head)
    assert Path(done["file"]).read_text().startswith(start)


@pytest.mark.parametrize("arguments", ["-o out", "-o out.xlsx", "-o out.csv --format jsonl"])
def test_an_ending_that_is_unknown_or_names_another_format_is_refused(ledger, reddog, arguments):
    assert reddog.refusal(f"export {arguments}") == (2, "bad_format")
    assert not list(Path().glob("out*"))


def test_an_unknown_format_writes_nothing(ledger, reddog):
    assert reddog.refusal("export -o out --format pdf") == (2, "bad_choice")
    assert not Path("out").exists()


def test_backup_says_which_key_files_to_keep_apart(ledger, reddog):
    said = reddog("backup tonight")
    assert [file in said for file in ledger.info().key_files] == [True, True]


def test_restore_says_when_no_checkpoint_vouches_for_the_end(ledger, reddog):
    reddog("checkpoint -o kept\nexport -o log.jsonl")
    assert "No checkpoint covers" in reddog("restore log.jsonl --db a.db")
    vouched = reddog("restore log.jsonl --db b.db --checkpoint kept")
    assert "No checkpoint covers" not in vouched
    assert ledger.info().head in vouched


def test_each_way_for_a_restore_to_fail_has_its_status(ledger, reddog):
    reddog("export -o log.jsonl")
    Path("edited").write_text(Path("log.jsonl").read_text().replace("100000", "900000", 1))
    assert reddog.refusal("restore edited --db new.db") == (1, "archive_damaged")
    assert reddog.refusal("restore nothing --db new.db") == (2, "cannot_read")
    assert reddog.refusal("restore . --db new.db") == (2, "cannot_read")
    assert reddog.refusal("restore log.jsonl") == (3, "ledger_exists")


def _with_little_room():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000))


@pytest.mark.parametrize(
    "line", ["export -o out/file.jsonl", "backup out/file", "restore backup --db out/file"]
)
def test_a_full_disk_leaves_no_half_written_file(ledger, line):
    ledger.backup("backup")
    Path("out").mkdir()
    # Python would cache its bytecode cut short, and every later import of it would fail.
    variables = {"REDDOG_DB": "backup", "PYTHONDONTWRITEBYTECODE": "1"}
    ran = in_a_process(line, env=variables, preexec_fn=_with_little_room)
    assert ran.status == 4
    assert "out/file" in ran.err
    assert "Traceback" not in ran.err
    assert list(Path("out").iterdir()) == []


STOPPED_HALFWAY = """
import os, sys
from reddog_cli import main
from reddog_ledger.documents import backups

ending, sys.argv = int(sys.argv[1]), ["reddog", "backup", "out/file"]
backups.rebuild_and_audit = lambda *_: os.kill(os.getpid(), ending)
main.main()
"""


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_backup_that_is_ended_halfway_never_has_its_name(ledger, ending):
    Path("out").mkdir()
    command = [sys.executable, "-c", STOPPED_HALFWAY, str(int(ending))]
    assert subprocess.run(command, capture_output=True).returncode
    left = [file.suffix for file in Path("out").iterdir()]
    assert left == [".partial"] * (ending == signal.SIGKILL)
