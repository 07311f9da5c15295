"""Spare tables on a server.

Only the owner may create, drop or rename a table, and the server's role may rebuild. So the owner
keeps those statements in two functions, which take no arguments and run with the owner's rights.
"""

from collections.abc import Sequence

from reddog_ledger.store import side_tables
from reddog_ledger.store.database import Database, Table, owner_must_rebuild
from reddog_ledger.store.postgres import roles, schema

_MAKE, _SWAP = "reddog_make_spares", "reddog_swap_spares"
_AS_THE_OWNER = f"SECURITY DEFINER SET {schema.BRIEFLY}"
_SHUT_OUT_READERS = "LOCK TABLE events IN ACCESS EXCLUSIVE MODE"
_SOURCE = "SELECT prosrc FROM pg_proc WHERE oid = to_regproc(?)"


class PostgresSpares:
    def __init__(self, db: Database, tables: Sequence[Table]) -> None:
        self._db, self._tables = db, tables

    def permit(self) -> None:
        db = self._db
        if not (owner := roles.owner(db)):
            stale = (db.rows(_SOURCE, (name,)) != [(sql,)] for name, sql in self._functions())
            if any(stale) or side_tables.missing(db):
                raise owner_must_rebuild(db)
            return
        for table in side_tables.missing(db):
            db.recreate(table)
            schema.execute(db, f"ALTER TABLE {table.name} OWNER TO {schema.quoted_name(owner)}")
        roles.prepare(db)
        settings = f"{schema.function_settings(db)} {_AS_THE_OWNER}"
        for name, source in self._functions():
            head = f"CREATE OR REPLACE FUNCTION {name}() RETURNS void {settings}"
            schema.execute(
                db,
                f"{head} AS {schema.quoted_text(source)}",
                # The tables belong to the function's owner, who must not be an administrator.
                f"ALTER FUNCTION {name} OWNER TO {schema.quoted_name(owner)}",
            )
            roles.let_server_call(db, name)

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
            make += schema.made_anew(table.spare)
            # A vacuum of the spare would hold up the swap.
            make += [f"ALTER TABLE {spare} SET (autovacuum_enabled = false)"]
            swap += [
                f"DROP TABLE IF EXISTS {table.name}",
                f"ALTER TABLE {spare} RESET (autovacuum_enabled)",
                f"ALTER TABLE {spare} RENAME TO {table.name}",
            ]
        make += roles.grants(self._db, [table.spare.name for table in self._tables])
        return [
            (name, f"BEGIN {'; '.join(statements)}; END")
            for name, statements in ((_MAKE, make), (_SWAP, swap))
        ]
