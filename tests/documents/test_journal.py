"""The journals are judged by the accountants' own programs."""

import csv
import os
import shutil
import subprocess
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reddog_ledger import LedgerError
from reddog_ledger.documents.journal_styles import Beancount
from reddog_schemas.text import id_key, parse_id
from tests.sheets.making import style, xls, xlsx
from tests.support import (
    ROOT,
    SUPERVISOR,
    WORKED_COUNTS,
    WORKED_DAY,
    balances,
    dollars,
    play,
    refused,
    require,
)

FIRST, ACCOUNTS = date(2026, 3, 4), ROOT / "docs/examples/accounts.csv"
IDS = [
    *("a.b", "a-b", "a_b", "ab", "a--b", "a-", "a--2E-b", "007", "7", "élodie", "ßa", "ia"),
    *("\u0131a", "李", "x--李", "X", "Иван", "हिन्दी", "محمد", "½"),
]
REASON = 'said "no"; date:2020-01-01 | C:\\new\\ [2020/01/01] #tag ^link 日本語 \u2028 =1+1'


def run(*command):
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)


class Hledger:
    format = "hledger"

    def __init__(self):
        require(shutil.which("hledger"), "hledger")

    def faults(self):
        checked = run("hledger", "-f", "books", "check", "--strict")
        return checked.returncode and checked.stderr

    def balances(self):
        report = run("hledger", "-f", "books", "balance", "--no-total", "--output-format=csv")
        _, *rows = csv.reader(report.stdout.splitlines())
        return {account: Decimal(amount.removesuffix(" USD")) for account, amount in rows}


class BeanCheck:
    format = "beancount"

    def __init__(self):
        require(find_spec("beancount"), "beancount")

    def faults(self):
        """What `bean-check` does, without the cost of starting it."""
        from beancount import loader
        from beancount.ops.validation import HARDCORE_VALIDATIONS

        text = Path("books").read_text(encoding="utf-8")
        _, errors, _ = loader.load_string(text, extra_validations=HARDCORE_VALIDATIONS)
        return "\n".join(error.message for error in errors)

    def entries(self, kind):
        from beancount.parser.parser import parse_file

        return [each for each in parse_file("books")[0] if type(each).__name__ == kind]

    def balances(self):
        """By the ids as they were typed, which each account carries."""
        names = {
            each.account: f"{each.account.rpartition(':')[0]}:{each.meta['id']}"
            for each in self.entries("Open")
        }
        sums = dict.fromkeys(names.values(), 0)
        for transaction in self.entries("Transaction"):
            for posting in transaction.postings:
                sums[names[posting.account]] += posting.units.number
        return {name: amount for name, amount in sums.items() if amount}


@pytest.fixture(params=[Hledger, BeanCheck])
def tool(request):
    return request.param()


@pytest.fixture(params=["summary", "full"])
def full(request):
    return request.param == "full"


def test_the_worked_day_has_its_published_balances(empty, reddog, tool, full):
    reddog(WORKED_DAY)
    reddog(f"export -o books --format {tool.format}" + " --full" * full)
    assert not tool.faults()
    assert tool.balances() == {
        "Assets:Cage:cash": 500,
        "Assets:Drop:T1": 300,
        "Liabilities:Bankrolls:ann": -510,
        "Liabilities:Bankrolls:bo": -250,
        "Income:Win:T1": -40,
    }


def test_mends_late_items_and_awkward_text_leave_the_same_balances(clock, ledger, tool, full):
    for number, id in enumerate(IDS, 1):
        ledger.add_player(id)
        ledger.buy_in(id, 10_001 * number, tender="wire")
    play(ledger, "5h 9c 7d", {"ann": 25, "李": 10}, ["ann"])
    ledger.identify_player("bo", document="Passport 1")
    wrong = ledger.buy_in(
        "bo", dollars(1_000_000_000), table="T1", accept=["exceeds"], approver=SUPERVISOR
    )
    ledger.ante("T2", "a.b", dollars(15))
    clock.tick(timedelta(days=1))
    ledger.close_day(reason="left open")
    ledger.void("T1-1", reason=REASON)
    ledger.reverse(wrong.position, reason=REASON)
    ledger.adjust("élodie", 33, reason=REASON)
    play(ledger, "6d 8s 3c", {"bo": 90})
    ledger.tip("T1", "bo", dollars(5))
    ledger.cash_out("ann", dollars(200))
    ledger.export("books", format=tool.format, full=full)
    assert not tool.faults()
    theirs = tool.balances()
    ours = {f"Liabilities:Bankrolls:{id}": -Decimal(str(n)) for id, n in balances(ledger).items()}
    assert theirs == ours | {
        "Assets:Cage:cash": 1_800,
        "Assets:Cage:wire": Decimal("21002.10"),
        "Liabilities:Stakes:a.b": -15,
        "Liabilities:Tips:T1": -5,
        "Income:Win:T1": -90,
        "Expenses:Adjustments:house": Decimal("0.33"),
        "Liabilities:Owed:élodie": Decimal("-0.33"),
    }


def test_a_journal_that_is_one_cent_out_fails_its_assertions(ledger, tool):
    ledger.adjust("ann", 777, reason="goodwill")
    ledger.export("books", format=tool.format, full=True)
    books = Path("books")
    books.write_text(books.read_text().replace("7.77 USD", "7.78 USD", 2))
    assert "alance" in tool.faults()


def test_books_with_no_money_in_them_are_a_valid_journal(empty, tool):
    empty.export("books", format=tool.format)
    assert not tool.faults()
    assert tool.balances() == {}


def test_beancount_reads_a_reason_as_it_was_typed(ledger):
    ledger.adjust("ann", 100, reason=REASON, as_paid=True)
    ledger.export("books", format="beancount", full=True)
    narration = BeanCheck().entries("Transaction")[-1].narration
    assert narration == f"ann is paid 1.00 ({REASON})".replace("\u2028", "\\u2028")


def test_hledger_takes_none_of_a_reason_for_a_comment_or_a_date(clock, ledger):
    ledger.adjust("ann", 100, reason=REASON, as_paid=True)
    ledger.export("books", format=Hledger().format, full=True)
    printed = run("hledger", "-f", "books", "print", "desc:paid", "--output-format=csv").stdout
    row = next(csv.DictReader(printed.splitlines()))
    assert (row["date"], row["comment"]) == ("2026-03-04", "")
    assert row["description"].endswith("=1+1)")


def test_a_summary_has_one_transaction_for_each_day_and_kind(clock, ledger):
    for _ in range(2):
        for _ in range(3):
            play(ledger, "6d 8s 3c", {"bo": 10})
        clock.tick(timedelta(days=1))
    ledger.export("books.beancount")
    assert [line for line in Path("books.beancount").read_text().splitlines() if "*" in line] == [
        '2026-03-04 * "Buy-ins"',
        '2026-03-04 * "Results of hands"',
        '2026-03-05 * "Results of hands"',
    ]


def is_id(text):
    try:
        return parse_id(text, "player") == text
    except LedgerError:
        return False


ANY_ID = st.text("xX2E-._\u0131iß½李ि", min_size=1, max_size=6).filter(is_id)


@given(st.lists(ANY_ID, unique_by=id_key))
def test_no_two_ids_share_a_beancount_account(ids):
    require(find_spec("beancount"), "beancount")
    from beancount.core.account import is_valid

    opening = Beancount("USD").opening("2026-01-01", [("bankroll", id) for id in ids])
    names = {line.split()[2] for line in opening if " open " in line}
    assert len(names) == len(ids)
    assert all(map(is_valid, names))


def total(held, parent):
    return sum(amount for name, amount in held.items() if name.startswith(parent))


def test_with_the_counts_the_worked_day_ends_at_its_tray_and_its_counted_win(empty, reddog, tool):
    reddog(WORKED_DAY + WORKED_COUNTS.lstrip("\n").replace("5,535", "5,530"))
    reddog(f"export -o books --format {tool.format} --counts")
    assert not tool.faults()
    assert tool.balances() == {
        "Assets:Cage:cash": 500,
        "Assets:Cage:drop": 300,
        "Assets:Trays:T1": 5_530,
        "Assets:Chips:cage": -5_000 - 1_000 + 200 - 500,
        "Liabilities:Chips:house": 760,
        "Liabilities:Bankrolls:ann": -510,
        "Liabilities:Bankrolls:bo": -250,
        "Income:Win:T1": -40,
        "Income:OverShort:T1": 10,
    }
    assert empty.daily_report().counted_win == dollars(30)


@pytest.fixture
def three_days(clock, ledger):
    """The first day closes without its drop. The second's period runs on into the third."""
    ledger.open_drawer("W1", cash=dollars(2_000), chips=dollars(3_000))
    ledger.buy_in("ann", dollars(200), drawer="W1")
    ledger.close_drawer("W1", cash=dollars(2_190), chips=dollars(2_800))
    ledger.buy_in("bo", dollars(300), table="T1")
    play(ledger, "5h 9c Kd", {"ann": 25})
    ledger.close_table("T2")
    clock.tick(timedelta(days=1))
    first = ledger.count_tray("T1", dollars(4_720))
    ledger.close_day(reason="The box is not counted")
    ledger.export("first.csv", format="csv", counts=True, last=FIRST)
    ledger.drop("T1", dollars(300), day=FIRST)
    ledger.correct("T1-1", antes={"ann": dollars(20)}, reason="Misread", from_tray="T1")
    ledger.adjust("bo", dollars(15), reason="Goodwill", from_tray="T1")
    play(ledger, "5h 9c Kd", {"ann": 50})
    clock.tick(timedelta(days=1))
    play(ledger, "5h 9c Kd", {"ann": 100})
    ledger.close_table("T1", tray=dollars(4_720 - 5 - 15 + 150 + 2))
    ledger.drop("T1", 0, period=first.position)
    return ledger


def test_each_range_stands_alone_and_its_income_is_the_counted_win(three_days, tool):
    def export(first, last):
        days = {"first": FIRST + timedelta(first), "last": FIRST + timedelta(last)}
        three_days.export("books", format=tool.format, full=first == 1, counts=True, **days)
        assert not tool.faults()
        return tool.balances()

    first, second, third = export(0, 0), export(1, 1), export(2, 2)
    assert [-total(each, "Income") for each in (first, second, third)] == [0, 20 + 132, 0]
    assert three_days.month_report().counted_win == dollars(20 + 132)
    assert (first["Expenses:OverShort:W1"], first["Liabilities:Uncounted:T1"]) == (10, -20)
    assert second["Income:OverShort:T1"] == 5 - 2
    assert (third["Assets:Trays:T1"], third["Equity:EarlierResults:house"]) == (4_852, 10 - 152)
    assert third["Liabilities:Bankrolls:ann"] == -balances(three_days)["ann"]
    assert [name for name in third if "Uncounted" in name or "Drop:" in name] == []


def test_winnings_that_are_owed_reach_income_only_as_they_are_paid(clock, ledger, tool):
    def income():
        ledger.export("books", format=tool.format, counts=True)
        assert not tool.faults()
        assert -total(tool.balances(), "Income") * 100 == ledger.month_report().counted_win
        return -total(tool.balances(), "Income")

    play(ledger, "5h 8c 7d", {"bo": 50})
    ledger.close_table("T1", tray=dollars(4_800))
    ledger.drop("T1", 0)
    ledger.correct("T1-1", raises={"bo": dollars(50)}, reason="He raised", owed="all")
    assert (income(), tool.balances()["Liabilities:Owed:bo"]) == (-200, -200)
    ledger.pay("bo", dollars(150))
    assert income() == -350
    ledger.adjust("bo", dollars(50), charge=True, reason="Never claimed")
    assert income() == -350
    assert [name for name in tool.balances() if "Owed" in name or "Uncounted" in name] == []


def rows_of(file):
    return list(csv.DictReader(Path(file).read_text("utf-8").splitlines()))


def test_a_closed_days_rows_never_change(three_days):
    three_days.export("again.csv", format="csv", counts=True, last=FIRST)
    assert rows_of("again.csv") == rows_of("first.csv") != []


def test_the_csv_balances_under_the_houses_own_numbers(three_days, full):
    three_days.export("books.csv", format="csv", counts=True, full=full, accounts=ACCOUNTS)
    by_entry, by_number = Counter(), Counter()
    for row in rows_of("books.csv"):
        amount = Decimal(row["debit"] or 0) - Decimal(row["credit"] or 0)
        by_entry[row["entry"]] += amount
        by_number[row["account"]] += amount
    assert set(by_entry.values()) == {0}
    assert (by_number["4010"], by_number["4019"], by_number["6200"]) == (-155, 3, 10)
    assert all(number.isdigit() for number in by_number)


def test_a_journal_takes_the_numbers_as_tags(three_days, tool):
    three_days.export("books", format=tool.format, counts=True, accounts=ACCOUNTS)
    assert not tool.faults()
    assert "4019" in Path("books").read_text("utf-8")


def test_a_list_of_accounts_is_read_as_people_save_it(ledger):
    saved = "Our chart\r\n\r\nGL code;Account\r\n0100; assets\r\n2100;Liabilities\r\n"
    Path("list.csv").write_text(saved + "2101;liabilities:bankrolls:ANN\r\n", "utf-8-sig")
    ledger.export("books.csv", format="csv", accounts="list.csv")
    assert [row["account"] for row in rows_of("books.csv")] == ["0100", "2101", "2100"]


@pytest.mark.parametrize(
    ("stored", "format", "shown"),
    [
        (420, "0000", "0420"),
        (2100.1, "0.00", "2100.10"),
        (420.1, "0000.00", "0420.10"),
        (401020, '0000"-"00', "4010-20"),
        (2100.1, "General", "2100.1"),
    ],
)
def test_an_account_number_is_taken_as_the_workbook_shows_it(ledger, stored, format, shown):
    rows = [["Account", "Number"], ["Assets", stored], ["Liabilities", 7]]
    Path("list.xlsx").write_bytes(xlsx(rows, style("B2:B2", number_format=format))[1])
    ledger.export("books.csv", format="csv", accounts="list.xlsx")
    assert [row["account"] for row in rows_of("books.csv")] == [shown, "7"]


def test_a_number_whose_format_cannot_be_seen_is_refused(ledger):
    Path("list.xls").write_bytes(xls([["Account", "Number"], ["Assets", 420]])[1])
    with pytest.raises(LedgerError, match="Format the column as text"):
        ledger.export("books.csv", format="csv", accounts="list.xls")


def test_a_reference_means_the_same_entry_in_a_full_journal(three_days):
    three_days.export("sums.csv", format="csv", counts=True)
    three_days.export("full.csv", format="csv", counts=True, full=True)
    sums = [row for row in rows_of("full.csv") if row["entry"].startswith("D")]
    references = {row["entry"] for row in sums}
    assert sums == [row for row in rows_of("sums.csv") if row["entry"] in references] != []


def test_a_list_of_accounts_must_be_utf_8_as_export_has_no_flag_for_another(ledger):
    Path("list.csv").write_text("account,number\nAssets,1\n", "utf-16")
    with refused("bad_encoding", "Line 1 of list.csv .* Save it as UTF-8, or use another copy"):
        ledger.export("books.csv", format="csv", accounts="list.csv")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Assets,1", "no number for Liabilities:Bankrolls"),
        ("Assets:Safe,1", "Row 2.*not an account"),
        ("Assets,=1+1", "not an account number"),
        ("Assets,n/a", "not an account number"),
        ("Assets,1 010", "not an account number"),
        ("Assets,", "not an account number"),
        ("Assets,1\nassets,2", "Row 3.*another number"),
    ],
)
def test_a_faulty_list_of_accounts_is_refused_and_nothing_written(ledger, rows, cause):
    Path("list.csv").write_text(f"account,number\n{rows}\n")
    with refused("bad_rows", cause):
        ledger.export("books.csv", format="csv", accounts="list.csv")
    assert not Path("books.csv").exists()


def test_the_log_is_never_cut_to_a_range_and_a_range_runs_forward(ledger):
    with refused("bad_usage"):
        ledger.export("log.jsonl", first=FIRST)
    with refused("bad_day"):
        ledger.export("books.csv", format="csv", first=FIRST, last=FIRST - timedelta(1))
