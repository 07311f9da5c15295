"""Many processes writing to one store as fast as they can."""

import multiprocessing
import sqlite3
from time import perf_counter
from typing import NamedTuple

from eventsourcing.persistence import OperationalError

from reddog_ledger import Ledger, Unusable
from tests.bench.peers import plays
from tests.bench.stock import PLAYERS

WRITERS = 50


class Crowd(NamedTuple):
    rate: float
    p99: float
    worst: float
    gave_up: int
    """The writers that were told that the store is locked or busy."""


def ledger_actions(path, writer):
    table, player = f"W{writer}", PLAYERS[writer]
    with Ledger.open(path) as ledger:
        ledger.buy_in(player, 1_000_00)
        yield ledger.open_table(table)
        while True:
            yield ledger.ante(table, player, 5_00)
            yield (hand := ledger.deal(table))
            if hand.status == "dealt":
                yield ledger.raise_bet(table, player)
                yield ledger.draw(table)


def peer_actions(peer, path, writer):
    yield (store := peer(path))
    for play in plays(first=(writer + 1) * 10**9):
        yield from store.actions(play)


def crowd(actions_of, seconds):
    """`actions_of(writer)` yields once when it is ready, and then after each commit."""
    context = multiprocessing.get_context("fork")
    door, start, results = context.Lock(), context.Barrier(WRITERS), context.Queue()
    for writer in range(WRITERS):
        arguments = actions_of(writer), seconds, door, start, results
        context.Process(target=_write, args=arguments, daemon=True).start()
    outcomes = [results.get(timeout=seconds + 120) for _ in range(WRITERS)]
    for process in multiprocessing.active_children():
        process.join()
    waits = sorted(wait for taken, _ in outcomes for wait in taken)
    gave_up = sum(failed for _, failed in outcomes)
    return Crowd(
        (len(waits) - gave_up) / seconds, waits[len(waits) * 99 // 100], waits[-1], gave_up
    )


def _write(actions, seconds, door, start, results):
    with door:
        next(actions)
    start.wait()
    taken, failed, end = [], False, perf_counter() + seconds
    while not failed and (began := perf_counter()) < end:
        try:
            next(actions)
        except (Unusable, OperationalError, sqlite3.OperationalError):
            failed = True
        taken.append(perf_counter() - began)
    results.put((taken, failed))
