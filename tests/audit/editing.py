"""Changing a ledger behind the program's back, on either engine."""

import json
from contextlib import closing

import pytest

from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.store import log
from reddog_ledger.store.engines import open_database
from tests.support import change, sql, unguarded

on_both_engines = pytest.mark.parametrize("engine", ["sqlite", "postgres"], indirect=True)


def run(location, *statements):
    with closing(open_database(location)) as db:
        change(db, *statements)


def edit(location, position, old, new):
    """Replace some text in one record, and leave its hash and the triggers as they were."""
    update = f"UPDATE events SET body = replace(body, '{old}', '{new}') WHERE position = {position}"
    if "://" in location:
        off, on = (f"ALTER TABLE events {how} TRIGGER USER" for how in ("DISABLE", "ENABLE"))
        run(location, off, update, on)
    else:
        with unguarded(location):
            sql(location, update)


def append_forged(location, **changes):
    """Append a record like the last one, with the chain intact, and give its position."""
    db = open_database(location)
    with db.writing():
        head = log.head(db)
        record = json.loads(log.body_at(db, head.position)) | {"prev": head.hash.hex()}
        record |= {"position": head.position + 1, "version": record["version"] + 1} | changes
        body = json.dumps(record, separators=(",", ":"))
        place = record["position"], record["stream"], record["version"]
        db.run(log.INSERT, [(*place, body, leaf_hash(body.encode()))])
    db.close()
    return record["position"]
