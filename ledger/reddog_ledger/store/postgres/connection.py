"""A connection that is set up to behave as the ledger expects, whatever the server's defaults."""

import os

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader

from reddog_ledger.errors import Unusable
from reddog_ledger.store import lock
from reddog_ledger.store.database import Row
from reddog_ledger.store.postgres.address import Address

Connection = psycopg.Connection[Row]

OLDEST_SERVER = 13
_ENCODINGS = ("UTF8", "SQL_ASCII")

# With these, a server that has gone without a word is noticed in seconds and not in hours.
_UNLESS_GIVEN = {
    "fallback_application_name": "reddog",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
}
_SESSION = (
    # Every query is written for an index, and a plan made while a table was small must not
    # outlive that: an import can grow it a thousandfold inside one transaction.
    "SET enable_seqscan = off",
    "SET enable_bitmapscan = off",
    "SET jit = off",
    "SET standard_conforming_strings = on",
    "SET plan_cache_mode = force_generic_plan",
    # An answer must mean that the commit is on disk. A stricter setting is left as it is.
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off'",
)


class _WholeNumber(Loader):
    """The sum of `bigint`s is `numeric`, which would otherwise come back as a Decimal."""

    def load(self, data: Buffer) -> int:
        return int(bytes(data))


def connect(address: Address) -> Connection:
    patience = {} if "PGCONNECT_TIMEOUT" in os.environ else {"connect_timeout": "5"}
    connection = psycopg.connect(
        psycopg.conninfo.make_conninfo("", **_UNLESS_GIVEN | patience | address.settings),
        autocommit=True,
        client_encoding="UTF8",
        prepare_threshold=None,
    )
    try:
        _check_suitable(connection, address.name)
        connection.adapters.register_loader("numeric", _WholeNumber)
        connection.execute("; ".join([*_SESSION, f"SET lock_timeout = '{lock.PATIENCE}s'"]))
    except BaseException:
        connection.close()
        raise
    return connection


def _check_suitable(connection: Connection, name: str) -> None:
    if (version := connection.info.server_version // 10_000) < OLDEST_SERVER:
        cause = f"{name} is on PostgreSQL {version}."
        raise Unusable("unsuitable_server", cause, f"Use version {OLDEST_SERVER} or newer.")
    # SQL_ASCII converts nothing, so it too gives back the bytes that were hashed.
    if (encoding := connection.info.parameter_status("server_encoding")) not in _ENCODINGS:
        raise Unusable(
            "unsuitable_server",
            f"{name} is encoded in {encoding}, which cannot hold every name and note.",
            "Use a database made with: createdb --encoding UTF8 --locale C --template template0",
        )
