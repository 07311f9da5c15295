"""One writer commits the waiting commands together, and whoever watches the log hears of it."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reddog_ledger import Ledger, LedgerError, Refused
from reddog_ledger.service import answers, write
from reddog_ledger.service.connections import Writer
from tests.support import balances

pytestmark = pytest.mark.parametrize("engine", ["sqlite", "postgres"], indirect=True)


def in_one_batch(floor, *actions):
    """Hold the writer until every action is waiting for it. Gives each answer, or error's code."""
    writer, held, release = floor.service.writer, threading.Event(), threading.Event()
    cage = floor.service.in_browser("10.0.0.1").sign_in("manager", "manager-pin").session

    def attempt(action):
        try:
            return action(Ledger(floor.service.in_browser("10.0.0.1", cage)))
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
    assert sizes[-1] == 5
    assert (half_done, overdrawn, repeat) == ("outside_limits", "insufficient_bankroll", first)
    assert (last.hand, [seat.player for seat in last.seats]) == ("T1-1", ["bo"])
    assert balances(staffed) == {"ann": 400, "bo": 995}
    assert staffed.audit().ok


def test_waiting_commands_commit_together_and_a_refused_or_doubted_one_leaves_nothing(
    floor, staffed, monkeypatch
):
    staffed.add_player("p1", name="Renée Modèle")
    staffed.exclude_player("p1", reason="Asked for it")
    seen, answer_to = [], write.answer_to
    # Another connection sees only what has been committed.
    monkeypatch.setattr(
        write, "answer_to", lambda *given: seen.append(staffed.info().records) or answer_to(*given)
    )
    outcomes = in_one_batch(
        floor,
        lambda it: it.buy_in("ann", 3_000_00, table="T1").position,
        lambda it: it.buy_in("bo", 3_000_00, table="T1", ref="r"),
        lambda it: it.add_player("p2", name="Renee Modele"),
        lambda it: it.guest("T1", 12_000_00),
        lambda it: it.buy_in("bo", 2_000_00, table="T1", ref="r").position,
    )
    assert outcomes[1:4] == ["doubt_not_accepted", "doubt_not_accepted", "identity_required"]
    assert (seen, outcomes[4]) == ([outcomes[0] - 1] * 2, outcomes[0] + 1)
    assert balances(staffed) == {"ann": 4_000, "bo": 3_000, "p1": 0}
    assert [row.player for row in staffed.players(find="modele").players] == ["p1"]
    assert staffed.audit().ok


def test_a_refused_ante_leaves_the_hand_as_it_was_for_the_next_in_its_batch(floor, staffed):
    def ante(player, amount):
        return lambda it: it.ante("T1", player, amount).seats[-1].balance

    in_one_batch(floor, ante("ann", 5_00), ante("bo", 5_00))
    outcomes = in_one_batch(floor, ante("bo", 6_00), ante("bo", 999_00), ante("bo", 7_00))
    assert outcomes == [994_00, "outside_limits", 993_00]
    assert staffed.audit().ok


def test_a_command_that_reads_a_projection_sees_the_earlier_ones_of_its_batch(floor, staffed):
    def buy_in(ref):
        return lambda it: it.buy_in("ann", 5_00, ref=ref, accept=["repeat"]).balance

    # A repeat takes its balance from the stored movements.
    assert in_one_batch(floor, *map(buy_in, "aba")) == [1_005_00, 1_010_00, 1_005_00]


def test_a_refusal_that_follows_a_change_undoes_it(floor, staffed, monkeypatch):
    def answer_to(command, *rest):
        if command.amount == 13:
            raise Refused("unlucky", "No.")
        return answers.answer_to(command, *rest)

    monkeypatch.setattr(write, "answer_to", answer_to)
    amounts = 1_00, 13, 2_00
    outcomes = in_one_batch(floor, *(lambda it, n=n: it.buy_in("ann", n).balance for n in amounts))
    assert outcomes == [1_001_00, "unlucky", 1_003_00]
    assert staffed.audit().ok


def test_a_command_that_crashes_fails_alone(floor, staffed, monkeypatch):
    answer_to = write.answer_to
    monkeypatch.setattr(
        write, "answer_to", lambda c, *more: 1 / (c.amount - 13) and answer_to(c, *more)
    )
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
