"""What PostgreSQL's errors mean to the person at the terminal."""

import re

import psycopg

from reddog_ledger.store import lock
from reddog_schemas.errors import Unusable

_REPEAT = "When the server answers, repeat the command with the same --ref."
_WHO_MAY = (
    "Writing takes the server's role; starting a ledger or repairing its index, the owner. "
    "A rebuild by the owner gives the two roles back any privileges that they have lost."
)
# PgBouncer's own errors all have this code.
_FROM_A_POOLER = "08P01"
# These classes of error come of what the tables hold, or of a table that is gone or altered.
_DAMAGE = ("0A", "21", "22", "23", "42", "P0", "XX")


def not_connected(name: str, error: psycopg.Error, *, was_connected: bool) -> Unusable:
    """libpq gives no code for a failure to connect, so its words are all there is to go by."""
    said = _first_line(error).rpartition("failed: ")[2].removeprefix("FATAL: ")
    if re.search("database .* does not exist|no such database", said):
        advice = "Check --db or REDDOG_DB, or make it with createdb and then run: reddog init"
        return Unusable("no_ledger", f"There is no database at {name}.", advice)
    if re.search("password|authentication|pg_hba|permission denied|role .* (not|denied)", said):
        advice = "Check the user, and the password in ~/.pgpass or PGPASSWORD."
        return Unusable("no_access", f"{name} did not let you in ({said}).", advice)
    if was_connected:
        return lost(name)
    advice = "Check --db or REDDOG_DB, and that the server is running."
    return Unusable("no_server", f"{name} cannot be reached ({said}).", advice)


def lost(name: str) -> Unusable:
    cause = f"The connection to {name} was lost, or went unanswered. Nothing was written."
    return Unusable("connection_lost", cause, _REPEAT)


def outcome_unknown(name: str) -> Unusable:
    return Unusable(
        "connection_lost",
        f"The connection to {name} was lost during the commit: whether it was written is unknown.",
        f"{_REPEAT} If it had none, look before you repeat it.",
    )


def unconfirmed(name: str) -> Unusable:
    return Unusable(
        "connection_lost",
        f"{name} has not confirmed its last commit, so the outcome is unknown. "
        "Its synchronous standby may be away.",
        "When the standby is back or has taken over, repeat the command with the same --ref. "
        "If it had none, look before you repeat it.",
    )


def closed_schema(name: str, schema: str) -> Unusable:
    cause = f"The role that {name} connects as may not use the ledger's schema, {schema}."
    return Unusable("no_access", cause, _WHO_MAY)


def explained(name: str, error: psycopg.Error, *, is_lost: bool) -> Unusable:
    state, said = error.sqlstate or "", _first_line(error)
    if state == _FROM_A_POOLER:
        return Unusable(
            "unsuitable_server",
            f"A pooler in front of {name} seems to be in the way ({said}).",
            "Connect directly, or through PgBouncer in session or transaction mode.",
        )
    if is_lost:
        return lost(name)
    if isinstance(error, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected):
        return lock.busy()
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        cause = f"The role that {name} connects as may not do this ({said})."
        return Unusable("no_access", cause, _WHO_MAY)
    if isinstance(error, psycopg.errors.DependentObjectsStillExist):
        cause = f"A view or key in {name} depends on a table that must be replaced ({said})."
        return Unusable("no_access", cause, "Drop it, run the command again, and make it anew.")
    if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
        cause = f"{name} is read-only, as a standby is."
        return Unusable("no_access", cause, "Name the primary server with --db or REDDOG_DB.")
    if state and not state.startswith(_DAMAGE):
        return Unusable(
            "server_fault",
            f"The server of {name} gave up ({said}). Nothing was written.",
            "See the server's log, and try again with the same --ref.",
        )
    return Unusable(
        "ledger_damaged",
        f"{name} is damaged ({said}).",
        "Run reddog audit. If the log is whole, run reddog rebuild; if not, restore a backup.",
    )


def _first_line(error: psycopg.Error) -> str:
    """The rest can quote a row, and so a name or a PIN's hash."""
    return " ".join(str(error).partition("\n")[0].split())
