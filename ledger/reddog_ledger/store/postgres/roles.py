"""What `reddog serve` and an auditor may do. The owner is whoever started the ledger."""

from typing import NamedTuple

from reddog_ledger.store.database import Database
from reddog_ledger.store.postgres.schema import LASTING, execute, own_tables, quoted_name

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


class Roles(NamedTuple):
    server: str
    auditor: str


def ledger_name(database: str, schema: str | None) -> str:
    """Names the roles and the key files, so it is the same by whatever address it is reached."""
    return database if schema in ("public", None) else f"{database}_{schema}"


def owner(db: Database) -> str | None:
    """The ledger's owner, if this connection has the owner's rights."""
    found = db.rows(
        "SELECT pg_get_userbyid(relowner) FROM pg_class"
        " WHERE oid = to_regclass('events') AND pg_has_role(relowner, 'USAGE')"
    )
    return found[0][0] if found else None


def prepare(db: Database) -> None:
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


def notes(db: Database) -> tuple[str, ...]:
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
