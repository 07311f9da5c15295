"""A whole floor on one PostgreSQL server: `python -m tests.bench.floor [--served]`.

It starts a server with its durable defaults. Each table is a process with its own connection as
the terminal role, its own dealing key and a signed-in dealer, and gives every action a ref. Actions
fall due at random moments, and each is timed from then, so that a queue cannot hide. It exits
with 1 unless the floor keeps up, p99 is in bounds and the audit is clean.

With --served, each table holds only a token, and plays through one `reddog serve`.
"""

import argparse
import gc
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from reddog_ledger import Ledger
from tests.postgres.server import PASSWORD, running_server, sql
from tests.server.running import in_a_process

TABLES, RATE, P99 = 50, 200, 0.250
PIN, ANTE = "4821", 10_00


def open_floor(url):
    """Gives each table's token."""
    with Ledger.create(url, timezone="UTC") as ledger:
        for table in range(TABLES):
            ledger.open_table(f"T{table}", tray=100_000_00)
            for player in seats(table):
                ledger.add_player(player)
                ledger.buy_in(player, 100_000_00)
        ledger.add_staff("manager", role="manager", pin=PIN)
        ledger.sign_in("manager", PIN)
        for table in range(TABLES):
            ledger.add_staff(f"dealer-{table}", role="dealer", pin=PIN)
        return [ledger.add_terminal(f"t{n}", table=f"T{n}").token for n in range(TABLES)]


def seats(table):
    return [f"player-{table}-{seat}" for seat in range(3)]


def play(ledger, table):
    """Takes one action each time it is advanced."""
    id, refs = f"T{table}", (f"{table}/{number}" for number in count())
    while True:
        for player in seats(table):
            yield ledger.ante(id, player, ANTE, ref=next(refs))
        yield (hand := ledger.deal(id, ref=next(refs)))
        if (hand.spread or 0) >= 7:
            yield ledger.raise_bets(id, dict.fromkeys(seats(table)), ref=next(refs))
        if hand.status == "dealt":
            yield ledger.draw(id, ref=next(refs))


def terminal(url, token, table, keys, seconds, parent):
    os.environ["REDDOG_KEY_DIR"] = str(keys / str(table))
    chance = random.Random(table)
    moments = sorted(chance.uniform(0, seconds) for _ in range(RATE * seconds // TABLES))
    with Ledger.open(url, token=token) as ledger:
        ledger.sign_in(f"dealer-{table}", PIN)
        actions = play(ledger, table)
        # A console stays open for hours: its first hand, which loads code, is not the measure.
        for _ in range(6):
            next(actions)
        parent.send("ready")
        start = parent.recv()
        parent.send(timed(actions, start, (start + each for each in moments)))
        start = parent.recv()
        parent.send(timed(actions, start, until(start + seconds / 3)))


def until(end):
    while (now := time.monotonic()) < end:
        yield now


def timed(actions, start, schedule):
    waits = []
    for due in schedule:
        time.sleep(max(0, due - time.monotonic()))
        next(actions)
        waits.append(time.monotonic() - due)
    return waits, time.monotonic() - start


def seat_terminal(*arguments):
    """The end of a pipe to a terminal that is ready. If the terminal dies, reading it fails."""
    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe()
    with theirs:
        forking.Process(target=terminal, args=(*arguments, theirs), daemon=True).start()
    ours.recv()
    return ours


def measure(name, terminals):
    start = time.monotonic()
    for each in terminals:
        each.send(start)
    results = [each.recv() for each in terminals]
    waits = [wait for each, _ in results for wait in each]
    rate = len(waits) / max(took for _, took in results)
    cuts = statistics.quantiles(waits, n=100)
    times = "".join(f"{1000 * each:9.1f}" for each in (cuts[49], cuts[98], max(waits)))
    print(f"{name:<16}{len(waits):9,}{rate:10.1f}{times}", flush=True)
    return rate, cuts[98]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--served", action="store_true")
    options = parser.parse_args()
    with (
        running_server(durable=True) as server,
        tempfile.TemporaryDirectory() as keys,
        ExitStack() as stack,
    ):
        os.environ["REDDOG_KEY_DIR"] = keys
        tokens = open_floor(owner := server.url("reddog", "owner"))
        sql(owner, f"ALTER ROLE reddog_terminal PASSWORD '{PASSWORD}'")
        [about] = sql(owner, "SELECT current_setting('server_version'), current_setting('fsync')")
        print("PostgreSQL {}, fsync {};".format(*about), f"{TABLES} tables, {os.cpu_count()} cores")
        print(f"{'':<16}  actions  a second   p50 ms   p99 ms   max ms", flush=True)
        url = server.url("reddog", "reddog_terminal")
        if options.served:
            url = stack.enter_context(in_a_process("--db", url, "--port", 0)).url
        gc.freeze()
        terminals = [
            seat_terminal(url, token, table, Path(keys), options.seconds)
            for table, token in enumerate(tokens)
        ]
        rate, p99 = measure(f"{RATE} a second", terminals)
        measure("flat out", terminals)
        with Ledger.open(owner) as ledger:
            audit = ledger.audit()
    verdict = "clean" if audit.ok else f"{len(audit.findings)} findings"
    print(f"audit: {verdict}; {audit.records:,} records, {audit.hands:,} hands")
    # The last action is due just before the end, so a floor that keeps up is a hair under the rate.
    return 0 if rate > 0.99 * RATE and p99 < P99 and audit.ok else 1


if __name__ == "__main__":
    sys.exit(main())
