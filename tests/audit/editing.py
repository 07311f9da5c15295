"""Changing a ledger behind the program's back, on either engine."""

from contextlib import closing

import pytest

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
