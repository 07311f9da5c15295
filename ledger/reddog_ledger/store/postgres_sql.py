"""From the SQL that the engines share to what psycopg sends."""

import re
from collections.abc import Sequence
from functools import lru_cache

from reddog_ledger.store.postgres_session import Session

_QUOTED_OR_MARK = re.compile(r"""('[^']*'|"[^"]*")|\?""")
_PLAIN_INSERT = re.compile(r"(INSERT INTO [^']* VALUES )(\([?, ]*\))")


@lru_cache(maxsize=512)
def translated(sql: str) -> str:
    # A value has the database's collation, by which it would be lowered otherwise than a column.
    sql = sql.replace("lower(?)", 'lower(? COLLATE "C")').replace("%", "%%")
    return _QUOTED_OR_MARK.sub(lambda found: found[1] or "%s", sql)


def batched(session: Session, sql: str, rows: Sequence[Sequence[object]]) -> str:
    """The change for all of these rows as one message.

    A pipeline would do as well, but the server never counts a client that hangs in one as idle.
    """
    start, repeated, between = "", sql, "; "
    if insert := _PLAIN_INSERT.fullmatch(sql):
        start, repeated, between = insert[1], insert[2], ", "
    return start + between.join([session.bound(translated(repeated), row) for row in rows])
