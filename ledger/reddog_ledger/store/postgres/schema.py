"""The ledger's tables, the triggers that guard the log, and the function that clears out names."""

from psycopg.sql import Identifier

from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import Database, Table
from reddog_ledger.store.postgres import refs
from reddog_ledger.store.postgres.lock import WRITE_LOCK

LASTING = (log.EVENTS, *side_tables.TABLES, WRITE_LOCK)
"""The tables that no rebuild makes."""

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


def execute(db: Database, *statements: str) -> None:
    db.run("; ".join(statements), [()])


def quoted_name(name: str) -> str:
    return Identifier(name).as_string()


def lay_out(db: Database) -> None:
    """Everything but the projections, in a schema that has no tables yet."""
    for table in LASTING:
        create(db, table)
    [(schema,)] = db.rows("SELECT current_schema()")
    # With pg_temp last, a caller's temporary table cannot stand in for one of the ledger's.
    settings = f"LANGUAGE plpgsql SET search_path = {quoted_name(schema)}, pg_temp"
    execute(
        db,
        "CREATE UNIQUE INDEX events_by_stream ON events (stream, version)",
        refs.CREATE_INDEX,
        f"CREATE OR REPLACE FUNCTION reddog_guard() RETURNS trigger {settings} AS $${_GUARD}$$",
        *GUARDS.values(),
        # The planner's samples would be copies that `player forget` could not reach.
        "ALTER TABLE names ALTER name SET STATISTICS 0",
        # Only the owner may rewrite a table, and a manager at any terminal may erase a name.
        f"CREATE OR REPLACE FUNCTION reddog_scrub() RETURNS void {settings} SECURITY DEFINER"
        " SET lock_timeout = '1s' AS $$BEGIN CLUSTER names USING names_pkey; END$$",
        "REVOKE ALL ON FUNCTION reddog_scrub FROM PUBLIC",
    )


def create(db: Database, table: Table) -> None:
    columns = ", ".join(f"{name} {_TYPES[type]}" for name, type in table.columns.items())
    execute(
        db,
        f"CREATE TABLE {table.name} ({columns}, PRIMARY KEY ({', '.join(table.key)}))",
        f"COMMENT ON TABLE {table.name} IS '{_MARK}'",
        *(f"CREATE INDEX ON {table.name} ({', '.join(index)})" for index in table.indexes),
    )


def recreate(db: Database, table: Table) -> None:
    """A sound table is only emptied. Dropping it would shut readers out until the commit, and then
    show those who began before it an empty one."""
    if _is_sound(db, table):
        execute(db, f"DELETE FROM {table.name}")
    else:
        execute(db, f"DROP TABLE IF EXISTS {table.name}")
        create(db, table)


def has(db: Database, table: Table) -> bool:
    return _wanted_columns(table) <= _columns(db, table)


def missing_guards(db: Database) -> list[str]:
    present = db.rows(
        "SELECT pg_get_triggerdef(t.oid, true) FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid"
        " WHERE tgrelid = to_regclass('events') AND tgenabled IN ('O', 'A') AND prosrc = ?",
        (_GUARD,),
    )
    return [name for name, sql in GUARDS.items() if (sql,) not in present]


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
    execute(db, f"DROP TABLE {names}", "DROP FUNCTION IF EXISTS reddog_guard, reddog_scrub")


def _is_sound(db: Database, table: Table) -> bool:
    if _columns(db, table) != _wanted_columns(table):
        return False
    found = db.rows(
        "SELECT indisprimary, pg_get_indexdef(indexrelid) FROM pg_index"
        " WHERE indrelid = to_regclass(?)",
        (table.name,),
    )
    present = {(primary, sql.partition(" btree ")[2].replace('"', "")) for primary, sql in found}
    wanted = [(True, tuple(table.key)), *((False, index) for index in table.indexes)]
    return all((primary, f"({', '.join(columns)})") in present for primary, columns in wanted)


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
