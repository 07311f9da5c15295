"""Many writers on one file while it is audited, reported on and backed up.

`python -m tests.faults.crowd --writers 50 --seconds 60`

Each writer deals at its own table, flat out. All of them also race for the chips of one player,
who has enough for only two antes at a time.
"""

import argparse
import tempfile
import time
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from reddog_ledger import Ledger, Refused
from tests.faults.processes import FORK, child
from tests.support import play

ANTE = 5_00
PURSE = 2 * ANTE


class Night(NamedTuple):
    commits: list
    """For each writer."""
    longest_wait: float
    turned_away: int
    """Antes refused because the contested chips were on other tables."""
    rounds: dict
    largest_wal: int


def deal(pipe, path, table, start, stop):
    waits, turned_away, hands = [], 0, 0

    def timed(action, *arguments):
        started = time.perf_counter()
        view = action(table, *arguments)
        waits.append(time.perf_counter() - started)
        return view

    with Ledger.open(path) as ledger:
        start.wait()
        while not (hands and stop.is_set()):
            timed(ledger.ante, f"at-{table}", ANTE)
            try:
                assert timed(ledger.ante, "contested", ANTE).seats[-1].balance >= 0
            except Refused:
                turned_away += 1
            timed(ledger.deal, ["8c", "8d"])
            timed(ledger.draw, "2c")  # a push, so the chips come back to be raced for again
            hands += 1
    pipe.send((len(waits), max(waits), turned_away, hands))


def audit(ledger, _):
    assert ledger.audit().findings == ()


def report(ledger, _):
    daily = ledger.daily_report()
    assert sum(line.closing for line in daily.trial_balance) == 0
    contested = ledger.bankroll("contested")
    assert 0 <= contested.balance == PURSE - contested.in_play


def back_up(ledger, file):
    ledger.backup(file)  # which audits the copy
    file.unlink()


def read(pipe, path, work, start, stop):
    start.wait()
    for rounds in count(1):
        with Ledger.open(path) as ledger:
            work(ledger, path.with_name("copy"))
        if stop.is_set():
            return pipe.send(rounds)
    return None


def crowd(folder, writers, seconds):
    path, tables = folder / "reddog.db", [f"T{number}" for number in range(writers)]
    _open_the_house(path, tables)
    readers, largest_wal = (audit, report, back_up), 0
    signals = start, stop = FORK.Barrier(writers + len(readers) + 1, timeout=120), FORK.Event()
    with ExitStack() as stack:
        dealing = [stack.enter_context(child(deal, path, each, *signals))[1] for each in tables]
        reading = [stack.enter_context(child(read, path, each, *signals))[1] for each in readers]
        start.wait()
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            time.sleep(0.02)
            with suppress(FileNotFoundError):
                largest_wal = max(largest_wal, Path(f"{path}-wal").stat().st_size)
        stop.set()
        # A child that failed has printed why, and its pipe is at its end.
        commits, waits, turned_away, hands = zip(*(pipe.recv() for pipe in dealing), strict=True)
        rounds = {work.__name__: pipe.recv() for work, pipe in zip(readers, reading, strict=True)}
    with Ledger.open(path) as ledger:
        audited, moves = ledger.audit(), ledger.statement("contested").movements
    assert (audited.findings, audited.hands) == ((), 1 + sum(hands))
    assert min(move.balance for move in moves) >= 0
    assert moves[-1].balance == PURSE
    return Night(sorted(commits), max(waits), sum(turned_away), rounds, largest_wal)


def _open_the_house(path, tables):
    with Ledger.create(path, timezone="UTC") as ledger:
        for player in ("contested", *(f"at-{table}" for table in tables)):
            ledger.add_player(player)
            ledger.buy_in(player, PURSE)
        for table in tables:
            ledger.open_table(table, cards="physical")
        # So that the children inherit the shapes that are built on first use.
        play(ledger, "8c 8d 2c", {"contested": 5}, table=tables[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.faults.crowd")
    parser.add_argument("--writers", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        commits, wait, turned_away, rounds, wal = crowd(Path(scratch), **vars(options))
    print(f"commits            {sum(commits):,}, with no error and no overdraft")
    print(f"for each writer    {commits[0]:,} to {commits[-1]:,}")
    print(f"longest action     {wait:.2f} s")
    print(f"lost races         {turned_away:,}")
    print(f"meanwhile          {', '.join(f'{name} {n:,}' for name, n in rounds.items())}")
    print(f"write-ahead file   {wal / 1e6:.1f} MB at most")
