"""kill -9 at random moments: `python -m tests.faults.kills --kills 1000`.

A night is first played undisturbed, noting the log's hash after each action. Then writers play it
again, each killed in mid-action and the next retrying with the same ref. After every kill the log
must end exactly where an action ended, no earlier than the last one that was acknowledged.
"""

import argparse
import os
import shutil
import tempfile
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from unittest.mock import patch

from reddog_ledger import Ledger
from reddog_ledger.values import clock
from tests.faults.processes import child

OPENING = datetime(2026, 3, 4, 12, tzinfo=UTC)
DAYS = 3


def night():
    """(kind, day, action), each action a function of the ledger, a ref and the ledger's folder."""

    def call(kind, method, *arguments, **options):
        def action(ledger, ref, _):
            getattr(ledger, method)(*arguments, **options, ref=ref)

        return kind, action

    def import_slips(ledger, ref, folder):
        slips = (f"{ref}-{n},{clock.now():%Y-%m-%d} 11:{n:02},bo,buy-in,5" for n in range(60))
        (folder / "slips.csv").write_text("\n".join(["slip,time,player,type,amount", *slips]))
        ledger.import_cage(folder / "slips.csv", ref=ref)

    def back_up(ledger, ref, folder):
        if not (folder / f"{ref}.backup").exists():
            ledger.backup(folder / f"{ref}.backup")

    actions = [
        call("day close", "close_day", reason="not counted"),
        call("cage", "buy_in", "ann", 500_00, table="T1"),
        ("import", import_slips),
        call("play", "antes", "T1", {"ann": 25_00, "bo": 10_00}),
        call("play", "deal", "T1", ["5h", "9c"]),
        call("play", "raise_bets", "T1", {"ann": None, "bo": None}),
        ("rebuild", lambda ledger, *_: ledger.rebuild()),
        call("play", "draw", "T1", "7d"),
        call("play", "antes", "T2", {"ann": 5_00, "bo": 5_00}),
        call("play", "deal", "T2"),
        ("backup", back_up),
        call("cage", "cash_out", "ann", 20_00),
    ]
    for day in range(1, DAYS + 1):
        for kind, action in [*actions, call("void", "void", f"T2-{day}", reason="misdeal")]:
            yield kind, day, action


def perform(ledger, folder, index, day, action):
    # The same time and the same nonce on every attempt, so that the logs can be compared by hash.
    with (
        clock.pretend(OPENING + timedelta(days=day)),
        patch("reddog_ledger.service.context.os", urandom=Random(index).randbytes),
    ):
        action(ledger, f"r{index}", folder)


def rehearse(folder, script):
    """The head before each action and after the last, and how long each takes."""
    with Ledger.open(folder / "reddog.db") as ledger:
        heads, seconds = [ledger.info().head], []
        for index, (_, day, action) in enumerate(script):
            started = time.perf_counter()
            perform(ledger, folder, index, day, action)
            seconds.append(time.perf_counter() - started)
            heads.append(ledger.info().head)
    return heads, seconds


def write(pipe, folder, script, first):
    """Says which action it is about to begin, which acknowledges all before it."""
    with Ledger.open(folder / "reddog.db") as ledger:
        for index in range(first, len(script)):
            pipe.send(index)
            perform(ledger, folder, index, *script[index][1:])
    pipe.send(len(script))


def kill_during(target, delay, folder, script, first):
    """Gives the action that the writer had reached when it died."""
    with child(write, folder, script, first) as (writer, pipe):
        while (reached := pipe.recv()) < target:
            pass
        time.sleep(delay)
        writer.kill()
        with suppress(EOFError):
            while True:
                reached = pipe.recv()
        writer.join()
        assert writer.exitcode in (0, -9), "the writer failed by itself"
    return reached


def check(folder, heads, reached):
    """Gives whether the last action was written though nobody heard of it."""
    with Ledger.open(folder / "reddog.db") as ledger:
        audit, closed = ledger.audit(), ledger.info().closed_through
        assert not closed or ledger.daily_report(closed).checkpoint
    assert audit.findings == ()
    assert audit.head in heads[reached : reached + 2], f"lost or half written at action {reached}"
    return audit.head != heads[reached]


def kill_writers(folder, kills, seed=1):
    """Gives how many kills fell in each kind of action, and how many came after its commit."""
    random, script, fresh = Random(seed), list(night()), folder / "fresh"
    _open_the_house(fresh)
    heads, seconds = rehearse(shutil.copytree(fresh, folder / "undisturbed"), script)
    kinds = list(dict.fromkeys(kind for kind, _, _ in script))
    killed, unheard = Counter(), Counter()
    while killed.total() < kills:
        house, reached = shutil.copytree(fresh, folder / "night"), 0
        while reached < len(script):
            rarest, target = min(kinds, key=killed.__getitem__), len(script)
            if killed.total() < kills:
                ahead = (i for i in range(reached, len(script)) if script[i][0] == rarest)
                target = next(ahead, target)
            delay = random.random() * seconds[target] if target < len(script) else 0
            reached = kill_during(target, delay, house, script, reached)
            landed = check(house, heads, reached)
            if reached < len(script):
                killed[script[reached][0]] += 1
                unheard[script[reached][0]] += landed
        _check_backups(house, heads, script)
        shutil.rmtree(house)
    return killed, unheard


def _open_the_house(folder):
    folder.mkdir()
    with clock.pretend(OPENING), Ledger.create(folder / "reddog.db", timezone="UTC") as ledger:
        ledger.add_player("ann")
        ledger.add_player("bo")
        ledger.open_table("T1", cards="physical")
        ledger.open_table("T2")


def _check_backups(folder, heads, script):
    """A backup that has its name is whole, even if its maker was killed."""
    for index in (index for index, (kind, _, _) in enumerate(script) if kind == "backup"):
        with Ledger.open(folder / f"r{index}.backup") as backup:
            audit = backup.audit()
        assert (audit.findings, audit.head) == ((), heads[index])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.faults.kills")
    parser.add_argument("--kills", type=int, default=1_000)
    kills = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as scratch:
        killed, unheard = kill_writers(Path(scratch), kills)
    print(f"{'during':10} {'kills':>6} {'written, not acknowledged':>26}")
    for kind, times in [*killed.items(), ("all", killed.total())]:
        print(f"{kind:10} {times:6,} {unheard.get(kind, unheard.total()):26,}")
    print("Nothing acknowledged was lost, nothing was half written, and no retry posted twice.")
    print(f"{sum(os.times()[:4]):.0f} s of CPU")
