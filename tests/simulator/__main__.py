"""python -m tests.simulator --steps N --seed S [--served]"""

import argparse
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from tests.simulator.simulation import Diverged, simulate

parser = argparse.ArgumentParser(prog="python -m tests.simulator")
parser.add_argument("--steps", type=int, default=2_000, help="for each seed")
parser.add_argument("--seed", type=int, default=1, help="the first seed")
parser.add_argument("--seeds", type=int, default=1, help="how many seeds to run, one after another")
parser.add_argument("--tally", action="store_true", help="list each command and how it ended")
parser.add_argument("--served", action="store_true", help="send the commands through a server")
options = parser.parse_args()

tally, failed, started = Counter(), 0, time.process_time()
for seed in range(options.seed, options.seed + options.seeds):
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "reddog.db"))
        try:
            tried, head = simulate(file, folder, seed, options.steps, served=options.served)
        except Diverged:
            traceback.print_exc()
            failed += 1
            continue
    tally += tried
    print(f"seed {seed}: {options.steps:,} steps agree, head {head:.16}", flush=True)

ends = {key: count for key, count in tally.items() if isinstance(key, tuple)}
for key, count in sorted(ends.items()) * options.tally:
    print(f"{count:9,}  {' '.join(key)}")
steps = (options.seeds - failed) * options.steps
done = sum(count for (_, end), count in ends.items() if end == "done")
print(
    f"{steps:,} steps in {time.process_time() - started:.0f} s of CPU:"
    f" {done:,} commands done, {sum(ends.values()) - done:,} refused with"
    f" {len({end for _, end in ends} - {'done'})} codes"
)
print(", ".join(f"{name} {count:,}" for name, count in tally.most_common() if name not in ends))
sys.exit(f"{failed} of the seeds failed." if failed else 0)
