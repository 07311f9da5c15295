"""Databases as administrators really hand them over."""

from contextlib import closing

from reddog_ledger import Ledger
from reddog_ledger.store.engines import open_database
from tests.postgres.server import sql
from tests.support import dollars, refused


def encoded_in(server, encoding):
    name = encoding.lower()
    sql(server.url(), f"CREATE DATABASE {name} TEMPLATE template0 ENCODING '{encoding}'")
    return server.url(name)


def test_an_encoding_that_cannot_hold_every_name_is_refused(server):
    with refused("unsuitable_server", "LATIN1.*createdb --encoding UTF8"):
        Ledger.create(encoded_in(server, "LATIN1"))


def test_a_database_with_no_encoding_keeps_the_same_bytes(server):
    with Ledger.create(encoded_in(server, "SQL_ASCII")) as ledger:
        ledger.add_player("Zoë", name="Ξένια 😀")
        ledger.buy_in("ZOË", dollars(5))
        assert ledger.bankroll("zoë").name == "Ξένια 😀"
        assert ledger.audit().ok


def test_somebody_elses_tables_are_left_alone(location, reddog):
    sql(location, "CREATE TABLE cash AS SELECT 7 AS amount")
    assert reddog.refusal("audit") == (4, "not_a_ledger")
    for line in ("init", "demo --hands 1"):
        assert reddog.refusal(line) == (3, "ledger_exists")
    assert sql(location, "SELECT * FROM cash") == [(7,)]


def test_a_role_that_may_not_create_tables_is_told_so(location, server):
    sql(server.url("reddog"), "REVOKE CREATE ON SCHEMA public FROM owner")
    with refused("no_access", "may not create tables"):
        Ledger.create(location)


def test_a_second_ledger_in_its_own_schema_has_its_own_roles_and_keys(empty, location):
    sql(location, "CREATE SCHEMA annex")
    with Ledger.create(f"{location}?options=-csearch_path%3Dannex") as annex:
        annex.add_player("ann")
        info = annex.info()
    assert info.ledger.endswith("/reddog?options=-csearch_path%3Dannex")
    assert "reddog_annex_terminal" in info.access[0]
    assert not set(info.key_files) & set(empty.info().key_files)
    assert (info.records, empty.info().records) == (2, 1)


def test_a_careless_servers_defaults_are_not_the_ledgers(empty, location):
    careless = (
        "synchronous_commit%3Doff",
        "standard_conforming_strings%3Doff",
        "bytea_output%3Descape",
        "default_transaction_isolation%3Dserializable",
    )
    url = f"{location}?options={'%20'.join(f'-c{each}' for each in careless)}"
    with closing(open_database(url)) as db, db.writing():
        assert db.rows("SHOW transaction_isolation") == [("read committed",)]
    with Ledger.open(url) as ledger:
        ledger.add_player("ann")
        ledger.exclude_player("ann", reason="\\' \\n")
        assert ledger.audit().ok


def test_a_read_only_server_can_be_audited_and_says_why_it_takes_no_write(empty, location):
    with Ledger.open(f"{location}?options=-cdefault_transaction_read_only%3Don") as standby:
        assert standby.audit().ok
        with refused("no_access", "read-only"):
            standby.add_player("ann")


def test_a_demo_replaces_a_demo_and_never_a_real_ledger(location, reddog):
    reddog("demo --hands 3 --days 1")
    assert reddog.json("demo --hands 2 --days 1")["audit"]["hands"] == 2
    sql(location, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
    origin = reddog.json("init")["origin"]
    assert reddog.refusal("demo --hands 1") == (3, "ledger_exists")
    assert reddog.json("house show")["origin"] == origin
