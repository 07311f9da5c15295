"""A writer's longest wait during a rebuild: `python -m tests.bench.rebuild`.

A cashier in another process makes 50 buy-ins a second, first with nothing else going on and then
through a rebuild. With --postgres, the ledger is restored to a temporary server first.
"""

import multiprocessing
import os
import time
from contextlib import ExitStack
from statistics import median

from reddog_ledger import Ledger
from tests.bench.measure import folders, parser, print_table, seconds, verdict
from tests.bench.stock import PLAYERS, copy_for_today, stock
from tests.postgres.server import running_server

PAUSE, QUIET = 0.02, 3.0


def main():
    options = parser(__doc__)
    options.add_argument("--postgres", action="store_true", help="measure on a server")
    chosen = options.parse_args()
    with folders(chosen.stock) as (stocks, scratch), ExitStack() as stack:
        location = copy_for_today(stock(stocks, chosen.hands), scratch / "ledger")
        if chosen.postgres:
            os.environ["REDDOG_KEY_DIR"] = str(scratch / "keys")
            file, location = location, stack.enter_context(running_server()).empty_database()
            Ledger.restore(file, location)
        with Ledger.open(location) as ledger:
            rows = [
                _measure("Nothing else", location, lambda: time.sleep(QUIET)),
                _measure("A rebuild", location, ledger.rebuild),
            ]
            assert ledger.audit().ok
    heads = f"{chosen.hands:,} hands", "Seconds", "Writes", "Median", "Longest", "Target", ""
    print_table(heads, rows)


def _measure(name, location, work):
    context = multiprocessing.get_context("spawn")
    here, there = context.Pipe()
    cashier = context.Process(target=_buy_in_until_told, args=(location, there), daemon=True)
    cashier.start()
    there.close()
    here.recv()
    taken = seconds(work)
    here.send("stop")
    waits = [1_000 * wait for wait in here.recv()]
    cashier.join()
    longest = verdict(max(waits), "{:,.0f} ms", most=1_000)
    return name, f"{taken:.1f}", f"{len(waits):,}", f"{median(waits):.1f} ms", *longest


def _buy_in_until_told(location, pipe):
    with Ledger.open(location) as ledger:
        pipe.send("ready")
        waits = []
        while not pipe.poll(PAUSE):
            waits.append(seconds(ledger.buy_in, PLAYERS[len(waits) % len(PLAYERS)], 1_00))
    pipe.send(waits)


if __name__ == "__main__":
    main()
