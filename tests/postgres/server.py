"""A real PostgreSQL server of our own, on loopback, in a folder that goes when it stops."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg

ADMIN, PASSWORD = "admin", "s3cret-Pw"
"""Every role that the tests make has this password, and no output may ever hold it."""

# Most real databases sort text as a language does, and not by bytes as the ledger must.
_IN_ENGLISH = " TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"
_HAS_ICU = (
    "SELECT current_setting('server_version_num')::int >= 150000"
    " AND EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i')"
)


def programs():
    """The folder of the newest server that is installed, if any is."""
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    found = max(debian, key=lambda path: float(path.parts[-3]), default=shutil.which("initdb"))
    return found and Path(found).resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def account_in(folder):
    """How to start a server in this folder. None will run as root."""
    if os.geteuid() != 0:
        return {"cwd": folder}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"cwd": folder, "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class Server:
    def __init__(self, folder, *, durable=False, standby_of=None):
        self.data, self.log = folder / "data", folder / "log"
        self.port, self.process = free_port(), None
        self._settings = [
            *("listen_addresses=127.0.0.1", "unix_socket_directories=", "lc_messages=C"),
            *(() if durable else ("fsync=off", "full_page_writes=off", "shared_buffers=32MB")),
        ]
        self._account = account_in(folder)
        if standby_of:
            options = "--write-recovery-conf --checkpoint fast --no-sync --no-manifest"
            copy = [programs() / "pg_basebackup", "-d", standby_of.url(), "-D", self.data]
            subprocess.run([*copy, *options.split()], check=True, **self._account)
            return
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        options = f"--username {ADMIN} --pwfile password --auth scram-sha-256 -E UTF8 --locale C"
        initdb = [programs() / "initdb", self.data, "--no-sync", *options.split()]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self._account)

    def url(self, database="postgres", role=ADMIN, *, port=None):
        return f"postgresql://{role}:{PASSWORD}@127.0.0.1:{port or self.port}/{database}"

    def empty_database(self):
        """The URL of `reddog` for its owner, who is no superuser. Earlier users are thrown out."""
        sql(
            self.url("reddog"),
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = 'reddog' AND pid <> pg_backend_pid()",
            "DROP SCHEMA public CASCADE",
            "CREATE SCHEMA public AUTHORIZATION owner",
        )
        return self.url("reddog", "owner")

    def start(self):
        command = [programs() / "postgres", "-D", self.data, "-p", str(self.port)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, *(f"--{setting}" for setting in self._settings)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **self._account,
            )
        for _ in range(1_200):
            try:
                return psycopg.connect(self.url()).close()
            except psycopg.OperationalError:
                if self.process.poll() is not None:
                    break
                time.sleep(0.05)
        raise RuntimeError(f"PostgreSQL did not start:\n{self.log.read_text()}")

    def stop(self):
        """As in a crash: no goodbye, and recovery from the write-ahead log at the next start."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()


@contextmanager
def running_server(*, durable=False):
    # Not under pytest's folder, which the server's account may not enter.
    with tempfile.TemporaryDirectory(prefix="reddog-postgres-") as folder:
        server = Server(Path(folder), durable=durable)
        try:
            server.start()
            owner = f"CREATE ROLE owner LOGIN CREATEROLE PASSWORD '{PASSWORD}'"
            [(has_icu,)] = sql(server.url(), owner, _HAS_ICU)
            sql(server.url(), "CREATE DATABASE reddog OWNER owner" + _IN_ENGLISH * has_icu)
            yield server
        finally:
            server.stop()


@contextmanager
def running_standby(primary):
    with tempfile.TemporaryDirectory(prefix="reddog-standby-") as folder:
        standby = Server(Path(folder), standby_of=primary)
        try:
            standby.start()
            yield standby
        finally:
            standby.stop()


def wait_for(url, query):
    """The query's rows, as soon as it has any."""
    for _ in range(600):
        if found := sql(url, query):
            return found
        time.sleep(0.02)
    raise TimeoutError(query)


def sql(url, *statements):
    """Run each in turn, as someone with psql would, and give the rows of the last."""
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None
