"""How soon the console answers a key: `python -m tests.bench.console [--hands N]`.

The real program runs on a pseudo-terminal, and plays seven-seat hands with repeated antes and two
raises. A key is timed from its sending to the last byte of the screen's answer, so Textual, the
ledger and the commit to disk are all counted.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from reddog_ledger import Ledger
from tests.bench.stock import PLAYERS, copy_for_today, stock
from tests.cli.console.support import on_a_pty
from tests.support import dollars

TABLE, SEATED = "T1", PLAYERS[:7]
FEW = 100
QUIET = 0.06
"""Seconds of silence that end an answer."""


def measure(path, played):
    """The milliseconds taken by each key that only edits the line, and by each that writes."""
    typing, writing = [], []
    with Ledger.open(path) as ledger:
        _seat_seven(ledger)
        with on_a_pty(TABLE, "--db", str(path)) as terminal:
            terminal.wait_for("Bankroll")
            while terminal.read(1):
                pass
            for _ in range(played):
                before = ledger.table(TABLE).hand
                writing.append(_timed(terminal, " "))
                for line in ("d", "r 2 5", "t"):
                    if ledger.table(TABLE).status != "settled":
                        typing += [_timed(terminal, key) for key in line]
                        writing.append(_timed(terminal, "\r"))
                after = ledger.table(TABLE)
                assert (after.status, after.hand != before) == ("settled", True)
    return typing, writing


def _seat_seven(ledger):
    for player in SEATED:
        ledger.buy_in(player, dollars(100_000), tender="wire", accept=["large"])
    ledger.seat_players(TABLE, SEATED)
    ledger.antes(TABLE, dict.fromkeys(SEATED, dollars(25)))
    if ledger.deal(TABLE).status == "dealt":
        ledger.draw(TABLE)


def _timed(terminal, key):
    terminal.received, sent = b"", time.perf_counter()
    terminal.send(key)
    assert terminal.read(30), f"{key!r} was not answered"
    answered = time.perf_counter()
    while terminal.read(QUIET):
        answered = time.perf_counter()
    return (answered - sent) * 1_000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=100_000, help="hands stored")
    parser.add_argument("--play", type=int, default=100, help="hands played")
    parser.add_argument("--folder", default=tempfile.gettempdir(), help="where stocks are kept")
    options = parser.parse_args()
    print(f"{'Hands stored':>12}  {'Keys':10}{'Count':>6}{'p50 ms':>8}{'p99 ms':>8}{'Worst':>8}")
    p99 = {}
    for stored in (FEW, options.hands):
        with tempfile.TemporaryDirectory(dir=options.folder) as scratch:
            path = copy_for_today(stock(options.folder, stored), Path(scratch))
            typing, writing = measure(path, options.play)
        for name, times in (("typing", typing), ("writing", writing), ("all", typing + writing)):
            centiles = statistics.quantiles(times, n=100, method="inclusive")
            figures = "".join(f"{each:8.1f}" for each in (centiles[49], centiles[98], max(times)))
            print(f"{stored:12,}  {name:10}{len(times):6}{figures}", flush=True)
        p99[stored] = centiles[98]
    ratio = p99[options.hands] / p99[FEW]
    print(f"p99 with {options.hands:,} hands is {ratio:.2f} times that with {FEW}.")


if __name__ == "__main__":
    main()
