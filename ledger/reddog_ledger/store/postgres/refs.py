"""The log's index of refs.

It holds each key as the record spells it, in JSON's quotes. A cast to `json` would raise on a
garbled body, and on some sound ones in a SQL_ASCII database.
"""

import json
from collections.abc import Collection

from reddog_ledger.store import log
from reddog_ledger.store.database import REF_INDEX, Database

# These two are written as the server gives them back, so that an altered index can be told.
_REF = '"substring"' r"""(body, '"ref"\s*:\s*\{\s*"key"\s*:\s*("([^"\\]|\\.)*")'::text)"""
_DEFINITION = f"btree ({_REF}) WHERE ({_REF} IS NOT NULL)"

CREATE_INDEX = f"CREATE INDEX {REF_INDEX} ON events USING {_DEFINITION}"


def uses(db: Database, keys: Collection[str]) -> list[tuple[str, int]]:
    spelled = {log.one_line(json.dumps(k, ensure_ascii=False).encode()).decode(): k for k in keys}
    sql = f"SELECT {_REF}, position FROM events WHERE {_REF} = ANY(?)"
    return [(spelled[key], position) for key, position in db.rows(sql, (list(spelled),))]


def is_indexed(db: Database) -> bool:
    found = db.rows(
        "SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indisvalid"
        " AND indexrelid = to_regclass(?) AND indrelid = to_regclass('events')",
        (REF_INDEX,),
    )
    return [sql.partition(" USING ")[2] for (sql,) in found] == [_DEFINITION]
