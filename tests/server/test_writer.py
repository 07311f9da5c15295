"""One writer commits the waiting commands together, and whoever watches the log hears of it."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reddog_ledger import LedgerError, Refused, answering, private, write
from reddog_ledger.projections import engine as projecting
from reddog_ledger.serving.writer import Writer
from tests.support import balances

pytestmark = pytest.mark.parametrize("engine", ["sqlite", "postgres"], indirect=True)


def in_one_batch(floor, *actions):
    """Hold the writer until every action is waiting for it. Gives each answer, or error's code."""
    writer, held, release = floor.service.writer, threading.Event(), threading.Event()
    cage = floor.service.in_browser("10.0.0.1").start_session("manager", "manager-pin").session

    def attempt(action):
        try:
            return action(floor.service.in_browser("10.0.0.1", cage))
        except LedgerError as refusal:
            return refusal.code
        except ZeroDivisionError:
            return "crashed"

    with ThreadPoolExecutor(len(actions) + 1) as threads:
        threads.submit(writer.run, lambda _: held.set() or release.wait(20))
        held.wait(20)
        outcomes = []
        for action in actions:
            outcomes.append(threads.submit(attempt, action))
            while writer._waiting.qsize() < len(outcomes) and not outcomes[-1].done():
                time.sleep(0.002)
        release.set()
    return [each.result() for each in outcomes]


def test_a_refusal_undoes_its_own_command_and_no_other_in_its_batch(floor, staffed, monkeypatch):
    sizes, commit = [], Writer._commit
    monkeypatch.setattr(
        Writer, "_commit", lambda w, jobs: sizes.append(len(jobs)) or commit(w, jobs)
    )
    first, half_done, overdrawn, repeat, last = in_one_batch(
        floor,
        lambda it: it.cash_out("ann", 600_00, ref="r"),
        lambda it: it.antes("T1", {"ann": 5_00, "bo": 999_00}),
        lambda it: it.cash_out("ann", 600_00),
        lambda it: it.cash_out("ann", 600_00, ref="r"),
        lambda it: it.ante("T1", "bo", 5_00),
    )
    assert sizes == [1, 5]
    assert (half_done, overdrawn, repeat) == ("outside_limits", "insufficient_bankroll", first)
    assert (last.hand, [seat.player for seat in last.seats]) == ("T1-1", ["bo"])
    assert balances(staffed) == {"ann": 400, "bo": 995}
    assert staffed.audit().ok


def test_a_batch_of_play_is_projected_in_one_pass(floor, staffed, monkeypatch):
    def ante(player, amount):
        return lambda it: it.ante("T1", player, amount).seats[-1].balance

    in_one_batch(floor, ante("ann", 5_00), ante("bo", 5_00))
    passes, project = [], projecting.project
    monkeypatch.setattr(
        projecting, "project", lambda db, run: passes.append(run) or project(db, run)
    )
    outcomes = in_one_batch(floor, ante("bo", 6_00), ante("bo", 999_00), ante("bo", 7_00))
    assert (outcomes, len(passes)) == ([994_00, "outside_limits", 993_00], 1)
    assert staffed.audit().ok


def test_a_command_that_reads_a_projection_sees_the_earlier_ones_of_its_batch(floor, staffed):
    def buy_in(ref):
        return lambda it: it.buy_in("ann", 5_00, ref=ref).balance

    # A repeat takes its balance from the stored movements.
    assert in_one_batch(floor, *map(buy_in, "aba")) == [1_005_00, 1_010_00, 1_005_00]


def test_a_refusal_that_follows_a_change_undoes_it(floor, staffed, monkeypatch):
    def answer_to(command, *rest):
        if command.amount == 13:
            raise Refused("unlucky", "No.")
        return answering.answer_to(command, *rest)

    monkeypatch.setattr(write, "answer_to", answer_to)
    amounts = 1_00, 13, 2_00
    outcomes = in_one_batch(floor, *(lambda it, n=n: it.buy_in("ann", n).balance for n in amounts))
    assert outcomes == [1_001_00, "unlucky", 1_003_00]
    assert staffed.audit().ok


def test_a_command_that_crashes_fails_alone(floor, staffed, monkeypatch):
    monkeypatch.setattr(private, "keep", lambda _, command, __: 1 / (command.amount - 13))
    amounts = 1_00, 13, 2_00
    outcomes = in_one_batch(floor, *(lambda it, n=n: it.buy_in("ann", n).balance for n in amounts))
    assert outcomes == [1_001_00, "crashed", 1_003_00]
    assert staffed.audit().ok


def test_a_watcher_hears_of_its_own_table_whichever_process_writes(floor, staffed):
    watch = floor.service.watch

    async def scene():
        await watch.past(staffed.info().records - 1, timeout=20)
        at_t1, at_t2 = watch.position("t1"), watch.position("T2")
        waiting = asyncio.create_task(watch.past(at_t1, table="t1", timeout=20))
        hand = await asyncio.to_thread(staffed.ante, "T1", "ann", 5_00)
        assert await waiting == hand.position
        assert await watch.past(at_t2, table="T2", timeout=0.01) == at_t2

    asyncio.run(scene())
