"""Do export, backup and restore stream? `python -m tests.bench.archive [FOLDER] [--hands N]`

Each command runs in a process of its own, on a ledger of N hands and on one of ten times as many.
One that streams needs about the same memory for both, and ten times the time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

COMMANDS = {
    "export jsonl": "export -o log.jsonl",
    "export journal": "export -o days.journal",
    "export journal, full": "export -o full.journal --full",
    "backup": "backup backup",
    "restore an export": "restore log.jsonl --db from-export.db",
    "restore a backup": "restore backup --db from-backup.db",
}
MAXRSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024


def measure(line, ledger, folder):
    """Seconds of CPU, and the peak memory of the largest process in MB."""
    child = subprocess.Popen(
        [sys.executable, "-m", "reddog_cli", *line.split()],
        cwd=folder,
        env=os.environ | {"REDDOG_DB": ledger},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"reddog {line} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MAXRSS_PER_MB


def at_size(stocks, hands):
    # Built in another process, as a child's peak memory starts from its parent's.
    build = [sys.executable, "-m", "tests.bench.stock", stocks, str(hands)]
    ledger = subprocess.run(build, check=True, capture_output=True, text=True).stdout.strip()
    with tempfile.TemporaryDirectory(dir=stocks) as folder:
        figures = {name: measure(line, ledger, folder) for name, line in COMMANDS.items()}
        return figures, Path(folder, "log.jsonl").stat().st_size / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="where stock ledgers are kept between runs")
    parser.add_argument("--hands", type=int, default=10_000)
    options = parser.parse_args()
    few, many = options.hands, 10 * options.hands
    with tempfile.TemporaryDirectory() as temporary:
        stocks = str(Path(options.folder or temporary).absolute())
        (small, small_mb), (large, large_mb) = at_size(stocks, few), at_size(stocks, many)
    print(f"{few:,} and {many:,} hands: exports of {small_mb:,.0f} and {large_mb:,.0f} MB")
    print(f"{'':22}{'CPU seconds':>16}{'ratio':>7}{'peak MB':>16}{'ratio':>7}")
    for name in COMMANDS:
        pairs = zip(small[name], large[name], strict=True)
        print(f"{name:22}" + "".join(f"{a:8.1f}{b:8.1f}{b / a:7.2f}" for a, b in pairs))


if __name__ == "__main__":
    main()
