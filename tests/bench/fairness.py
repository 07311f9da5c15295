"""How often the fairness tests flag: `python -m tests.bench.fairness [FLOORS]`.

The floors are seeded, so the counts are the same on every machine.
"""

import sys

from tests.game.fairness.corrected import CHEATS, corrected_floor
from tests.game.fairness.simulated import (
    flagged,
    floor,
    honest_floor,
    knows_the_third_card,
    only_ducks_losing_raises,
)

SIZES = 30, 100, 300
CHANGES = 10, 30, 100


def main(floors):
    def caught(cheat, hands):
        runs = (flagged(floor(seed, hands, [cheat])) for seed in range(floors // 5))
        return f"{sum(('raises', cheat.__name__) in run for run in runs)} of {floors // 5:,}"

    def alarms(hands):
        runs = (flagged(honest_floor(seed, hands)) for seed in range(floors))
        return f"{sum(map(bool, runs))} of {floors:,}"

    rows = {
        "Flagged, after this many hands": SIZES,
        "An honest floor": map(alarms, SIZES),
        "A player who knows the third card": (caught(knows_the_third_card, n) for n in SIZES),
        "One who only ducks losing raises": (caught(only_ducks_losing_raises, n) for n in SIZES),
    }
    _print(rows)


def corrections(floors):
    def caught(cheat, times):
        runs = (flagged(corrected_floor(seed, 10, cheat, times)) for seed in range(floors // 20))
        return f"{sum(('corrections', 'dee') in run for run in runs)} of {floors // 20:,}"

    def alarms(mistakes):
        runs = (flagged(corrected_floor(seed, mistakes)) for seed in range(floors // 5))
        return f"{sum(map(bool, runs))} of {floors // 5:,}"

    _print({"Flagged, after this many each": CHANGES, "Honest dealers": map(alarms, CHANGES)})
    for cheat in CHEATS:
        _print({cheat.__name__.replace("_", " "): [caught(cheat, times) for times in CHANGES]})


def _print(rows):
    for label, cells in rows.items():
        print(f"{label:<36}", *(f"{cell:>12}" for cell in cells))


if __name__ == "__main__":
    for measure in main, corrections:
        measure(int(sys.argv[1]) if sys.argv[1:] else 1_000)
