"""Python calls and SQL statements for an action: `python -m tests.bench.calls [--top 30]`.

Unlike times, these counts do not vary with the machine. One seat raises each hand of physical
cards, in a house without staff. With --audit they are for each record of that log's audit.
"""

import argparse
import cProfile
import pstats
import tempfile
from pathlib import Path

from reddog_ledger import Ledger

HANDS = 500


def main():
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("--top", type=int, default=0, help="list the costliest functions")
    options.add_argument("--audit", action="store_true")
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as folder, Ledger.create(Path(folder, "l.db")) as ledger:
        ledger.add_player("ann")
        ledger.buy_in("ann", 5_000_00)
        ledger.open_table("T1", cards="physical", tray=5_000_00)
        _play(ledger, HANDS if given.audit else 10)
        with cProfile.Profile() as profile:
            done = ledger.audit().records if given.audit else _play(ledger, HANDS)
    stats = pstats.Stats(profile)
    statements = sum(row[0] for (_, _, name), row in stats.stats.items() if "'execute" in name)
    print(f"{stats.total_calls / done:.0f} calls, {statements / done:.1f} statements")
    if given.top:
        stats.strip_dirs().sort_stats("tottime").print_stats(given.top)


def _play(ledger, hands):
    """Gives the number of actions. One hand in three wins double, so the bankroll stays level."""
    for number in range(hands):
        ledger.ante("T1", "ann", 5_00)
        ledger.deal("T1", ["5h", "9c"])
        ledger.raise_bet("T1", "ann")
        ledger.draw("T1", "Kd" if number % 3 else "7d")
    return 4 * hands


if __name__ == "__main__":
    main()
