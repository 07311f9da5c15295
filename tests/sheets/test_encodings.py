"""Text that is not UTF-8 is read rightly or refused, and `encoding` settles it."""

# ruff: noqa: RUF001

import pytest

from tests.sheets.making import csv, xlsx
from tests.sheets.outcomes import BOTH, CAGE, DAY, PLAYERS, changed, expect

OTHERS = {
    "cp1250": ["Jiří Dvořák", "Łukasz Wałęsa", "Ivan Petrović", "Erdős Pál", "Kamiński", "Kučera"],
    "cp1251": ["Анна", "Ян Ли"],
    "koi8_r": ["Анна"],
    "cp1253": ["Ελένη"],
    "cp1254": ["Şahin", "Yılmaz", "Doğan"],
    "cp1255": ["שרה"],
    "cp1256": ["مريم"],
    "cp1257": ["Bērziņš"],
    "cp850": ["Müller", "García", "Hernández", "Jörg", "Muñoz", "José", "Søren"],
    "mac_roman": ["Müller", "García", "Björn", "Muñoz", "José", "François", "Jäger"],
    "gbk": ["王小明", "李娜"],
    "big5": ["陳大文"],
    "euc_kr": ["김민수"],
    "shift_jis": ["ヤマダ", "山田"],
    "cp874": ["สมชาย"],
}
WESTERN = [
    *("José Muñoz", "Søren Kjær", "Jürgen Weiß", "João Gonçalves", "Niccolò D’Angelo", "Åsa Öberg"),
    *("FRANÇOIS LEFÈVRE", "Mª Ángeles", "Zoë “Doc” O’Neil", "Simões", "Hélène Benoît", "Miloš"),
    *("Väinö Määttä", "Conceição", "Anaïs – VIP", "Seán Ó Sé", "Éloïse", "Núñez", "Ægir Bø"),
]


@pytest.mark.parametrize("encoding", OTHERS)
def test_another_encoding_is_refused_until_it_is_named(house, encoding):
    names = {f"n{number}": name for number, name in enumerate(OTHERS[encoding])}
    for name in names.values():
        alone = csv("id,name", f"p3,{name}", encoding=encoding)
        expect(house, "players", alone, refused="Row 2, column name.*--encoding")
    sheet = csv("id,name", *map(",".join, names.items()), encoding=encoding)
    expect(house, "players", sheet, options={"encoding": encoding}, names=names)


def test_western_names_need_no_flag(house):
    names = {f"n{number}": name for number, name in enumerate(WESTERN)}
    sheet = csv("Liste N° 3 – été,€", "id,name", *map(",".join, names.items()), encoding="cp1252")
    expect(house, "players", sheet, names=names)


def test_a_remark_that_cannot_be_decoded_is_named_and_once_decoded_is_heeded(house):
    rows = f"1,{DAY} 20:00,p1,buy-in,25,", f"2,{DAY} 21:00,p2,buy-in,40,отмена"
    sheet = csv(f"{CAGE},note", *rows, encoding="cp1251")
    expect(house, "cage", sheet, options={"encoding": "windows-1251"}, refused="Row 3.*cancels")
    expect(house, "cage", sheet, balances=BOTH, doubted="Row 3: .*--encoding")


@pytest.mark.parametrize("name", ["RenÃ©e", "Ð\x90Ð½Ð½Ð°", "???? ??", "Dvo?ák"])
def test_a_name_that_was_garbled_before_it_was_saved_is_refused(house, name):
    expect(house, "players", xlsx(changed(PLAYERS, 3, name=name)), refused="Row 3.*encoding")


@pytest.mark.parametrize(
    "encoding", ["klingon", "hex", "unicode_escape", "idna", "", "a\0", "utf-32", "cp1251"]
)
def test_an_encoding_that_cannot_be_the_files_is_refused(house, encoding):
    sheet = csv("id,name", "p3,Renée")
    expect(house, "players", sheet, options={"encoding": encoding}, refused="encoding|The file is")
