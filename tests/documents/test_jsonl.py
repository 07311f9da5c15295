import codecs
import gzip
import hashlib
import json
import os
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from tests.support import dollars, play, refused, rewrite, sql

AWKWARD = 'é 🂡 "quoted" back\\slash \u2028 \u2029 \ufffd 日本語'


@pytest.fixture
def ledger(unstaffed):
    """Staff would only add lines to count past."""
    return unstaffed


@pytest.fixture
def lines(ledger):
    """An export of 15 records, whose last is a buy-in of 70."""
    ledger.adjust("ann", dollars(1), reason=AWKWARD, as_paid=True)
    play(ledger, "5h 9c 7d", {"ann": 25}, ["ann"])
    ledger.buy_in("bo", dollars(70))
    ledger.export("log.jsonl")
    return Path("log.jsonl").read_bytes().splitlines(keepends=True)


def restore(content, **options):
    Path("given").write_bytes(b"".join(content) if isinstance(content, list) else content)
    before = set(Path().iterdir())
    try:
        return Ledger.restore("given", "new.db", **options)
    except BaseException:
        assert set(Path().iterdir()) == before
        raise


def merkle_root(leaves):
    if len(leaves) == 1:
        return hashlib.sha256(b"\0" + leaves[0]).digest()
    half = 1 << (len(leaves) - 1).bit_length() - 1
    return hashlib.sha256(b"\1" + merkle_root(leaves[:half]) + merkle_root(leaves[half:])).digest()


def test_the_lines_of_an_export_give_the_root_that_the_ledger_signs(ledger, lines):
    text = Path("log.jsonl").read_text(encoding="utf-8")
    assert (
        merkle_root([line.encode() for line in text.splitlines()]).hex() == ledger.checkpoint().root
    )


def test_export_restore_and_export_again_gives_the_same_bytes(ledger, lines):
    assert restore(lines).head == ledger.info().head
    with Ledger.open("new.db") as restored:
        restored.export("again.jsonl")
        assert restored.audit().ok
        assert restored.bankrolls() == ledger.bankrolls()
    assert Path("again.jsonl").read_bytes() == b"".join(lines)


SAVED = {
    "byte-order mark": lambda raw: codecs.BOM_UTF8 + raw,
    "CRLF": lambda raw: raw.replace(b"\n", b"\r\n"),
    "CR": lambda raw: raw.replace(b"\n", b"\r"),
    "no last line end": lambda raw: raw[:-1],
    "blank lines": lambda raw: b"\n" + raw.replace(b"\n", b" \n\n"),
}


@pytest.mark.parametrize("how", SAVED)
def test_an_export_ends_on_the_same_head_however_it_was_saved(ledger, lines, how):
    assert restore(SAVED[how](b"".join(lines))).head == ledger.info().head


def test_an_export_can_be_restored_from_a_pipe(ledger, lines):
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb"):
        with os.fdopen(writer, "wb") as pipe:
            pipe.writelines(lines)
        assert Ledger.restore(f"/dev/fd/{reader}", "new.db").head == ledger.info().head


def test_an_edit_to_any_line_but_the_last_is_refused_by_its_number(lines):
    for index, line in enumerate(lines[:-1]):
        edited = [*lines[:index], line.replace(b'"pit"', b'"eve"'), *lines[index + 1 :]]
        with refused("archive_damaged", f"does not follow from line {index + 1}:"):
            restore(edited)


@pytest.mark.parametrize(
    ("order", "named"),
    [
        ([1, 2, 4, 3, 5], "line 3 holds record 4 where 3 belongs"),
        ([1, 2, 3, 5], "line 4 holds record 5 where 4 belongs"),
        ([1, 2, 2, 3], "line 3 holds record 2 where 3 belongs"),
        ([2, 3], "line 1 holds record 2 where 1 belongs"),
        ([1, 2, 1, 2], "line 3 holds record 1 where 3 belongs"),
    ],
)
def test_lines_out_of_their_order_are_refused_by_number(lines, order, named):
    with refused("archive_damaged", named):
        restore([lines[number - 1] for number in order])


def test_blank_lines_count_when_a_line_is_named(lines):
    with refused("archive_damaged", "line 5 holds record 4"):
        restore([b"\n", lines[0], b"\n", lines[1], lines[3]])


def test_an_export_cut_inside_a_line_is_refused(lines):
    with refused("archive_damaged", "line 15 is cut short"):
        restore(b"".join(lines)[:-40])


def test_an_export_cut_inside_a_command_is_refused(lines):
    with refused("archive_damaged", "At line 13: T1-1 stops short of Settled"):
        restore(lines[:13])


def test_a_changed_payout_on_the_last_line_is_caught_by_replay(lines):
    with refused("archive_damaged", "At line 14: T1-1 records"):
        restore([*lines[:13], lines[13].replace(b'"net":10000', b'"net":90000')])


@pytest.mark.parametrize("change", [{"version": 1}, {"stream": "house"}, {"stream": "hand/x"}])
def test_a_last_line_that_is_misfiled_is_refused_by_its_number(lines, change):
    with refused("archive_damaged", "line 14"):
        restore([*lines[:13], json.dumps(json.loads(lines[13]) | change).encode()])


@pytest.mark.parametrize("end", ["changed", "cut off"])
def test_only_a_checkpoint_shows_that_a_lawful_end_is_not_the_true_one(ledger, lines, end):
    kept = ledger.checkpoint().checkpoint
    other = lines[:-1] + [lines[-1].replace(b":7000", b":9000")] * (end == "changed")
    with refused("archive_damaged", "checkpoint covers 15 records"):
        restore(other, checkpoints=[kept])
    unchecked = restore(other)
    assert unchecked.head != ledger.info().head
    assert unchecked.past_checkpoint == len(other)


def test_a_checkpoint_of_the_head_vouches_for_every_line(ledger, lines):
    assert restore(lines, checkpoints=[ledger.checkpoint().checkpoint]).past_checkpoint == 0


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"", "empty"),
        (codecs.BOM_UTF8 + b"\r\n", "empty"),
        (b"slip,time,player\n", "line 1 is not a record"),
        (gzip.compress(b"{}", mtime=0), "compressed"),
    ],
)
def test_another_kind_of_file_is_refused_with_the_cause(content, why):
    with refused("not_an_archive", why):
        restore(content)


@pytest.mark.parametrize(
    ("encoding", "line"), [("cp1252", 8), ("utf-16", 1), ("utf-16-le", 1), ("utf-16-be", 1)]
)
def test_an_export_in_another_encoding_must_be_saved_as_utf_8(lines, encoding, line):
    with refused("bad_encoding", f"Line {line} of given is not UTF-8.*Save it as UTF-8"):
        restore(b"".join(lines).decode().encode(encoding, "replace"))


def test_a_line_over_the_limit_is_refused(lines):
    with refused("too_long", "line 2 is longer than 1 MB"):
        restore([lines[0], "é".encode() * 500_001])


def test_a_newer_format_is_refused_with_advice_to_upgrade(lines):
    with refused("newer_format", "format 4.*Upgrade"):
        restore([lines[0].replace(b'"format":3', b'"format":4,"new":true')])


def test_an_unknown_event_is_refused_with_its_line(lines):
    with refused("newer_format", "Line 15 .*Upgrade"):
        restore([*lines[:-1], lines[-1].replace(b"BoughtIn", b"Borrowed")])


def test_an_edit_is_not_taken_for_a_newer_version(lines):
    with refused("archive_damaged", "line 4 does not follow from line 3"):
        restore(b"".join(lines).replace(b"BoughtIn", b"Borrowed", 1))


@pytest.mark.parametrize("position", [3, 4])
def test_a_broken_log_is_exported_as_it_is_and_said_to_be_broken(path, position):
    with Ledger.create(path, timezone="UTC") as ledger:
        for player in ("ann", "bo", "cy"):
            ledger.add_player(player)
        rewrite(path, lambda records: records[position - 1].update(by="eve"), rechain=False)
        done = ledger.export("log.jsonl")
    assert (done.ok, done.broken_at) == (False, position)
    stored = [body for (body,) in sql(path, "SELECT body FROM events ORDER BY position")]
    assert Path("log.jsonl").read_text().splitlines() == stored
