"""A whole floor of terminals: `python -m tests.bench.floor [--sqlite | --against-peer]`.

Each table is a process with a signed-in dealer, and gives every action a ref. Actions fall due at
random moments, and each is timed from then, so that a queue cannot hide. Then the tables play flat
out. It exits with 1 unless the floor keeps up, p99 is in bounds and the audit is clean.

Each table holds only a token, and plays through one `reddog serve`, on a PostgreSQL with its
durable defaults. With --sqlite, that server keeps a file. --against-peer does the same, in rounds
that take turns with 50 writers of the `eventsourcing` library, and gives the medians.
"""

import argparse
import gc
import multiprocessing
import os
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from reddog_ledger import Ledger
from reddog_ledger.service import sign_in
from tests.bench.measure import print_table, verdict
from tests.faults.processes import in_a_child
from tests.postgres.server import PASSWORD, running_server, sql
from tests.server.running import in_a_process

TABLES, RATE, P99 = 50, 200, 0.250
PIN, ANTE = "4821", 10_00
FLAT_OUT = 0


class Measured(NamedTuple):
    actions: int
    rate: float
    p50: float
    p99: float
    worst: float


def open_floor(url):
    """Gives each table's token."""
    with Ledger.create(url, timezone="UTC") as ledger:
        for table in range(TABLES):
            ledger.open_table(f"T{table}", tray=100_000_00)
            for player in seats(table):
                ledger.add_player(player)
                ledger.buy_in(player, 100_000_00, tender="wire", accept=["large"])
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


def terminal(url, token, table, parent):
    chance = random.Random(table)
    with Ledger.open(url, token=token) as ledger:
        ledger.sign_in(f"dealer-{table}", PIN)
        actions = play(ledger, table)
        # A console stays open for hours: its first hand, which loads code, is not the measure.
        for _ in range(6):
            next(actions)
        parent.send("ready")
        while True:
            start, seconds, rate = parent.recv()
            due = sorted(
                start + chance.uniform(0, seconds) for _ in range(rate * seconds // TABLES)
            )
            parent.send(timed(actions, start, due or until(start + seconds)))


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


def measure(terminals, seconds, rate=FLAT_OUT):
    start = time.monotonic()
    for each in terminals:
        each.send((start, seconds, rate))
    results = [each.recv() for each in terminals]
    waits = [wait for each, _ in results for wait in each]
    cuts, took = statistics.quantiles(waits, n=100), max(took for _, took in results)
    return Measured(len(waits), len(waits) / took, cuts[49], cuts[98], max(waits))


def steady_then_flat_out(terminals, seconds):
    steady, flat_out = measure(terminals, seconds, RATE), measure(terminals, seconds // 3)
    rows = [
        (name, f"{it.actions:,}", f"{it.rate:,.1f}", *(f"{1000 * wait:.1f}" for wait in it[2:]))
        for name, it in ((f"{RATE} a second", steady), ("flat out", flat_out))
    ]
    print_table(("", "actions", "a second", "p50 ms", "p99 ms", "max ms"), rows)
    # The last action is due just before the end, so a floor that keeps up is a hair under the rate.
    return steady.rate > 0.99 * RATE and steady.p99 < P99


def against_the_peer(terminals, folder, seconds, rounds=5):
    from tests.bench.peers import Plain
    from tests.bench.writers import crowd, peer_actions

    def peers_writers(file):
        return crowd(partial(peer_actions, Plain, file), seconds).rate

    taken = []
    for number in range(rounds):
        # In a child, as `crowd` waits for every process that its own has started.
        theirs = in_a_child(partial(peers_writers, folder / f"peer-{number}.db"))
        ours, steady = measure(terminals, seconds), measure(terminals, seconds, RATE)
        taken.append((theirs, ours.rate, ours.rate / theirs, 1000 * ours.p99, 1000 * steady.p99))
    theirs, ours, ratio, p99, steady_p99 = map(statistics.median, zip(*taken, strict=True))
    rows = [
        ("The peer's writers, actions/s", f"{theirs:,.0f}"),
        ("Terminals flat out, actions/s", f"{ours:,.0f}"),
        ("  against the peer", *verdict(ratio, "{:.2f}×", least=1)),
        ("  p99, ms", *verdict(p99, "{:.0f}", most=120)),
        (f"{RATE} actions a second: p99, ms", *verdict(steady_p99, "{:.1f}", most=50)),
    ]
    print_table((f"Medians of {rounds} rounds", "", "target", ""), rows)
    return all(row[-1] != "MISSED" for row in rows)


@contextmanager
def seated_floor(folder, *, on_a_file):
    """Gives the terminals, and where the ledger's owner opens it."""
    os.environ["REDDOG_KEY_DIR"] = str(folder)
    sign_in._COST = 2  # Signing in is not timed, and at its real cost takes longer than the rest.
    with ExitStack() as stack:
        if on_a_file:
            tokens = open_floor(owner := (location := str(folder / "floor.db")))
            engine = f"SQLite {sqlite3.sqlite_version}"
        else:
            server = stack.enter_context(running_server(durable=True))
            tokens = open_floor(owner := server.url("reddog", "owner"))
            sql(owner, f"ALTER ROLE reddog_terminal PASSWORD '{PASSWORD}'")
            [(version,)], [(fsync,)] = sql(owner, "SHOW server_version"), sql(owner, "SHOW fsync")
            engine = f"PostgreSQL {version}, fsync {fsync}"
            location = server.url("reddog", "reddog_terminal")
        print(f"{engine}; {TABLES} tables, {os.cpu_count()} cores", flush=True)
        url = stack.enter_context(in_a_process("--db", location, "--port", 0)).url
        gc.freeze()
        yield [seat_terminal(url, token, n) for n, token in enumerate(tokens)], owner


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seconds", type=int, default=60, help="of steady play; a round's part is 1/8"
    )
    for flag in "--sqlite", "--against-peer":
        parser.add_argument(flag, action="store_true")
    given = parser.parse_args()
    on_a_file = given.sqlite or given.against_peer
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        terminals, owner = stack.enter_context(seated_floor(folder, on_a_file=on_a_file))
        if given.against_peer:
            holds = against_the_peer(terminals, folder, given.seconds // 8)
        else:
            holds = steady_then_flat_out(terminals, given.seconds)
        with Ledger.open(owner) as ledger:
            audit = ledger.audit()
    found = "clean" if audit.ok else f"{len(audit.findings)} findings"
    print(f"audit: {found}; {audit.records:,} records, {audit.hands:,} hands")
    return 0 if holds and audit.ok else 1


if __name__ == "__main__":
    sys.exit(main())
