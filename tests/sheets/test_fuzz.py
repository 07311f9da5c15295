"""However a sheet is mangled, the answer is an import or a refusal, and never a crash."""

from collections import Counter
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pytest

from reddog_ledger import BadInput, Refused
from tests.sheets.making import ods, xlsx
from tests.sheets.outcomes import HEAD, at, written
from tests.support import ROOT

EXAMPLES = ROOT / "docs" / "examples"
ROUNDS = 250
SPLINTERS = [
    *(bytes([byte]) for byte in b"\",;\t\r\n\0\xff\xe9=-.:/()$#'09 <>&"),
    *(text.encode() for text in ("\ufeff", "\u202e", "²", "٣", "ß", "\x1b[2J", "\ufdfa" * 9)),
    *(b"9" * 5_000, b"1e999", b"+99:99", b"9999-12-31 23:59:59.9", b"0001-01-01 0:00+14", b"Total"),
]


def mangled(raw, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(raw) + 1)
        end = start + chance.choice([0, 0, 1, 4, 16])
        raw = raw[:start] + chance.choice([b"", raw[start - 9 : start], *SPLINTERS]) + raw[end:]
    return raw


@pytest.fixture
def attempt(empty):
    empty.open_table("T3", cards="physical")
    empty.import_players(EXAMPLES / "players.csv")

    def attempt(kind, file):
        try:
            getattr(empty, f"import_{kind}")(file, dry_run=True).model_dump_json()
        except (BadInput, Refused) as error:
            return error.code
        return "read"

    return attempt


@pytest.mark.parametrize("kind", ["players", "cage", "hands"])
def test_a_mangled_text_file_is_read_or_refused(attempt, kind):
    chance, raw, ends = Random(1), (EXAMPLES / f"{kind}.csv").read_bytes(), Counter()
    for _ in range(ROUNDS):
        Path("mangled").write_bytes(mangled(raw, chance))
        ends[attempt(kind, "mangled")] += 1
    assert ends.keys() >= {"read", "bad_sheet", "bad_rows"}


@pytest.mark.parametrize(
    ("save", "tab"), [(xlsx, "xl/worksheets/sheet1.xml"), (ods, "content.xml")]
)
def test_a_mangled_workbook_is_read_or_refused(attempt, save, tab):
    chance, ends = Random(1), Counter()
    sheet = written(save([HEAD, [1, at(20), "p1042", "buy-in", 12.5]]))
    with ZipFile(sheet) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for _ in range(ROUNDS // 5):
        victim = chance.choice([*parts, *[tab] * 9])
        with ZipFile("mangled", "w") as archive:
            for name, raw in parts.items():
                archive.writestr(name, mangled(raw, chance) if name == victim else raw)
        ends[attempt("cage", "mangled")] += 1
        Path("mangled").write_bytes(mangled(Path(sheet).read_bytes(), chance))
        ends[attempt("cage", "mangled")] += 1
    assert ends.keys() >= {"read", "bad_sheet"}
