"""The journals are judged by the accountants' own programs."""

import csv
import os
import shutil
import subprocess
import sys
from datetime import timedelta
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reddog_ledger import LedgerError
from reddog_ledger.exports.journal_styles import Beancount
from reddog_ledger.text import id_key, parse_id
from tests.support import WORKED_DAY, balances, dollars, play, require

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
        checked = run(Path(sys.executable).with_name("bean-check"), "--no-cache", "books")
        return checked.returncode and checked.stdout + checked.stderr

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
    wrong = ledger.buy_in("bo", dollars(1_000_000_000), table="T1")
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
    ledger.adjust("ann", 100, reason=REASON)
    ledger.export("books", format="beancount", full=True)
    narration = BeanCheck().entries("Transaction")[-1].narration
    assert narration == f"ann is paid 1.00 ({REASON})".replace("\u2028", "\\u2028")


def test_hledger_takes_none_of_a_reason_for_a_comment_or_a_date(clock, ledger):
    ledger.adjust("ann", 100, reason=REASON)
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
