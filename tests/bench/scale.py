"""What ten times the hands cost: `python -m tests.bench.scale [--close | --bundle]`."""

import multiprocessing
import os
import random
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from functools import partial

from reddog_ledger import Ledger, verify
from reddog_ledger.store import workers
from reddog_ledger.values import clock
from tests.bench import measure
from tests.bench.measure import in_turns, seconds, shell, verdict
from tests.bench.stock import A_DAY, PLAYERS, TABLES, copy_for_today, copy_of, deal_a_day, stock

TIMES = 10
REDDOG = sys.executable, "-m", "reddog_cli"


def main():
    options = measure.parser(__doc__)
    options.add_argument("--close", action="store_true", help="time only the close of a day")
    options.add_argument("--bundle", action="store_true", help="time only the bundle of a day")
    given = options.parse_args()
    sizes = given.hands, TIMES * given.hands
    columns = "Hands stored", *map("{:,}".format, sizes), "Figure", "Target", ""
    with measure.folders(given.stock) as (stocks, scratch):
        if given.close:
            measure.print_table(columns, [_close(stocks, scratch, sizes)])
            return
        if given.bundle:
            measure.print_table(columns, list(_bundle(stocks, scratch, sizes)))
            return
        paths = [copy_for_today(stock(stocks, hands), scratch / str(hands)) for hands in sizes]
        os.sync()  # or the copies would be written out while the clock runs
        commands = list(_commands(paths[1], sizes[1], scratch))
        rows = [*_long_work("audit", paths), *_long_work("rebuild", paths)]
        rows = [*_short_work(paths, sizes), *rows]
    measure.print_table(columns, rows)
    print()
    heads = f"With {sizes[1]:,} hands, ms", "Start-up", "Command", "Figure", "Target", ""
    measure.print_table(heads, commands)


def _close(stocks, scratch, sizes):
    """Each round deals one more day, as long as the stored ones, and times its close."""
    with ExitStack() as stack:
        closes = []
        for hands in sizes:
            path = copy_of(stock(stocks, hands), scratch / str(hands))
            closes.append(partial(_deal_and_close, stack.enter_context(Ledger.open(path)), A_DAY))
        os.sync()
        few, many = in_turns(3, *closes)
    against = verdict(many / few, "{:.2f}×", most=1.5)
    return f"Closing a day of {A_DAY:,} hands, s", f"{few:.2f}", f"{many:.2f}", *against


def _deal_and_close(ledger, hands):
    day, end = deal_a_day(ledger, hands)
    with clock.pretend(end):
        taken = seconds(ledger.close_day, day)
    assert ledger.daily_report(day).audit == "since the last close"
    return taken


def _bundle(stocks, scratch, sizes):
    """The day is the middle one of each ledger."""
    writes, checks = [], []
    with ExitStack() as stack:
        for hands in sizes:
            path = copy_of(stock(stocks, hands), scratch / str(hands))
            ledger, file = stack.enter_context(Ledger.open(path)), path.with_name("day.zip")
            day = ledger.hand(f"T1-{hands // len(TABLES) // 2}").day
            key = ledger.info().public_key
            writes.append(partial(_time_sound, ledger.write_bundle, day, day, file))
            checks.append(partial(_time_sound, partial(verify, file, public_key=key)))
        os.sync()
        timed = {"Bundling": in_turns(3, *writes), "Verifying": in_turns(3, *checks)}
    for work, (few, many) in timed.items():
        against = verdict(many / few, "{:.2f}×", most=1.5)
        yield f"{work} a day of {A_DAY:,} hands, s", f"{few:.2f}", f"{many:.2f}", *against


def _time_sound(work, *arguments):
    def run():
        assert work(*arguments).ok

    return seconds(run)


def _short_work(paths, sizes):
    chance = random.Random(1)

    def look_up(ledger, hands):
        at_each = hands // len(TABLES)
        ids = [f"{chance.choice(TABLES)}-{chance.randint(1, at_each)}" for _ in range(100)]
        return seconds(lambda: [ledger.hand(id) for id in ids]) / len(ids)

    with ExitStack() as stack:
        ledgers = [stack.enter_context(Ledger.open(path)) for path in paths]
        for ledger in ledgers:
            measure.fund(ledger)
        hands = in_turns(15, *(partial(measure.play_raised, each, 100) for each in ledgers))
        looks = in_turns(15, *map(partial(partial, look_up), ledgers, sizes))
    actions = [taken / 4 for taken in hands]
    for work, (few, many) in ("An action, µs", actions), ("A hand look-up, µs", looks):
        yield (
            work,
            f"{few * 1e6:.0f}",
            f"{many * 1e6:.0f}",
            *verdict(many / few, "{:.2f}×", most=1.2),
        )


def _long_work(work, paths):
    taken, peaks = zip(*(_in_a_fresh_process(work, path) for path in paths), strict=True)
    growth = verdict(taken[1] / taken[0], "{:.1f}×", most=1.2 * TIMES)
    yield f"{work.capitalize()}, s", *map("{:.1f}".format, taken), *growth
    memory = verdict(peaks[1], "{:.0f}", most=300)
    yield "  peak MB, with its workers", *map("{:.0f}".format, peaks), *memory


def _in_a_fresh_process(work, path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_time_and_peak, work, path).result()


def _time_and_peak(work, path):
    def run():
        assert getattr(getattr(ledger, work)(), "ok", True)

    with Ledger.open(path) as ledger:
        taken, pool = seconds(run), workers.wanted_for(ledger.info().records)
    own, largest_worker = (
        resource.getrusage(who).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return taken, own + pool * largest_worker


def _commands(path, hands, scratch):
    """Start-up is the same command with --help, which never opens the ledger."""
    with Ledger.open(path) as ledger:
        hand = ledger.hand(f"T1-{hands // len(TABLES) // 2}")
        last_day = ledger.info().today - timedelta(days=1)
    moment = f"{hand.events[0].at:%Y-%m-%d %H:%M}"
    lines = {
        "hand show": ("hand", "show", hand.hand),
        "hand list --table --around": ("hand", "list", "--table", "T1", "--around", moment),
        "hand list --player --day": ("hand", "list", "--player", PLAYERS[0], "--day", hand.day),
        "evidence, as JSON": ("evidence", hand.hand, "-o", scratch / "evidence.json"),
        "evidence, as a page": ("evidence", hand.hand, "-o", scratch / "evidence.html"),
        "report daily, yesterday": ("report", "daily", last_day),
        "report daily, midway": ("report", "daily", hand.day),
        "report month, the last": ("report", "month", f"{last_day:%Y-%m}"),
        "report month, midway": ("report", "month", f"{hand.day:%Y-%m}"),
    }
    for name, line in lines.items():
        command = *REDDOG, *line, "--db", path
        start_up, whole = in_turns(7, partial(shell, *command, "--help"), partial(shell, *command))
        against = verdict(whole / start_up, "{:.2f}×", most=2)
        yield name, f"{start_up * 1e3:.0f}", f"{whole * 1e3:.0f}", *against


if __name__ == "__main__":
    main()
