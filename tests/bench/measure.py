"""What the benchmarks share: their folders, their stopwatch and their table."""

import argparse
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter

from tests.bench.stock import PLAYERS


def parser(doc):
    options = argparse.ArgumentParser(description=doc.splitlines()[0])
    options.add_argument("--stock", type=Path, help="a folder in which to keep the stores built")
    options.add_argument("--hands", type=int, default=100_000, help="how many are stored")
    return options


@contextmanager
def folders(stock):
    """One for the stocks and one for this run, on one disk, which should be a real one."""
    if stock:
        stock.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=stock) as scratch:
        # An installed program has its bytecode, so commands get theirs on their first run.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch) / "bytecode")
        yield stock or Path(scratch) / "stock", Path(scratch)


def seconds(work, *arguments):
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def shell(*command):
    """The seconds from its start to its exit."""
    start = perf_counter()
    subprocess.run([*map(str, command)], check=True, stdout=subprocess.DEVNULL)
    return perf_counter() - start


def in_turns(rounds, *measures):
    """The median of each. They take turns, so that a slow spell falls on them all."""
    taken = [[measure() for measure in measures] for _ in range(rounds)]
    return [median(figures) for figures in zip(*taken, strict=True)]


def fund(ledger):
    for player in PLAYERS:
        ledger.buy_in(player, 100_000_00, tender="wire", accept=["large"])


def play_raised(ledger, count):
    """Seconds for each raised hand. Those that allow no raise are played, and not timed."""
    taken = []
    while len(taken) < count:
        player, start = PLAYERS[len(taken) % len(PLAYERS)], perf_counter()
        ledger.ante("T1", player, 5_00)
        if ledger.deal("T1").status == "dealt":
            ledger.raise_bet("T1", player)
            ledger.draw("T1")
            taken.append(perf_counter() - start)
    return sum(taken) / count


def verdict(figure, shown, *, least=float("-inf"), most=float("inf")):
    """Three cells: the figure, its target, and whether it holds."""
    target = f"at least {shown.format(least)}" if least > 0 else f"at most {shown.format(most)}"
    return shown.format(figure), target, "holds" if least <= figure <= most else "MISSED"


def print_table(heads, rows):
    grid = [[*row, *[""] * (len(heads) - len(row))] for row in (heads, *rows)]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    for first, *rest in grid:
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        print("  ".join(cells).rstrip())
