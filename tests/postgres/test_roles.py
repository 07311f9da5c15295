from contextlib import closing

import psycopg
import pytest
from psycopg.errors import InsufficientPrivilege, RaiseException

from reddog_ledger import Ledger
from reddog_ledger.store import lock, log
from reddog_ledger.store.engines import open_database
from tests.postgres.server import PASSWORD, sql
from tests.service.witnesses.witness import running
from tests.support import AS_RELEASED, MANAGER, balances, dollars, play, refused

REWRITES = ("UPDATE events SET body = ''", "DELETE FROM events", "TRUNCATE events")


def test_the_servers_role_cannot_rewrite_the_log_or_lift_its_guards(ledger, server_role):
    ledger.checkpoint()
    for change in (
        *REWRITES,
        "DROP TABLE events",
        "ALTER TABLE events DISABLE TRIGGER events_in_order",
        "SET session_replication_role = replica",
        "DELETE FROM checkpoints",
        "UPDATE checkpoints SET note = ''",
        "DELETE FROM pins",
    ):
        with pytest.raises(InsufficientPrivilege):
            sql(server_role, change)
    assert ledger.audit().ok


def test_even_the_owner_is_stopped_by_the_triggers(ledger, location):
    for change in REWRITES:
        with pytest.raises(RaiseException, match="append-only"):
            sql(location, change)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("DROP TRIGGER events_no_truncate ON events", 1),
        ("ALTER TABLE events DISABLE TRIGGER events_no_update", 1),
        (
            "CREATE OR REPLACE FUNCTION reddog_guard() RETURNS trigger LANGUAGE plpgsql"
            " AS 'BEGIN RETURN NEW; END'",
            4,
        ),
    ],
)
def test_the_audit_names_a_guard_that_the_owner_lifted(ledger, location, change, named):
    sql(location, change)
    assert [finding.code for finding in ledger.audit().findings] == ["missing_trigger"] * named


def test_the_audit_finds_a_record_that_the_owner_edited(ledger, location):
    sql(
        location,
        "ALTER TABLE events DISABLE TRIGGER events_no_update",
        "UPDATE events SET body = replace(body, '100000', '900000') WHERE position = 3",
        "ALTER TABLE events ENABLE TRIGGER events_no_update",
    )
    assert ("hash_mismatch", 3) in [(each.code, each.position) for each in ledger.audit().findings]


def test_an_auditor_reads_everything_but_pins_and_writes_nothing(staffed, auditor, reddog):
    play(staffed, "5h 9c 7d", {"ann": 25})
    for change in ("SELECT * FROM pins", "DELETE FROM balances", "SELECT reddog_scrub()"):
        with pytest.raises(InsufficientPrivilege):
            sql(auditor, change)
    for line in (
        *("audit", "replay T1-1", "hand list", "hand show T1-1", "bankroll", "staff list"),
        *("report daily", "report cash", "report exceptions", "report statement ann"),
        *("report fairness", "export -o log.jsonl", "public-key", "house show"),
    ):
        reddog(f"{line} --db {auditor}")
    for line in ("buy-in ann 5", "rebuild", "checkpoint", "backup copy.db"):
        assert reddog.refusal(f"{line} --db {auditor}") == (4, "no_access")


def test_an_auditor_cannot_take_the_write_lock(auditor):
    with closing(open_database(auditor)) as db, refused("no_access"), db.writing():
        pass


def test_the_servers_role_rebuilds_and_only_the_owner_mends_the_index_of_refs(
    ledger, location, server_role, auditor
):
    sql(server_role, "UPDATE balances SET balance = 1")
    with Ledger.open(server_role, **MANAGER) as table, Ledger.open(auditor) as office:
        sql(location, "DROP TABLE movements")
        assert not office.audit().ok
        table.rebuild()
        table.buy_in("ann", dollars(5))
        assert balances(office)["ann"] == 1_005
        assert office.audit().ok
        sql(location, "DROP INDEX events_by_ref")
        with refused("no_access", "the owner"):
            table.rebuild()
        ledger.rebuild()
        assert office.audit().ok
    assert sql(
        location, "SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = 'public'"
    ) == sql(location, "SELECT current_user")
    for change in ("DELETE FROM balances", "SELECT reddog_make_spares()"):
        with pytest.raises(InsufficientPrivilege):
            sql(auditor, change)


def test_the_other_roles_wait_for_the_owner_to_upgrade_a_released_ledger(
    ledger, location, server_role, auditor, reddog
):
    sql(location, *AS_RELEASED, "DROP FUNCTION reddog_make_spares, reddog_swap_spares")
    for role in server_role, auditor:
        with refused("rebuild_needed", "As the owner: reddog rebuild"):
            Ledger.open(role)
    reddog("rebuild")
    reddog(f"cash-out ann 5 --db {server_role}\naudit --db {auditor}")


def test_the_servers_role_keeps_cosignatures_in_an_upgraded_ledger_and_cannot_remove_them(
    ledger, location, server_role
):
    for statement in AS_RELEASED:
        sql(location, statement)
    Ledger.open(location).close()
    with Ledger.open(server_role, **MANAGER) as desk, running() as witness:
        desk.add_witness(witness.url, key=witness.key)
        assert not desk.send_checkpoint().ok
        witness.trust(desk.info().public_key)
        assert desk.send_checkpoint().ok
    for table in ("cosignatures", "witness_outages"):
        with pytest.raises(InsufficientPrivilege):
            sql(server_role, f"DELETE FROM {table}")


def test_a_view_on_a_projection_stops_a_rebuild_and_is_kept(ledger, location):
    sql(location, "CREATE VIEW mine AS SELECT * FROM balances")
    with refused("no_access", "view"):
        ledger.rebuild()
    assert sql(location, "SELECT * FROM mine") == sql(location, "SELECT * FROM balances") != []


def files_hold(server, text):
    sql(server.url(), "CHECKPOINT")
    [(oid,)] = sql(server.url(), "SELECT oid FROM pg_database WHERE datname = 'reddog'")
    return any(text in file.read_bytes() for file in (server.data / "base" / str(oid)).iterdir())


def test_a_name_forgotten_by_the_servers_role_leaves_the_servers_tables(
    empty, location, server_role, server
):
    empty.add_player("cy", name="Cyrano Quill")
    empty.add_player("di", name="Dido Vane")
    sql(location, "ANALYZE")
    assert files_hold(server, b"Cyrano Quill")
    with Ledger.open(server_role) as table:
        table.forget_player("cy")
    assert not files_hold(server, b"Cyrano Quill")
    assert sql(location, "SELECT name FROM names") == [("Dido Vane",)]


def test_forgetting_says_so_when_a_long_read_keeps_the_name(empty, auditor, server, monkeypatch):
    empty.add_player("cy", name="Cyrano Quill")
    with closing(open_database(auditor)) as db, db.reading(), monkeypatch.context() as patch:
        log.head(db)
        patch.setattr(lock, "PATIENCE", 0.3)
        with refused("ledger_busy", "That is recorded"):
            empty.forget_player("cy")
    empty.forget_player("cy")
    assert not files_hold(server, b"Cyrano Quill")


def test_init_names_the_roles_and_the_key_files(reddog, tmp_path):
    said = " ".join(reddog("init").split())
    assert "The server connects as reddog_terminal, and auditors as reddog_auditor." in said
    assert "can append to the log without a PIN" in said
    for purpose in ("dealing", "signing"):
        file = tmp_path / "keys" / f"reddog.{purpose}-key"
        assert str(file) in said
        assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_an_owner_who_may_not_make_roles_is_told_what_to_ask_for(server):
    sql(
        server.url(),
        f"CREATE ROLE tenant LOGIN PASSWORD '{PASSWORD}'",
        'CREATE DATABASE "Pit?1" OWNER tenant',
    )
    with Ledger.create(server.url("Pit%3F1", "tenant")) as ledger:
        asked = [line for line in ledger.info().access if line.startswith("CREATE ROLE")]
        assert len(asked) == 2
        sql(server.url(), *asked, f"ALTER ROLE \"Pit?1_terminal\" PASSWORD '{PASSWORD}'")
        assert "reddog rebuild" in ledger.info().access[0]
        ledger.rebuild()
        assert "The server connects as Pit?1_terminal" in ledger.info().access[0]
    with Ledger.open(server.url("Pit%3F1", "Pit%3F1_terminal")) as table:
        assert table.add_player("ann").position == 2


def test_default_privileges_do_not_open_the_pins_to_everyone(location, server):
    sql(location, "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO PUBLIC")
    Ledger.create(location).close()
    with psycopg.connect(server.url("reddog")) as admin:
        may = "SELECT has_table_privilege('reddog_auditor', 'pins', 'SELECT')"
        assert admin.execute(may).fetchall() == [(False,)]
