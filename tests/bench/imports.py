"""What an import costs, and how long it holds up the tables: `python -m tests.bench.imports`.

Each sheet goes into a new ledger, in a process of its own. A sheet of hands has one seat to a hand,
which is the most records for its rows. The long sheets go in with every table closed, as they must.
Then the longest that is taken during play goes in, while another process buys in and deals at
another table for players who are on the sheet, five actions a second.

`--rows` changes the larger size, and `--only hands.csv` runs one sheet and leaves out the smaller.
"""

import argparse
import csv
import json
import multiprocessing
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from datetime import datetime, timedelta
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from reddog_ledger import Ledger
from reddog_ledger.game.rules import CONSECUTIVE, DECK, spread_of
from reddog_ledger.service.importing import MOST_ROWS_DURING_PLAY
from reddog_ledger.values.errors import passing_over

PLAYERS = [f"p{number:03}" for number in range(200)]
TABLES, LIVE = ("T1", "T2", "T3", "T4"), "T5"
START, STEP = datetime.fromisoformat("2025-01-06 12:00"), timedelta(seconds=30)
MOST_LOCKED, MOST_MEGABYTES, MOST_GROWTH = 10, 500, 13


class Figures(NamedTuple):
    seconds: float
    cpu: float
    locked: float
    locked_cpu: float
    megabytes: float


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


SHEETS = {"players.csv": players, "cage.csv": cage, "hands.csv": hands, "hands.xlsx": hands}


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


def play(location, stop, actions):
    with Ledger.open(location) as ledger:
        for player in cycle(PLAYERS):
            for action in (
                partial(ledger.buy_in, player, 10_00, tender="wire"),
                partial(ledger.ante, LIVE, player, 10_00),
                partial(ledger.deal, LIVE, ["5h", "9c"]),
                partial(ledger.draw, LIVE, "7d"),
            ):
                if stop.wait(0.2):
                    return
                until_done(action)
                actions.value += 1


def until_done(action):
    while True:
        with passing_over("ledger_busy"):
            return action()


@contextmanager
def another_table_playing(location):
    spawn = multiprocessing.get_context("spawn")
    stop, actions = spawn.Event(), spawn.Value("i")
    dealer = spawn.Process(target=play, args=(location, stop, actions), daemon=True)
    dealer.start()
    while dealer.is_alive() and not actions.value:
        time.sleep(0.05)
    yield
    stop.set()
    dealer.join()
    assert dealer.exitcode == 0


def time_the_lock(db):
    """Gives a list, which gains the wall time and the CPU time of each hold on the lock."""
    writing, holds = db.writing, []

    @contextmanager
    def timed_writing():
        began, cpu = time.perf_counter(), time.process_time()
        try:
            with writing():
                yield
        finally:
            holds.append((time.perf_counter() - began, time.process_time() - cpu))

    db.writing = timed_writing
    return holds


def measure(kind, file, location, tables):
    """Runs in the child, so that the peak of memory is the import's own."""
    with Ledger.create(location, timezone="UTC") as ledger:
        for player in PLAYERS:
            ledger.add_player(player)
            ledger.buy_in(player, 100_000_00, tender="wire", accept=["large"])
        for table in (*TABLES, LIVE):
            ledger.open_table(table, cards="physical")
            if tables == "closed":
                ledger.close_table(table)
        with ledger._direct() as own:
            holds = time_the_lock(own.books.db)
        with another_table_playing(location) if tables == "open" else nullcontext():
            began, cpu = time.perf_counter(), time.process_time()
            added = getattr(ledger, f"import_{kind}")(file).added
            seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / 1e6 * (1 if sys.platform == "darwin" else 1_024)
    return added, seconds, cpu, *map(sum, zip(*holds, strict=True)), megabytes


def postgres_server():
    # Imported late, so that the child's memory does not count the driver.
    from tests.postgres.server import running_server

    return running_server(durable=True)


def run(name, rows, tables, server):
    kind = name.partition(".")[0]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / name
        save(SHEETS[name](rows, random.Random(1)), file)
        location = server.empty_database() if server else f"{file}.db"
        command = [sys.executable, "-m", "tests.bench.imports", "--child"]
        command += kind, file, location, tables
        output = subprocess.check_output(command, env=os.environ | {"REDDOG_KEY_DIR": folder})
    added, *figures = json.loads(output)
    assert added == rows
    shown = "{:9.1f}{:7.1f}{:8.1f}{:7.1f}{:6.0f}".format(*figures)
    print(f"{name:12}{tables:7}{rows:8,}{shown}", end="")
    return Figures(*figures)


def main(rows, only, server):
    print("sheet       tables     rows  seconds    CPU  locked    CPU    MB  growth")
    within = True
    for name in [only] if only else SHEETS:
        small = None if only else run(name, rows // 10, "closed", server)
        print(end="\n" if small else "")
        large = run(name, rows, "closed", server)
        growth = large.cpu / small.cpu if small else 0
        print(f"{growth:7.1f}x" if small else "", flush=True)
        in_play = run(name, min(rows, MOST_ROWS_DURING_PLAY), "open", server)
        print(flush=True)
        within &= in_play.locked < MOST_LOCKED and large.megabytes < MOST_MEGABYTES
        within &= growth < MOST_GROWTH
    limits = f"{MOST_LOCKED} s locked during play, {MOST_MEGABYTES} MB and {MOST_GROWTH}x the CPU"
    print(f"{'Within' if within else 'NOT within'} {limits} for 10x the rows.")
    return 0 if within else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--only", choices=SHEETS)
    parser.add_argument("--postgres", action="store_true", help="use a server of its own")
    parser.add_argument("--child", nargs=4, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        print(json.dumps(measure(*arguments.child)))
    else:
        with postgres_server() if arguments.postgres else nullcontext() as server:
            sys.exit(main(arguments.rows, arguments.only, server))
