"""A PostgreSQL URL, read so that its password goes to libpq and nowhere else."""

import re
from contextlib import suppress
from urllib.parse import quote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict

from reddog_schemas.errors import BadInput

# An unescaped @, / or ? in a password would pass part of it off as the host or the database.
_UNAMBIGUOUS = re.compile(r"postgres(ql)?://([^@/?]*@)?[^@\0]*")
_SECRET = re.compile("password|secret|scram_.*_key")


class Address:
    def __init__(self, url: str) -> None:
        self.settings = _parse(url)
        self.name = _as_url({k: v for k, v in self.settings.items() if not _SECRET.search(k)})


def _parse(url: str) -> dict[str, str]:
    # libpq's own complaint quotes the URL, so it is neither shown nor kept as a context.
    with suppress(psycopg.Error, UnicodeError):
        settings = {key: str(value) for key, value in conninfo_to_dict(url).items()}
        # With the host left out, a password is read as the port.
        ports_are_numbers = re.fullmatch("[0-9]{0,5}(,[0-9]{0,5})*", settings.get("port", ""))
        # With & for ?, it is read as part of the database's name.
        stray = any(re.search("password=", value, re.IGNORECASE) for value in settings.values())
        if _UNAMBIGUOUS.fullmatch(url) and ports_are_numbers and not stray:
            return settings
    raise BadInput(
        "bad_location",
        "That PostgreSQL URL cannot be read. It is not shown, as it may hold a password.",
        "Write it like postgresql://USER@HOST:PORT/DATABASE, and put the password in ~/.pgpass.",
    )


def _as_url(settings: dict[str, str]) -> str:
    """One that reaches the same database, given the password in some other way."""
    user, database = (quote(settings.pop(key, ""), safe="") for key in ("user", "dbname"))
    server = ""
    if re.fullmatch(r"[\w.-]+", settings.get("host", "")):
        server = ":".join(filter(None, (settings.pop("host"), settings.pop("port", ""))))
    query = urlencode(settings, safe="/,:", quote_via=quote)
    return f"postgresql://{user}{'@' * bool(user)}{server}/{database}{'?' * bool(query)}{query}"
