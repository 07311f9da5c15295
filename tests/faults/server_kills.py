"""kill -9 of a server in mid-batch: `python -m tests.faults.server_kills --kills 1000`.

Terminals play through it with the real client. Each new server takes over the same socket, and the
clients send again what had no answer. In the end the answers must account for every record in the
log, each once and at the position told.
"""

import argparse
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from reddog_cli.server.app import web_app
from reddog_cli.server.listening import Address, Server
from reddog_ledger import Ledger
from reddog_ledger.service import client
from reddog_ledger.service.connections import Writer
from reddog_ledger.serving import Service
from reddog_ledger.store import log
from tests.faults.processes import FORK, child
from tests.scenes import books_of
from tests.server.running import InAThread

TABLES, PIN = [f"T{number}" for number in range(6)], "4821"
ADDRESS = Address("127.0.0.1", 0)


class Answered(NamedTuple):
    position: int
    records: int
    ref: str
    table: str
    was_written_before: bool
    """Whether a server that was killed had committed it, and never said so."""


def play(ledger, table, refs):
    """Yields the ref of each command, its answer, and how many records it must have written."""
    players = [f"{table}-{seat}" for seat in range(3)]
    while True:
        yield (
            (ref := next(refs)),
            ledger.buy_in(players[0], 5_00, table=table, tender="wire", ref=ref),
            1,
        )
        yield (ref := next(refs)), ledger.antes(table, dict.fromkeys(players, 5_00), ref=ref), 4
        hand = ledger.deal(table, ref=(ref := next(refs)))
        yield ref, hand, len(hand.cards) - 1 + (hand.status == "settled")
        if hand.spread:
            yield (ref := next(refs)), ledger.raise_bets(table, dict.fromkeys(players), ref=ref), 3
        if hand.status == "dealt":
            yield (ref := next(refs)), ledger.draw(table, ref=ref), 2


def terminals(pipe, url, tokens, head_at_restart):
    """Play at every table until told to stop, and then send all that was answered."""
    client.PATIENCE, client._PAUSE, stop = 60, 0.001, threading.Event()

    def at_table(table):
        answered, line = [], None
        with Ledger.open(url, token=tokens[table], by="manager", pin=PIN) as ledger:
            http = ledger._backend._connection._http
            actions = play(ledger, table, (f"{table}/{number}" for number in count()))
            while not (answered and stop.is_set()):
                ref, answer, records = next(actions)
                was_sent_again = http.sock is not line
                before = was_sent_again and answer.position <= head_at_restart.value
                answered.append(Answered(answer.position, records, ref, table, before))
                line = http.sock
        return answered

    with ThreadPoolExecutor(len(TABLES)) as pool:
        playing = pool.map(at_table, TABLES)
        pipe.recv()
        stop.set()
        pipe.send([each for answered in playing for each in answered])


def serve(pipe, app, listening, file, head_at_restart):
    """Says when each batch begins."""
    commit = Writer._commit
    Writer._commit = lambda writer, jobs: pipe.send(len(jobs)) or commit(writer, jobs)
    app.state.service = service = Service(file)
    head_at_restart.value = service.watch.position()
    Server(app, ADDRESS).run([listening])


def kill_servers(folder, kills, seed=1):
    """Gives what was answered."""
    random, file, app = Random(seed), str(folder / "reddog.db"), web_app(None)
    head_at_restart = FORK.RawValue("q")
    with patch("reddog_ledger.service.sign_in._COST", 2), ADDRESS.listen() as listening:
        tokens, opened = _open_the_floor(file)
        serving = serve, app, listening, file, head_at_restart
        with child(terminals, ADDRESS.url(listening), tokens, head_at_restart) as (_, floor):
            for _ in range(kills):
                with child(*serving) as (server, batches):
                    # The batch before tells how long this one may take. Leaving the block kills.
                    moments = [_next_batch(batches) for _ in range(random.randint(2, 4))]
                    time.sleep(random.random() * (moments[-1] - moments[-2]))
                    assert server.is_alive(), "the server failed by itself"
            with child(*serving):
                floor.send("stop")
                answered = floor.recv()
    check(file, opened, answered)
    return answered


def check(file, opened, answered):
    with Ledger.open(file) as ledger:
        audit = ledger.audit()
        lines = [line for page in log.pages(books_of(ledger).db, audit.records) for line in page]
    assert audit.findings == ()
    records = [log.decode(position, body) for position, _, _, body, _ in lines]
    ended = opened
    for each in sorted(answered):
        assert each.position == ended + each.records, f"lost, half written or doubled: {each}"
        own, ended = records[ended : each.position], each.position
        assert [record.terminal for record in own] == [each.table] * each.records, each
        assert own[-1].ref.key == each.ref, each
    assert ended == len(records), "the log ends with records that nobody was told of"


def _next_batch(batches):
    assert batches.poll(30), "the terminals have stopped"
    batches.recv()
    return time.perf_counter()


def _open_the_floor(file):
    """Gives each table's token, and how many records there are."""
    with Ledger.create(file, timezone="UTC") as ledger:
        for table in "spare", *TABLES:
            ledger.open_table(table)
            for seat in range(3):
                ledger.add_player(f"{table}-{seat}")
                ledger.buy_in(f"{table}-{seat}", 100_000_00, tender="wire", accept=["large"])
        ledger.add_staff("manager", role="manager", pin=PIN)
        ledger.sign_in("manager", PIN)
        tokens = {t: ledger.add_terminal(t, table=t).token for t in ("spare", *TABLES)}
        # A few hands here load all that a server needs, so that each fork starts with it.
        with (
            Service(file) as service,
            closing(InAThread(service=service)) as warm,
            Ledger.open(warm.url, token=tokens["spare"], by="manager", pin=PIN) as spare,
        ):
            actions = play(spare, "spare", map(str, count()))
            for _ in range(20):
                next(actions)
        return tokens, ledger.info().records


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.faults.server_kills")
    parser.add_argument("--kills", type=int, default=1_000)
    kills = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as scratch:
        answered = kill_servers(Path(scratch), kills)
    unheard = sum(each.was_written_before for each in answered)
    print(f"{kills:,} kills, {len(answered):,} commands; {unheard:,} written, not acknowledged")
    print("Nothing acknowledged was lost, nothing was half written, and no retry posted twice.")
