"""What the tests share: a shell to type commands into, and a few ways to set a scene."""

import io
import json
import os
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from reddog_cli.app import run
from reddog_ledger import Approver, Ledger, LedgerError
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.store.sqlite import GUARDS

ROOT = Path(__file__).parent.parent
PROGRAM = [sys.executable, "-m", "reddog_cli"]


MANAGER = {"by": "manager", "pin": "manager-pin"}
SUPERVISOR = Approver("supervisor", "supervisor-pin")
AS_THE_MANAGER = {
    "REDDOG_STAFF": "manager",
    "REDDOG_PIN": "manager-pin",
    "REDDOG_APPROVER_PIN": "supervisor-pin",
}
_SEEN_BY_TWO = (
    *("void", "correct", "reverse", "adjust", "player merge", "dispute resolve", "finding accept"),
    *("table open", "table close", "table count", "table recount", "table slip", "drawer open"),
    *("table fill", "table credit", "table drop", "drawer close", "drawer recount"),
    *("mispaid", "drawer move"),
)
_ON_THE_SERVERS_MACHINE = "import", "export", "backup", "rebuild", "bundle", "key", "witness add"


class Attended(Ledger):
    """The supervisor approves each count and each correction for which no approver is named."""

    def execute(self, command, *, approver=None, **options):
        stands_by = getattr(command, "type", None) in _SEEN_BY_TWO and self.by != SUPERVISOR.id
        approver = approver or (SUPERVISOR if stands_by else None)
        return super().execute(command, approver=approver, **options)


def dollars(amount):
    return round(amount * 100)


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Shell:
    """Runs `reddog` in this process. The ledger is the one that REDDOG_DB names."""

    def __init__(self, *, attended=False, beside=None):
        """`attended` is as in `Attended`. `beside` is the file behind a server."""
        self._attended, self._beside = attended, beside

    def attempt(self, line):
        words = shlex.split(line) if isinstance(line, str) else list(line)
        typed = " ".join(words)
        if self._attended and typed.startswith(_SEEN_BY_TWO) and "--approver" not in words:
            words += "--approver", SUPERVISOR.id
        if self._beside and typed.startswith(_ON_THE_SERVERS_MACHINE):
            words += "--db", self._beside
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            status = run(words)
        return Ran(status, out.getvalue(), err.getvalue())

    def __call__(self, lines):
        """Run each line, insist that it works, and give the output of the last."""
        for line in lines.strip().splitlines():
            ran = self.attempt(line)
            assert ran.status == 0, f"{line}: {ran.err or ran.out}"
        return ran.out

    def json(self, line):
        return json.loads(self(f"{line} --json"))

    def refusal(self, line):
        """The exit status and the error's code."""
        ran = self.attempt(f"{line} --json")
        assert ran.out == ""
        return ran.status, json.loads(ran.err)["error"]["code"]


def in_a_process(line, *, env=None, **options):
    command = [*PROGRAM, *shlex.split(line)]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | (env or {}), **options
    )
    return Ran(done.returncode, done.stdout, done.stderr)


@contextmanager
def refused(code, match=None):
    with pytest.raises(LedgerError, match=match) as caught:
        yield caught
    assert caught.value.code == code


def play(ledger, cards, antes, raises=(), table="T1"):
    """One hand on a physical table, with antes in dollars: play(l, "5h 9c 7d", {"ann": 25})."""
    ledger.antes(table, {player: dollars(ante) for player, ante in antes.items()})
    hand = ledger.deal(table, cards.split()[:2])
    if raises:
        ledger.raise_bets(table, dict.fromkeys(raises))
    return ledger.draw(table, cards.split()[2]) if len(cards.split()) > 2 else hand


def deal_a_spread(ledger, table="T2", player="ann"):
    """Play a seeded table until a hand waits for its third card."""
    while True:
        ledger.ante(table, player, dollars(5))
        if (hand := ledger.deal(table)).status == "dealt":
            return hand


def nets(hand):
    return {seat.player: seat.net / 100 for seat in hand.seats}


def balances(ledger):
    return {row.player: row.balance / 100 for row in ledger.bankrolls().bankrolls}


def debts(ledger):
    return {row.player: row.owed / 100 for row in ledger.bankrolls().bankrolls if row.owed}


def sql(path, query, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(query, values).fetchall()


@contextmanager
def unguarded(path):
    """The file as someone who can write to it has it: the triggers off, then put back."""
    for name in GUARDS:
        sql(path, f"DROP TRIGGER {name}")
    yield
    for trigger in GUARDS.values():
        sql(path, trigger)


def rewrite(path, edit, *, rechain=True):
    """Let `edit` change the list of records, and store it with the chain recomputed or not."""
    rows = sql(path, "SELECT body, hash FROM events ORDER BY position")
    records, previous = [json.loads(body) for body, _ in rows], bytes(32)
    edit(records)
    with unguarded(path), closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("DELETE FROM events")
        for position, record in enumerate(records, 1):
            if rechain:
                record |= {"position": position, "prev": previous.hex()}
            body = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
            previous = leaf_hash(body.encode()) if rechain else rows[position - 1][1]
            row = position, record["stream"], record["version"], body, previous
            connection.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?)", row)


AS_RELEASED = (
    "DROP TABLE projections",
    "DROP TABLE cosignatures",
    "DROP TABLE sign_ins",
    "DROP TABLE witness_outages",
    "DROP INDEX events_by_ref",
    "ALTER TABLE movements DROP COLUMN checksum",
)
"""The statements that take away what the first release's ledgers do not have."""


def change(db, *statements):
    with db.writing():
        for statement in statements:
            db.run(statement, [()])


def events_of(records, type):
    return [record["event"] for record in records if record["event"]["type"] == type]


WORKED_DAY = """
    player add ann
    player add bo
    table open T1 --cards physical --tray 5,000
    buy-in ann 500
    buy-in bo 300 --table T1
    ante T1 ann 25
    ante T1 bo 10
    deal T1 5h 9c
    raise T1 ann
    draw T1 7d
    ante T1 ann 50
    ante T1 bo 10
    deal T1 Qs Kd
    ante T1 ann 10
    ante T1 bo 20
    deal T1 8c 8d
    draw T1 8h
    ante T1 ann 100
    ante T1 bo 100
    deal T1 2c Ah
    raise T1 ann bo
    draw T1 As
    ante T1 ann 5
    deal T1 4s 4h
    draw T1 Jd
    ante T1 bo 90
    deal T1 6d 8s
    draw T1 3c
"""
WORKED_COUNTS = """
    table fill T1 1,000
    table credit T1 200
    table close T1 --tray 5,535
    table drop T1 300
"""


def require(found, what):
    """Skip for want of a program, unless this is CI, which installs them all."""
    if not found:
        (pytest.fail if os.environ.get("REDDOG_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")
