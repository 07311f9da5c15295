"""Text is UTF-8, or in the encoding that is named. No other is ever guessed."""

# ruff: noqa: RUF001

import pytest

from tests.sheets.making import csv, xlsx
from tests.sheets.outcomes import CAGE, DAY, PLAYERS, changed, expect

NAMES = {
    "cp1250": "Jiří Dvořák",
    "cp1251": "Анна",
    "cp1252": "Zoë O’Cœur",
    "cp1254": "Yılmaz",
    "cp1257": "Jānis",
    "cp850": "Müller",
    "mac_roman": "François",
    "gbk": "王小明",
    "shift_jis": "山田",
}


@pytest.mark.parametrize(("encoding", "name"), NAMES.items())
def test_another_encoding_is_refused_until_it_is_named(house, encoding, name):
    sheet = csv("id,name", "p3,Ada", f"p4,{name}", encoding=encoding)
    expect(house, "players", sheet, refused="Line 3 of sheet.csv is not UTF-8.*--encoding")
    expect(house, "players", sheet, options={"encoding": encoding}, names={"p3": "Ada", "p4": name})


@pytest.mark.parametrize("name", ["Ada", "Jānis"])
@pytest.mark.parametrize(
    ("saved", "named"),
    [("utf-16", "utf-16"), ("utf-16-le", "utf-16"), ("utf-16-be", "utf-16-be")],
    ids=["with a mark", "with none", "big-endian"],
)
def test_so_is_unicode_text(house, saved, named, name):
    sheet = csv("id\tname", f"p3\t{name}", encoding=saved)
    expect(house, "players", sheet, refused="is not UTF-8.*--encoding utf-16")
    expect(house, "players", sheet, options={"encoding": "cp1252"}, refused="Line 1 .* not CP1252")
    expect(house, "players", sheet, options={"encoding": named}, names={"p3": name})


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_one_bad_byte_is_named_by_its_line(house, end):
    raw = f"\ufeffid,name{end}p3,Zoë{end}".encode() + "é4,Zoé".encode("cp1252")
    expect(house, "players", (".csv", raw), refused="Line 3 of")


def test_a_remark_in_a_named_encoding_is_heeded(house):
    sheet = csv(f"{CAGE},note", f"1,{DAY} 20:00,p1,buy-in,25,отмена", encoding="cp1251")
    expect(house, "cage", sheet, options={"encoding": "windows-1251"}, refused="Row 2.*cancels")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_utf_8_is_never_read_as_another_encoding(house, encoding):
    sheet, options = csv("id,name", "p3,Renée"), {"encoding": encoding}
    expect(house, "players", sheet, options=options, refused="is UTF-8.*Leave out --encoding")


@pytest.mark.parametrize("encoding", ["klingon", "hex", "unicode_escape", "idna", "a\0"])
def test_a_name_that_is_no_encoding_is_refused(house, encoding):
    options = {"encoding": encoding}
    expect(house, "players", csv("id,name"), options=options, refused="is not an encoding")


@pytest.mark.parametrize(
    "name", ["RenÃ©e", "Ð\x90Ð½Ð½Ð°", "å±±ç”°", "Oâ€™Neil", "Nguyá»…n", "???? ??", "Dvo?ák"]
)
def test_a_name_that_was_garbled_before_it_was_saved_is_refused(house, name):
    expect(house, "players", xlsx(changed(PLAYERS, 3, name=name)), refused="Row 3.*encoding")


@pytest.mark.parametrize("name", ["JOSÉ’S Ángel", "„Lukáš“ Novák", "Åsa Määttä", "JOÃO Ñúñez"])
def test_a_name_that_only_looks_so_is_read(house, name):
    expect(house, "players", csv("id,name", f"p3,{name}"), names={"p3": name})
