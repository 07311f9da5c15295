"""The ledger's tables, the log's triggers and indexes, and the function that clears out names."""

import json
from collections.abc import Collection

from psycopg.sql import Identifier, Literal

from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import REF_INDEX, Database, Table

WRITE_LOCK = Table("write_lock", {"never_filled": int}, {})
"""It has one row, which each writer locks."""
LASTING = (log.EVENTS, *side_tables.TABLES, WRITE_LOCK)
"""The tables that no rebuild makes."""
BRIEFLY = "lock_timeout = '200ms'"
"""For a statement that waits for readers to finish, since the floor queues behind it meanwhile."""

_MARK = "Kept by reddog"
# "C" compares text byte by byte, as SQLite does, and no upgrade of the server's OS changes it.
_TYPES = {int: "bigint", str: 'text COLLATE "C"', bytes: "bytea"}

_GUARD = """
BEGIN
    IF TG_OP = 'INSERT' AND NEW.position = (SELECT coalesce(max(position), 0) + 1 FROM events) THEN
        RETURN NEW;
    END IF;
    RAISE 'the log is append-only';
END
"""
GUARDS = {
    name: f"CREATE TRIGGER {name} BEFORE {change} ON events"
    f" FOR EACH {each} EXECUTE FUNCTION reddog_guard()"
    for name, change, each in (
        ("events_no_update", "UPDATE", "STATEMENT"),
        ("events_no_delete", "DELETE", "STATEMENT"),
        ("events_no_truncate", "TRUNCATE", "STATEMENT"),
        ("events_in_order", "INSERT", "ROW"),
    )
}

# The index holds each ref's key as the record spells it, in JSON's quotes. A cast to `json` would
# raise on a garbled body, and on some sound ones in a SQL_ASCII database. These two are written as
# the server gives them back, so that an altered index can be told.
_REF = '"substring"' r"""(body, '"ref"\s*:\s*\{\s*"key"\s*:\s*("([^"\\]|\\.)*")'::text)"""
_REF_INDEX_USING = f"btree ({_REF}) WHERE ({_REF} IS NOT NULL)"
CREATE_REF_INDEX = f"CREATE INDEX {REF_INDEX} ON events USING {_REF_INDEX_USING}"


def execute(db: Database, *statements: str) -> None:
    db.run("; ".join(statements), [()])


def quoted_name(name: str) -> str:
    return Identifier(name).as_string()


def quoted_text(text: str) -> str:
    return Literal(text).as_string()


def lay_out(db: Database) -> None:
    """Everything but the projections, in a schema that has no tables yet."""
    for table in LASTING:
        db.recreate(table)
    settings = function_settings(db)
    execute(
        db,
        "CREATE UNIQUE INDEX events_by_stream ON events (stream, version)",
        CREATE_REF_INDEX,
        f"CREATE OR REPLACE FUNCTION reddog_guard() RETURNS trigger {settings} AS $${_GUARD}$$",
        *GUARDS.values(),
        # The planner's samples would be copies that `player forget` could not reach.
        "ALTER TABLE names ALTER name SET STATISTICS 0",
        # Only the owner may rewrite a table, and the server's role must be able to erase a name.
        f"CREATE OR REPLACE FUNCTION reddog_scrub() RETURNS void {settings} SECURITY DEFINER"
        " SET lock_timeout = '1s' AS $$BEGIN CLUSTER names USING names_pkey; END$$",
    )


def made_anew(table: Table) -> list[str]:
    """The statements that leave an empty table, whether or not there was one."""
    columns = ", ".join(f"{name} {_TYPES[type]}" for name, type in table.columns.items())
    return [
        f"DROP TABLE IF EXISTS {table.name}",
        f"CREATE TABLE {table.name} ({columns}, PRIMARY KEY ({', '.join(table.key)}))",
        f"COMMENT ON TABLE {table.name} IS '{_MARK}'",
        *(f"CREATE INDEX ON {table.name} ({', '.join(index)})" for index in table.indexes),
    ]


def function_settings(db: Database) -> str:
    [(schema,)] = db.rows("SELECT current_schema()")
    # With pg_temp last, a caller's temporary table cannot stand in for one of the ledger's.
    return f"LANGUAGE plpgsql SET search_path = {quoted_name(schema)}, pg_temp"


def has(db: Database, table: Table) -> bool:
    return _wanted_columns(table) <= _columns(db, table)


def missing_triggers(db: Database) -> list[str]:
    present = db.rows(
        "SELECT pg_get_triggerdef(t.oid, true) FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid"
        " WHERE tgrelid = to_regclass('events') AND tgenabled IN ('O', 'A') AND prosrc = ?",
        (_GUARD,),
    )
    return [name for name, sql in GUARDS.items() if (sql,) not in present]


def has_ref_index(db: Database) -> bool:
    found = db.rows(
        "SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indisvalid"
        " AND indexrelid = to_regclass(?) AND indrelid = to_regclass('events')",
        (REF_INDEX,),
    )
    return [sql.partition(" USING ")[2] for (sql,) in found] == [_REF_INDEX_USING]


def ref_uses(db: Database, keys: Collection[str]) -> list[tuple[str, int]]:
    spelled = {log.one_line(json.dumps(k, ensure_ascii=False).encode()).decode(): k for k in keys}
    sql = f"SELECT {_REF}, position FROM events WHERE {_REF} = ANY(?)"
    return [(spelled[key], position) for key, position in db.rows(sql, (list(spelled),))]


def tables(db: Database) -> dict[str, bool]:
    """Every table and view in the schema, and whether the ledger made it."""
    found = db.rows(
        "SELECT relname, obj_description(c.oid, 'pg_class') FROM pg_class c"
        " JOIN pg_namespace n ON n.oid = relnamespace"
        " WHERE nspname = current_schema() AND relkind IN ('r', 'p', 'f', 'v', 'm')"
    )
    return {name: comment == _MARK for name, comment in found}


def own_tables(db: Database) -> list[str]:
    return [name for name, own in tables(db).items() if own]


def remove(db: Database) -> None:
    names = ", ".join(map(quoted_name, own_tables(db)))
    functions = "reddog_guard, reddog_scrub, reddog_make_spares, reddog_swap_spares"
    execute(db, f"DROP TABLE {names}", f"DROP FUNCTION IF EXISTS {functions}")


def _wanted_columns(table: Table) -> set[tuple[str, str]]:
    return {(name, _TYPES[type]) for name, type in table.columns.items()}


def _columns(db: Database, table: Table) -> set[tuple[str, str]]:
    found = db.rows(
        "SELECT attname, format_type(atttypid, atttypmod), collname FROM pg_attribute"
        " LEFT JOIN pg_collation c ON c.oid = attcollation"
        " WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped",
        (table.name,),
    )
    return {(name, f'{type} COLLATE "{order}"' if order else type) for name, type, order in found}
