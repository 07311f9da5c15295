"""The two secrets, each in an owner-only file of its own and never in the database."""

import getpass
import os
from contextlib import suppress
from functools import lru_cache
from io import FileIO
from pathlib import Path
from typing import Literal

from reddog_ledger.store.database import Database
from reddog_ledger.store.disk import partial_file, place_new
from reddog_schemas.base import MAX_ID
from reddog_schemas.errors import Unusable
from reddog_schemas.text import parse_staff_id, printable

Purpose = Literal["dealing", "signing"]
PURPOSES: tuple[Purpose, ...] = ("dealing", "signing")
MARK = b"reddog secret "
"""How a key file begins, so that no output is ever written over one."""


def key_path(db: Database, purpose: Purpose) -> Path:
    return _beside(db.key_stem, purpose)


@lru_cache
def _beside(stem: Path, purpose: Purpose) -> Path:
    """Each action asks, and making a path takes longer than reading the file."""
    return Path(f"{stem}.{purpose}-key")


def key_files(db: Database) -> tuple[str, ...]:
    return tuple(str(key_path(db, purpose)) for purpose in PURPOSES)


def read_key(path: Path) -> bytes | None:
    try:
        with FileIO(path) as file:
            if os.fstat(file.fileno()).st_mode & 0o007:
                raise _exposed(path)
            secret = bytes.fromhex(file.read(200).removeprefix(MARK).decode())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _unusable(path, f"cannot be read ({error.strerror})") from None
    except ValueError:
        secret = b""
    if len(secret) != 32:
        raise Unusable(
            "bad_key_file",
            f"The key file {path} is damaged.",
            "Put back its copy, or move it away and carry on as for a lost key.",
        )
    return secret


def ensure_key(path: Path, new: bytes | None = None) -> bytes:
    """The key that is there, or else a new one."""
    while (secret := read_key(path)) is None:
        try:
            with partial_file(path, 0o600) as partial, suppress(FileExistsError):
                partial.write_bytes(MARK + (new or os.urandom(32)).hex().encode() + b"\n")
                place_new(partial, path)
        except OSError as error:
            raise _unusable(path, f"cannot be made ({error.strerror})") from None
        if not path.exists():
            raise _unusable(path, "is a link to nothing")
    return secret


def _unusable(path: Path, why: str) -> Unusable:
    return Unusable(
        "bad_key_file",
        f"The key file {path} {why}.",
        "Run reddog under the account that owns the ledger, and check the file's folder.",
    )


def _exposed(path: Path) -> Unusable:
    return Unusable(
        "bad_key_file",
        f"The key file {path} is open to every account on this machine, so it is not used.",
        "Give it the mode 600 with chmod. If anyone may have read it, replace the key.",
    )


def acting(by: str | None) -> str:
    """Whom a record will name: the id given, or else the OS user."""
    if by:
        return parse_staff_id(by)
    try:
        return printable(getpass.getuser())[:MAX_ID] or "unknown"
    except (KeyError, OSError):
        return "unknown"
