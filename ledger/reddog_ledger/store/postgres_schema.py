"""The ledger's tables, triggers and functions on PostgreSQL, and what each role may do."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from psycopg.sql import Identifier, Literal

from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import REF_INDEX, Database, Table, owner_must_rebuild

WRITE_LOCK = Table("write_lock", {"never_filled": int}, {})
"""This table has one row, which each writer locks."""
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
_SERVER_MAY = {
    "events": "SELECT, INSERT",
    "checkpoints": "SELECT, INSERT",
    "cosignatures": "SELECT, INSERT",
    "witness_outages": "SELECT, INSERT, UPDATE",
    "pins": "SELECT, INSERT, UPDATE",
}
_ON_OTHER_TABLES = "SELECT, INSERT, UPDATE, DELETE"
_KEPT_FROM_AUDITORS = ("pins", "sign_ins")
_LONGEST_STEM = 63 - len("_terminal")
_MAY_READ = "SELECT has_table_privilege(CAST(? AS name), 'events', 'SELECT')"
_MAKE, _SWAP = "reddog_make_spares", "reddog_swap_spares"
_AS_THE_OWNER = f"SECURITY DEFINER SET {BRIEFLY}"
_SHUT_OUT_READERS = "LOCK TABLE events IN ACCESS EXCLUSIVE MODE"
_SOURCE = "SELECT prosrc FROM pg_proc WHERE oid = to_regproc(?)"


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


class Roles(NamedTuple):
    server: str
    auditor: str


def ledger_name(database: str, schema: str | None) -> str:
    """Names the roles and the key files, so it is the same by whatever address it is reached."""
    return database if schema in ("public", None) else f"{database}_{schema}"


def owner_of(db: Database) -> str | None:
    """The ledger's owner, if this connection has the owner's rights."""
    found = db.rows(
        "SELECT pg_get_userbyid(relowner) FROM pg_class"
        " WHERE oid = to_regclass('events') AND pg_has_role(relowner, 'USAGE')"
    )
    return found[0][0] if found else None


def prepare_roles(db: Database) -> None:
    """As the owner, make the roles if that is allowed, and grant to those that are there."""
    [(may_create, database, schema)] = db.rows(
        "SELECT rolsuper OR rolcreaterole, current_database(), current_schema()"
        " FROM pg_roles WHERE rolname = current_user"
    )
    for role in _roles(db):
        name = quoted_name(role)
        if not _exists(db, role):
            if not may_create:
                continue
            execute(db, f"CREATE ROLE {name} LOGIN")
        execute(
            db,
            f"GRANT CONNECT ON DATABASE {quoted_name(database)} TO {name}",
            f"GRANT USAGE ON SCHEMA {quoted_name(schema)} TO {name}",
        )
    execute(db, *grants(db, sorted({*own_tables(db), *(table.name for table in LASTING)})))
    let_server_call(db, "reddog_scrub")


def grants(db: Database, tables: list[str]) -> list[str]:
    """The statements that give the two roles their rights on these tables."""
    roles, listed = _roles(db), ", ".join(map(quoted_name, tables))
    statements = [f"REVOKE ALL ON {listed} FROM PUBLIC"]
    for role in roles:
        if _exists(db, role):
            name, rights = quoted_name(role), _rights(role == roles.server, tables)
            statements += [f"REVOKE ALL ON {listed} FROM {name}"]
            statements += [f"GRANT {each} TO {name}" for each in rights]
    return statements


def let_server_call(db: Database, function: str) -> None:
    execute(db, f"REVOKE ALL ON FUNCTION {function} FROM PUBLIC")
    if _exists(db, server := _roles(db).server):
        execute(db, f"GRANT EXECUTE ON FUNCTION {function} TO {quoted_name(server)}")


def notes_on_roles(db: Database) -> tuple[str, ...]:
    roles = _roles(db)
    if missing := [role for role in roles if not _exists(db, role)]:
        return (
            "The roles for the server and for auditors are not ready. Have an administrator run:",
            *(f"CREATE ROLE {quoted_name(role)} LOGIN;" for role in missing),
            "Then, as the ledger's owner, grant their privileges with: reddog rebuild",
        )
    if not all(db.rows(_MAY_READ, (role,))[0][0] for role in roles):
        return ("The roles have no privileges yet. As the ledger's owner, run: reddog rebuild",)
    return (
        f"The server connects as {roles.server}, and auditors as {roles.auditor}.",
        "Set their passwords in psql with \\password ROLE. Whoever holds the server's password "
        "can append to the log without a PIN.",
    )


def _rights(is_server: bool, tables: list[str]) -> list[str]:
    if not is_server:
        return [f"SELECT ON {quoted_name(t)}" for t in tables if t not in _KEPT_FROM_AUDITORS]
    return [f"{_SERVER_MAY.get(t, _ON_OTHER_TABLES)} ON {quoted_name(t)}" for t in tables]


def _roles(db: Database) -> Roles:
    # Roles belong to the whole server, so two ledgers on it must not share their names.
    [(database, schema)] = db.rows("SELECT current_database(), current_schema()")
    stem = ledger_name(database, schema).encode()[:_LONGEST_STEM].decode(errors="ignore")
    # The server keeps names that begin with pg_ for itself.
    stem = stem.replace("pg", "db", 1) if f"{stem}_".startswith("pg_") else stem
    return Roles(f"{stem}_terminal", f"{stem}_auditor")


def _exists(db: Database, role: str) -> bool:
    return bool(db.rows("SELECT 1 FROM pg_roles WHERE rolname = ?", (role,)))


class PostgresSpares:
    def __init__(self, db: Database, tables: Sequence[Table]) -> None:
        self._db, self._tables = db, tables

    def permit(self) -> None:
        db = self._db
        if not (owner := owner_of(db)):
            stale = (db.rows(_SOURCE, (name,)) != [(sql,)] for name, sql in self._functions())
            if any(stale) or side_tables.missing(db):
                raise owner_must_rebuild(db)
            return
        for table in side_tables.missing(db):
            db.recreate(table)
            execute(db, f"ALTER TABLE {table.name} OWNER TO {quoted_name(owner)}")
        prepare_roles(db)
        settings = f"{function_settings(db)} {_AS_THE_OWNER}"
        for name, source in self._functions():
            head = f"CREATE OR REPLACE FUNCTION {name}() RETURNS void {settings}"
            execute(
                db,
                f"{head} AS {quoted_text(source)}",
                # The tables belong to the function's owner, who must not be an administrator.
                f"ALTER FUNCTION {name} OWNER TO {quoted_name(owner)}",
            )
            let_server_call(db, name)

    def make(self) -> None:
        self._db.rows(f"SELECT {_MAKE}()")

    def swap(self) -> None:
        self._db.rows(f"SELECT {_SWAP}()")

    def clear_some(self) -> bool:
        """The server removes a dropped table's files after it has let go of the locks."""
        return False

    def _functions(self) -> list[tuple[str, str]]:
        make, swap = list[str](), [_SHUT_OUT_READERS]
        for table in self._tables:
            spare = table.spare.name
            make += made_anew(table.spare)
            # A vacuum of the spare would hold up the swap.
            make += [f"ALTER TABLE {spare} SET (autovacuum_enabled = false)"]
            swap += [
                f"DROP TABLE IF EXISTS {table.name}",
                f"ALTER TABLE {spare} RESET (autovacuum_enabled)",
                f"ALTER TABLE {spare} RENAME TO {table.name}",
            ]
        make += grants(self._db, [table.spare.name for table in self._tables])
        return [
            (name, f"BEGIN {'; '.join(statements)}; END")
            for name, statements in ((_MAKE, make), (_SWAP, swap))
        ]
