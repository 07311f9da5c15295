"""What an import costs, and how long it holds up the tables: `python -m tests.bench.imports`.

Each sheet goes into a new ledger, in a process of its own. A sheet of hands has one seat to a hand,
which is the most records for its rows. `--rows` changes the larger size.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from reddog_ledger import Ledger
from reddog_ledger.game.cards import DECK
from reddog_ledger.game.rules import CONSECUTIVE, spread_of

PLAYERS = [f"p{number:03}" for number in range(200)]
TABLES = ("T1", "T2", "T3", "T4")
START, STEP = datetime.fromisoformat("2025-01-06 12:00"), timedelta(seconds=30)
MOST_SECONDS, MOST_MEGABYTES, MOST_GROWTH = 60, 500, 13


def players(rows, chance):
    yield "id", "name"
    yield from ((f"guest-{number}", f"Guest {number}") for number in range(rows))


def cage(rows, chance):
    yield "slip", "time", "player", "type", "amount", "tender", "table"
    for number in range(rows):
        type, table = chance.choice([("buy-in", ""), ("buy-in", "T1"), ("cash-out", "")])
        player, amount = chance.choice(PLAYERS), chance.randrange(1_00, 500_00) / 100
        yield number + 1, START + number * STEP, player, type, amount, "cash", table


def hands(rows, chance):
    yield "table", "hand", "time", "player", "ante", "raise", "card1", "card2", "card3"
    for number in range(rows):
        cards, bet = chance.sample(DECK, 3), (chance.choice(PLAYERS), chance.randint(5, 100))
        spread, when = spread_of(cards), START + number * STEP
        dealt = cards[:2] if spread == CONSECUTIVE else cards
        yield chance.choice(TABLES), number + 1, when, *bet, "yes" if spread > 0 else "no", *dealt


SHEETS = [(players, "csv"), (cage, "csv"), (hands, "csv"), (hands, "xlsx")]


def save(rows, file):
    if file.suffix == ".csv":
        with file.open("w", newline="") as stream:
            csv.writer(stream).writerows(rows)
        return
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    tab = book.create_sheet()
    for row in rows:
        tab.append(row)
    book.save(file)


def measure(kind, file):
    """Runs in the child, so that the peak of memory is the import's own."""
    with Ledger.create(f"{file}.db", timezone="UTC") as ledger:
        for player in PLAYERS:
            ledger.add_player(player)
            ledger.buy_in(player, 100_000_00, tender="wire")
        for table in TABLES:
            ledger.open_table(table, cards="physical")
        writing, locked = ledger._db.writing, []

        @contextmanager
        def timed_writing():
            began = time.perf_counter()
            with writing():
                yield
            locked.append(time.perf_counter() - began)

        ledger._db.writing = timed_writing
        began, cpu = time.perf_counter(), time.process_time()
        added = getattr(ledger, f"import_{kind}")(file).added
        seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / 1e6 * (1 if sys.platform == "darwin" else 1_024)
    return added, seconds, cpu, sum(locked), megabytes


def run(sheet, format, rows):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / f"sheet.{format}"
        save(sheet(rows, random.Random(1)), file)
        command = [sys.executable, "-m", "tests.bench.imports", "--one", sheet.__name__, file]
        added, *figures = json.loads(subprocess.check_output(command))
    assert added == rows
    return figures


def main(rows):
    print(f"{'sheet':12}{'rows':>8}{'seconds':>9}{'CPU':>7}{'locked':>8}{'MB':>6}{'growth':>8}")
    within = True
    for sheet, format in SHEETS:
        small, large = run(sheet, format, rows // 10), run(sheet, format, rows)
        growth = large[1] / small[1]
        for size, figures, last in (rows // 10, small, ""), (rows, large, f"{growth:7.1f}x"):
            cells = "{:9.1f}{:7.1f}{:8.1f}{:6.0f}".format(*figures)
            print(f"{f'{sheet.__name__}.{format}':12}{size:8,}{cells}{last}", flush=True)
        within &= large[0] < MOST_SECONDS and large[3] < MOST_MEGABYTES and growth < MOST_GROWTH
    limits = f"{MOST_SECONDS} s, {MOST_MEGABYTES} MB and {MOST_GROWTH}x the CPU for 10x the rows"
    print(f"{'Within' if within else 'NOT within'} {limits}.")
    return 0 if within else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        print(json.dumps(measure(*arguments.one)))
    else:
        sys.exit(main(arguments.rows))
