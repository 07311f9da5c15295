"""What ten times the days and disputes cost: `python -m tests.bench.history [--days 30]`.

Each day has a hand, three resolved disputes, 20 buy-ins and cash-outs, and a cash report that is
filed. Each read is made by a new `Ledger`, as a shell command's is.
"""

import argparse
import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from reddog_ledger import Ledger
from reddog_ledger.values import clock
from tests.bench.measure import in_turns, print_table, seconds

START, ROUNDS = datetime(2024, 1, 1, 12, tzinfo=UTC), 9
PLAYERS = [f"p{number}" for number in range(10)]
READS = {
    "The cash report": lambda ledger: ledger.cash_report(),
    "A hand's story": lambda ledger: ledger.hand("T1-1"),
    "The floor with its alerts": lambda ledger: ledger.floor(),
    "The daily report": lambda ledger: ledger.daily_report(),
}


class House:
    def __init__(self, path, days):
        self.path, self.now = path, START
        with clock.pretend(self.now), Ledger.create(path, timezone="UTC") as ledger:
            for player in PLAYERS:
                ledger.add_player(player)
                ledger.identify_player(player, document="Passport")
            ledger.open_table("T1", cards="physical", tray=5_000_00)
        for _ in range(days):
            self.close_a_day()

    def time(self, work):
        with clock.pretend(self.now), Ledger.open(self.path) as ledger:
            return seconds(work, ledger)

    def close_a_day(self):
        self.time(_play_a_day)
        self.now += timedelta(days=1)
        self.time(lambda ledger: (ledger.count_tray("T1", 5_000_00), ledger.drop("T1", 0)))
        return self.time(Ledger.close_day)


def _play_a_day(ledger):
    for player in PLAYERS:
        ledger.buy_in(player, 10_500_00 if player == "p0" else 500_00, accept=["large"])
    ledger.ante("T1", "p1", 5_00)
    hand = ledger.deal("T1", ["5h", "6c"]).hand
    for player in PLAYERS[:3]:
        case = ledger.open_dispute(hand, player, 5_00, claim="I won").dispute
        ledger.resolve_dispute(case, "denied", reason="It was a push")
    for player in PLAYERS:
        ledger.cash_out(player, None, accept=["large"])
    ledger.record_filing("p0", ledger.info().today, number="1")


def main():
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("--days", type=int, default=30)
    days = options.parse_args().days
    with tempfile.TemporaryDirectory() as folder:
        houses = [House(Path(folder, f"{n}.db"), n) for n in (days, 10 * days)]
        taken = {
            name: in_turns(ROUNDS, *(partial(house.time, read) for house in houses))
            for name, read in READS.items()
        }
        taken["Closing a day"] = in_turns(ROUNDS, *(house.close_a_day for house in houses))
    rows = [
        (name, f"{few * 1e3:.1f}", f"{many * 1e3:.1f}", f"{many / few:.2f}×")
        for name, (few, many) in taken.items()
    ]
    print_table(["In ms", f"{days} days", f"{10 * days} days", "Growth"], rows)


if __name__ == "__main__":
    main()
