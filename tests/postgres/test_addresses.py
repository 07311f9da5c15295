"""No password is ever shown. Every URL here is the tests' own server, or is refused unopened."""

import sys
import traceback

import pytest

from reddog_ledger import Ledger, LedgerError
from tests.postgres.server import PASSWORD, sql
from tests.support import refused

HALVES = ("Xq7", "Zk9")


@pytest.fixture
def at(server):
    return f"127.0.0.1:{server.port}"


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("postgresql://owner:Xq7Zk9@{at}/reddog", "no_access"),
        ("postgres://owner@{at}/reddog?password=Xq7Zk9", "no_access"),
        ("postgresql://owner:Xq7%40Zk9@{at}/reddog?sslpassword=Zk9", "no_access"),
        ("postgresql://owner:Xq7#Zk9@{at}/reddog", "no_access"),
        ("postgresql://owner:Xq7Zk9@{at}/reddog?sslmode=maybe", "no_server"),
        ("postgresql://owner:Xq7@Zk9@{at}/reddog", "bad_location"),
        ("postgresql://owner:Xq7/Zk9@{at}/reddog", "bad_location"),
        ("postgresql://owner:Xq7?Zk9@{at}/reddog", "bad_location"),
        ("postgresql://owner:Xq7%Zk9@{at}/reddog", "bad_location"),
        ("postgresql://owner:Xq7%ffZk9@{at}/reddog", "bad_location"),
        ("postgresql://owner:Xq7\udcffZk9@{at}/reddog", "bad_location"),
        ("postgresql://owner:Xq7Zk9@[{at}/reddog", "bad_location"),
        ("postgresql://owner:Xq7Zk9@{at}/reddog?colour=red", "bad_location"),
        ("postgresql://127.0.0.1:Xq7Zk9/reddog", "bad_location"),
        ("postgresql://{at}?password=Xq7@Zk9", "bad_location"),
        ("postgresql://{at}/reddog?password=Xq7&Zk9", "bad_location"),
        ("postgresql://{at}/reddog&password=Xq7Zk9", "bad_location"),
        ("postgresql+psycopg://owner:Xq7Zk9@{at}/reddog", "bad_location"),
        ("PostgreSQL://owner:Xq7Zk9@{at}/reddog", "bad_location"),
        (" postgresql://owner:Xq7Zk9@{at}/reddog", "bad_location"),
        ("postgresql:/owner:Xq7Zk9@{at}/reddog", "bad_location"),
        ("postgresql//owner:Xq7Zk9@{at}/reddog", "bad_location"),
        ("owner:Xq7Zk9@{at}/reddog", "bad_location"),
        ("dbname=reddog password=Xq7Zk9", "bad_location"),
    ],
)
def test_a_url_that_fails_never_gives_its_password_away(at, reddog, monkeypatch, url, code):
    if code == "bad_location":
        monkeypatch.setattr("psycopg.connect", lambda *_, **__: pytest.fail("It was not refused."))
    url = url.format(at=at)
    with pytest.raises(LedgerError) as caught:
        Ledger.open(url)
    told = [repr(caught.value), *traceback.format_exception(caught.value)]
    told += [repr(caught.value.__context__), *reddog.attempt(["init", "--db", url])[1:]]
    assert caught.value.code == code
    assert not [half for half in HALVES if half in "".join(told)]


def test_a_url_in_the_wrong_place_is_not_echoed(reddog, location):
    for line in ("init", "restore", "backup", "player add", "export -o"):
        ran = reddog.attempt(f"{line} {location}")
        assert ran.status == 2
        assert PASSWORD not in ran.out + ran.err


def test_the_ledger_is_named_by_a_url_that_works_with_libpqs_password_file(
    empty, at, tmp_path, monkeypatch
):
    name = empty.info().ledger
    assert name == f"postgresql://owner@{at}/reddog"
    monkeypatch.setenv("PGPASSFILE", str(passwords := tmp_path / "pgpass"))
    with refused("no_access", "pgpass"):
        Ledger.open(name)
    passwords.touch(0o600)
    passwords.write_text(f"{at}:reddog:owner:{PASSWORD}\n")
    with Ledger.open(name) as ledger:
        assert ledger.info() == empty.info()


def test_libpqs_environment_can_say_it_all(empty, server, monkeypatch):
    given = {"HOST": "127.0.0.1", "PORT": server.port, "DATABASE": "reddog", "USER": "owner"}
    for name, value in (given | {"PASSWORD": PASSWORD, "CLIENTENCODING": "LATIN1"}).items():
        monkeypatch.setenv(f"PG{name}", str(value))
    with Ledger.open("postgresql://") as ledger:
        ledger.add_player("Ξένια")
        assert ledger.info().key_files == empty.info().key_files
    assert empty.audit().ok


def test_a_database_that_is_not_there_is_not_made(server):
    with refused("no_ledger", "createdb"):
        Ledger.create(server.url("mistyped"))
    assert not sql(server.url(), "SELECT FROM pg_database WHERE datname = 'mistyped'")


def test_without_the_extra_the_message_says_how_to_install_it(location, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("reddog_ledger.store.postgres")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with refused("missing_extra", r"pip install '\.\[postgres\]'"):
        Ledger.open(location)
