"""Opening, creating and removing the ledger that a URL names."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from reddog_ledger.store.postgres import lock, schema
from reddog_ledger.store.postgres.address import Address
from reddog_ledger.store.postgres.database import Postgres
from reddog_schemas.errors import Refused, Unusable


class Server:
    def __init__(self, url: str) -> None:
        self._address = Address(url)

    def open(self) -> Postgres:
        db = Postgres(self._address)
        if not db.is_ledger:
            with closing(db), db.reading():
                raise _no_ledger(db)
        return db

    @contextmanager
    def create(self) -> Iterator[Postgres]:
        with closing(Postgres(self._address)) as db, db.writing(lock.BEGIN_FOUNDING):
            _check_free(db)
            schema.lay_out(db)
            yield db

    def remove(self) -> None:
        with closing(self.open()) as db:
            db.drop()


def _no_ledger(db: Postgres) -> Unusable:
    if schema.tables(db):
        cause = f"{db.name} is not a reddog ledger."
        return Unusable("not_a_ledger", cause, "Check --db or REDDOG_DB.")
    advice = "Name one with --db or REDDOG_DB, or start one: reddog init"
    return Unusable("no_ledger", f"There is no ledger at {db.name}.", advice)


def _check_free(db: Postgres) -> None:
    if schema.tables(db):
        cause = f"{db.name} has tables already, and is left as it is."
        raise Refused("ledger_exists", cause, "Choose another --db: an empty database.")
    if db.rows("SELECT has_schema_privilege(current_schema(), 'CREATE')") != [(True,)]:
        raise Unusable(
            "no_access",
            f"The role that {db.name} connects as may not create tables there.",
            "Connect as the database's owner, or have one made: createdb --owner ROLE DATABASE",
        )
