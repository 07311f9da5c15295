"""What stands between reddog and a sound ledger is never called damage."""

import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from reddog_ledger import Ledger
from tests.postgres.server import PASSWORD, account_in, free_port, sql
from tests.support import MANAGER, balances, dollars, play, refused

PGBOUNCER = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
CONFIG = """
[databases]
reddog = host=127.0.0.1 port={server}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = plain
auth_file = users
pool_mode = {mode}
server_round_robin = 1
"""


@contextmanager
def pgbouncer(server, mode):
    if not PGBOUNCER:
        pytest.skip("PgBouncer is not installed")
    with tempfile.TemporaryDirectory(prefix="reddog-pooler-") as name:
        folder, port = Path(name), free_port()
        (folder / "users").write_text(f'"owner" "{PASSWORD}"\n')
        (folder / "ini").write_text(CONFIG.format(server=server.port, port=port, mode=mode))
        url = server.url("reddog", "owner", port=port)
        with subprocess.Popen([PGBOUNCER, "--quiet", "ini"], **account_in(folder)) as process:
            try:
                for _ in range(200):
                    with suppress(psycopg.OperationalError), psycopg.connect(url):
                        break
                    time.sleep(0.02)
                yield url
            finally:
                process.kill()


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_ledgers_share_a_pooler_and_leave_nothing_in_its_sessions(server, location, reddog, mode):
    with pgbouncer(server, mode) as url, Ledger.create(url) as cage, Ledger.open(url) as table:
        cage.add_player("ann", name="Ann O'Hara \\ ?")
        cage.buy_in("ann", dollars(100), ref="slip\\1")
        table.open_table("T1", cards="physical")
        play(table, "5h 9c 7d", {"ann": 25})
        table.buy_in("ann", dollars(100), ref="slip\\1")
        cage.rebuild()
        assert balances(table) == {"ann": 150}
        for line in "checkpoint", "report daily", "backup copy.db", "player forget ann", "audit":
            reddog(f"{line} --db {url}")
        assert sql(url, "SELECT name FROM pg_prepared_statements") == []
        assert sql(url, "SHOW enable_seqscan") == [("on",)]


def test_a_pooler_that_allows_no_transactions_is_named(server, ledger):
    with pgbouncer(server, "statement") as url, refused("unsuitable_server", "statement pool"):
        Ledger.open(url)


@pytest.mark.parametrize(
    "change",
    [
        "REVOKE USAGE ON SCHEMA public FROM reddog_terminal",
        "REVOKE ALL ON events FROM reddog_terminal",
        "REVOKE ALL ON balances FROM reddog_terminal",
        "REVOKE ALL ON write_lock FROM reddog_terminal",
        "ALTER TABLE events ENABLE ROW LEVEL SECURITY",
    ],
)
def test_a_missing_permission_is_named_as_one(ledger, location, server_role, reddog, change):
    with Ledger.open(server_role, **MANAGER) as table:
        table.buy_in("ann", dollars(5))
        sql(location, change)
        with refused("no_access"):
            table.buy_in("ann", dollars(5))
    assert reddog.refusal(f"buy-in ann 5 --db {server_role}") == (4, "no_access")
