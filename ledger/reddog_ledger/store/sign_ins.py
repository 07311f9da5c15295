"""Who is signed in at a server. Only a token's hash is kept, and no backup holds even that."""

from itertools import starmap
from typing import NamedTuple

from reddog_ledger.store.database import Database, Table

SIGN_INS = Table(
    "sign_ins",
    {"token_hash": str},
    {"staff": str, "place": str, "position": int, "expires": int, "active": int},
)


class SignIn(NamedTuple):
    token_hash: str
    staff: str
    place: str
    """The hash of the terminal's token, or the name that stands for a browser."""
    position: int
    """How many records the log had when the PIN was given."""
    expires: int
    """In POSIX seconds, as is the next."""
    active: int = 0
    """When its person last did something in a browser, before they first went idle."""


def add(db: Database, sign_in: SignIn, now: int) -> None:
    db.run("DELETE FROM sign_ins WHERE expires <= ?", [(now,)])
    db.run(SIGN_INS.insert(), [sign_in])


def find(db: Database, token_hash: str, place: str, now: int) -> SignIn | None:
    sql = f"{SIGN_INS.select()} WHERE token_hash = ? AND place = ? AND expires > ?"
    return next(starmap(SignIn, db.rows(sql, (token_hash, place, now))), None)


def current(db: Database, now: int) -> list[SignIn]:
    """The latest first. A ledger that no server of this version has opened has no such table."""
    sql = f"{SIGN_INS.select()} WHERE expires > ? ORDER BY expires DESC, position DESC"
    return [*starmap(SignIn, db.rows(sql, (now,)))] if db.has(SIGN_INS) else []


def end(db: Database, token_hash: str) -> None:
    db.run("DELETE FROM sign_ins WHERE token_hash = ?", [(token_hash,)])
