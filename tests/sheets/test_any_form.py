"""One evening's sheets, saved in random ordinary forms, always give the same ledger."""

import csv
import io
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sheets.saving import CAGE, HANDS, records, workbook

ZONE = "America/Chicago"
EVENING, NIGHT = map(datetime.fromisoformat, ("2026-01-13 21:30", "2026-02-03 00:05"))
PLAYERS = [("007", "Zoë O’Cœur"), ("7", 'Smith, "Doc"; Jr'), ("Ann", "")]
SLIPS = [
    ("41", EVENING, "007", "buy-in", 1_250_00, "cash", "T1"),
    ("42", EVENING, "7", "buy-in", 1_000_00, "card", ""),
    ("43", NIGHT, "007", "cash-out", 12_50, "check", ""),
]
SEATS = [
    ("T1", "1", EVENING, "007", 25_00, 25_00, "5h", "9c", "7d", 100_00),
    ("T1", "1", EVENING, "7", 12_50, 0, "5h", "9c", "7d", 25_00),
    ("T1", "2", EVENING, "7", 50_00, 0, "Qs", "Kd", "", 0),
    ("T1", "1", NIGHT, "Ann", 1_000_00, 1_000_00, "Tc", "Ah", "As", -1_500_00),
]
SHEETS = {"players": ("id,name", PLAYERS), "cage": (CAGE, SLIPS), "hands": (HANDS, SEATS)}
MONEY = ("amount", "ante", "raise", "paid")

TIMES = [
    *(f"{{:{form}}}".format for form in ("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S", "%d %b %Y %H:%M")),
    *(f"{{:{form}}}".format for form in ("%m/%d/%Y %I:%M %p", "%d/%m/%y %H:%M", "%d.%m.%Y %H:%M")),
    lambda at: at.replace(tzinfo=ZoneInfo(ZONE)).astimezone(UTC).isoformat(),
    lambda at: f"{(at - datetime.fromisoformat('1899-12-30')) / timedelta(days=1):.6f}",
]
AMOUNTS = [
    "{:.2f}".format,
    "${:,.2f}".format,
    lambda amount: f"{amount:,g}",
    lambda amount: f"{amount:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda amount: f"{amount:,g}".translate(str.maketrans(",.", ".,")),
    lambda amount: f"{amount:,g}".translate(str.maketrans(",.", "\xa0,")),
    lambda amount: f"({-amount:,.2f})" if amount < 0 else f"{amount:,.2f} ",
]


class Typist:
    """Has habits, and keeps to them through one sheet."""

    def __init__(self, chance):
        self.chance, pick = chance, chance.choice
        self.native = chance.random() < 0.25
        self.time = pick(TIMES + [lambda at: at] * 8 * self.native)
        self.amount = pick(AMOUNTS + [float] * 8 * self.native)
        self.case = pick([str, str.upper, str.title])
        self.yes_no = pick([None, ("yes", "no"), ("Y", ""), ("TRUE", "FALSE"), ("x", "-")])

    def save(self, header, entries):
        pick, maybe = self.chance.choice, lambda *rows: list(rows) * self.chance.randint(0, 1)
        names = header.split(",")
        columns = [*names, *maybe("notes")]
        self.chance.shuffle(columns)
        rows = [*maybe(["Paper sheets; évening shift"], []), [self.heading(c) for c in columns]]
        for entry in entries:
            cells = dict(zip(names, entry, strict=True), notes=pick(["", "a, b; c", "two\nlines"]))
            rows += [[self.cell(c, cells[c]) for c in columns], *maybe([""] * len(columns))]
        if "id" not in names:
            sums = {c: sum(entry[names.index(c)] for entry in entries) for c in MONEY if c in names}
            total = [self.amount(sums[c] / 100) if c in sums else "" for c in columns]
            total[total.index("")] = "Total"
            rows += maybe(total)
        return workbook(*rows) if self.native else self.text(rows)

    def heading(self, name):
        return self.case(name.replace("card", self.chance.choice(["card", "card ", "card_"]))) + " "

    def cell(self, column, value):
        if column == "raise" and self.yes_no:
            return self.yes_no[not value]
        if column in MONEY:
            return self.amount(value / 100)
        if column == "time":
            return self.time(value)
        if column == "type":
            return self.case(value.replace("-", self.chance.choice(["-", " ", "", "_"])))
        if column.startswith("card"):
            return self.case(value.replace("T", self.chance.choice(["T", "10"])))
        return self.case(value) if column in ("player", "tender", "table") else value

    def text(self, rows):
        pick, out = self.chance.choice, io.StringIO()
        separator, end = pick(",;\t"), pick(["\n", "\r\n", "\r"])
        out.write(pick(["", f"sep={separator}\r\n"]))
        quoting = pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(out, delimiter=separator, quoting=quoting).writerows(rows)
        text = out.getvalue().replace("\r\n", end).removesuffix(pick(["", end]))
        Path("sheet.csv").write_bytes(text.encode(pick(["utf-8", "utf-8-sig"])))
        return "sheet.csv"


def books_from(ledger, chance):
    with ledger:
        ledger.open_table("T1", cards="physical")
        for kind, sheet in SHEETS.items():
            getattr(ledger, f"import_{kind}")(Typist(chance).save(*sheet))
        paper = [(r.stream, r.day, r.event, r.paper, r.ref) for r in records(ledger) if r.paper]
        return paper, {row.player: (row.name, row.balance) for row in ledger.bankrolls().bankrolls}


def test_a_sheet_gives_the_same_ledger_in_any_ordinary_form(create):
    ledgers = (create(f"{number}.db") for number in count())
    expected = books_from(next(ledgers), Random(0))
    assert expected[1] == {
        "007": ("Zoë O’Cœur", 1_337_50),
        "7": ('Smith, "Doc"; Jr', 1_025_00),
        "Ann": (None, -2_000_00),
    }

    @settings(max_examples=40)
    @given(st.integers(0, 2**32).map(Random))
    def check(chance):
        assert books_from(next(ledgers), chance) == expected

    check()
