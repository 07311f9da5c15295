"""The audit, held to account: `python -m tests.faults.tampering` changes every field in turn.

Each change is stored twice: with the hashes left alone, and by a forger who recomputes the chain
and removes the stored checkpoints, so that only the one kept outside the house is left.
"""

import argparse
import copy
import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from reddog_ledger import Ledger, Unusable
from reddog_ledger.store.sqlite import GUARDS
from tests.faults.scene import set_the_scene
from tests.support import sql

REMOVED = "(removed)"


class Change(NamedTuple):
    position: int
    field: tuple
    value: object


class Case:
    def __init__(self, folder):
        self.path, self.copy = set_the_scene(folder), folder / "altered.db"
        with Ledger.open(self.path) as ledger:
            self.kept = ledger.checkpoint().checkpoint
        bodies = sql(self.path, "SELECT body FROM events ORDER BY position")
        self.records = [json.loads(body) for (body,) in bodies]

    def changes(self):
        for position, record in enumerate(self.records, 1):
            for field, value in _fields(record):
                for other in dict.fromkeys([*_other_values(value), REMOVED]):
                    if _line(other) != _line(value):
                        yield Change(position, field, other)

    def findings(self, change, *, forged):
        """The codes that the audit gives."""
        shutil.copy(self.path, self.copy)
        with closing(sqlite3.connect(self.copy)) as file, file:
            file.execute("PRAGMA synchronous = OFF")
            for name in GUARDS:
                file.execute(f"DROP TRIGGER {name}")
            (self._forge if forged else self._edit)(file, change)
            for trigger in GUARDS.values():
                file.execute(trigger)
        with Ledger.open(self.copy) as ledger:
            return {finding.code for finding in ledger.audit([self.kept] * forged).findings}

    def check(self, change):
        for forged, expected in ((False, "hash_mismatch"), (True, "checkpoint_mismatch")):
            try:
                found = self.findings(change, forged=forged)
            except Unusable as refusal:
                # The one change that cannot be told from the work of a later version.
                found = {expected} if change.field == ("event", "format") else {refusal.code}
            except Exception as crash:
                raise AssertionError(f"{change} crashed the audit") from crash
            assert expected in found, f"{change} gave {found}"

    def _edit(self, file, change):
        body = _line(_changed(self.records[change.position - 1], change))
        file.execute("UPDATE events SET body = ? WHERE position = ?", (body, change.position))

    def _forge(self, file, change):
        record = _changed(self.records[change.position - 1], change)
        for position, following in enumerate(
            [*self.records[change.position :], {}], change.position
        ):
            hashed = sha256(b"\0" + _line(record).encode()).digest()
            row = _line(record), hashed, position
            file.execute("UPDATE events SET body = ?, hash = ? WHERE position = ?", row)
            record = following | {"prev": hashed.hex()}
        file.execute("DELETE FROM checkpoints")


def _line(record):
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))


def _fields(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key), inner
            yield from _fields(inner, (*path, key))


def _other_values(value):
    """One that looks right, and those that its type allows and the ledger would never write."""
    match value:
        case bool():
            return [not value]
        case int():
            return [value + 1, 0, 2**53 - 1]
        case str() if re.match(r"\d{4}-\d\d-\d\d", value):
            return [f"{day}{value[10:]}" for day in ("2026-03-03", "0001-01-01", "9999-12-31")]
        case str() if re.fullmatch("[0-9a-f]{64}", value):
            return [value[::-1]]
        case str() if re.fullmatch("[2-9TJQKA][cdhs]", value):
            return ["6s", "9c"]
        case str():
            return [_LOOKALIKES.get(value, value + "9" * 20), "x"]
    return [(), "x"]


_LOOKALIKES = {
    "ann": "bo",
    "bo": "ann",
    "T1": "T2",
    "T2": "T1",
    "mia": "sue",
    "cash": "wire",
    "win": "loss",
    "physical": "seeded",
    "seeded": "physical",
    "fill": "drop",
    "Raised": "AntePlaced",
    "AntePlaced": "Raised",
    "PlayerAdded": "PlayerForgotten",
}


def _changed(record, change):
    record = holder = copy.deepcopy(record)
    for key in change.field[:-1]:
        holder = holder[key]
    if change.value == REMOVED:
        del holder[change.field[-1]]
    else:
        holder[change.field[-1]] = change.value
    return record


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.faults.tampering")
    parser.add_argument("--every", type=int, default=1, help="try only one change in this many")
    every = parser.parse_args().every
    with tempfile.TemporaryDirectory() as scratch:
        case = Case(Path(scratch))
        changes = list(case.changes())[::every]
        for each in changes:
            case.check(each)
    fields = len({change[:2] for change in changes})
    print(f"{len(changes):,} changes to {fields:,} fields of {len(case.records)} records:")
    print("the audit found each one, with the hashes left alone and with the chain recomputed.")
