"""How far `variance explain` narrows one slip: `python -m tests.bench.variances [NIGHTS]`.

The nights are seeded, so the counts are the same on every machine.
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from reddog_ledger import Ledger
from tests.reports.nights import KINDS, play_a_night


def search(seed, check_every):
    """Whether the true slip was listed, and how many hands were left to watch."""
    kind = KINDS[seed % len(KINDS)]
    with TemporaryDirectory() as folder, Ledger.create(Path(folder, "night.db")) as ledger:
        hand, player, found = play_a_night(ledger, seed, kind, check_every=check_every)
    listed = {(each.kind, each.hand, each.player) for each in found.candidates}
    return (kind, hand, player) in listed, found.hands_to_watch


if __name__ == "__main__":
    nights = int(sys.argv[1]) if sys.argv[1:] else 70
    for label, check_every in ("No checks", None), ("A check every 30 hands", 30):
        listed, left = zip(*(search(seed, check_every) for seed in range(nights)), strict=True)
        print(
            f"{label}: the slip is listed on {sum(listed)} of {nights} nights."
            f" Hands to watch: median {median(left):g}, most {max(left)}."
        )
