"""A connection that is set up to behave as the ledger expects, whatever the server's defaults."""

import os

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader

from reddog_ledger.store import lock
from reddog_ledger.store.database import Row
from reddog_ledger.store.postgres.address import Address
from reddog_schemas.errors import Unusable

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
_SETTINGS = {
    # Every query is written for an index, and a plan made while a table was small must not
    # outlive that: an import can grow it a thousandfold inside one transaction.
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "jit": "off",
    "standard_conforming_strings": "on",
    "plan_cache_mode": "force_generic_plan",
    # A policy that would hide rows raises an error instead, or the log would seem to have holes.
    "row_security": "off",
    # A warning is the only sign that a commit stopped waiting for the standby.
    "client_min_messages": "warning",
}


class _WholeNumber(Loader):
    """The sum of `bigint`s is `numeric`, which would otherwise come back as a Decimal."""

    def load(self, data: Buffer) -> int:
        return int(bytes(data))


def connect(address: Address) -> tuple[Connection, list[str]]:
    """With the settings that each transaction must repeat. Only behind a pooler are there any."""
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
        settings = _settings(connection)
        if is_pooled(connection):
            return connection, [f"SET LOCAL {each}" for each in settings]
        connection.execute("; ".join(f"SET {each}" for each in settings))
    except BaseException:
        connection.close()
        raise
    return connection, []


def _settings(connection: Connection) -> list[str]:
    """What must be in force in every transaction, each as it follows `SET`."""
    # An answer must mean that the commit is on disk, also on a synchronous standby's.
    stricter = connection.execute("SHOW synchronous_commit").fetchall() == [("remote_apply",)]
    chosen = _SETTINGS | {
        "synchronous_commit": "remote_apply" if stricter else "on",
        "lock_timeout": f"{lock.PATIENCE}s",
    }
    return [f"{name} = '{value}'" for name, value in chosen.items()]


def is_pooled(connection: Connection) -> bool:
    """A pooler greets each client with a process id that it has made up."""
    greeted_with = connection.info.backend_pid
    return connection.execute("SELECT pg_backend_pid()").fetchall() != [(greeted_with,)]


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
