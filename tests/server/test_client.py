"""`--db URL` gives the answers of a file, and trusts nothing that it has not verified."""

import ipaddress
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from reddog_cli.server import listening
from reddog_cli.server.limits import status_of
from reddog_cli.server.listening import Address
from reddog_ledger import Ledger, Refused, Unusable, verify
from reddog_ledger.service import client
from tests.server.running import InAThread
from tests.support import Shell, balances, play, refused

BUSY = Unusable("ledger_busy", "The ledger is busy. Nothing was written.", "Try again.")


@pytest.fixture
def remote(floor, monkeypatch):
    """A shell at the terminal `office`, as the manager."""
    monkeypatch.setenv("REDDOG_DB", floor.url)
    monkeypatch.setenv("REDDOG_TOKEN", floor.tokens["office"])
    monkeypatch.setenv("REDDOG_STAFF", "manager")
    monkeypatch.setenv("REDDOG_PIN", "manager-pin")
    return Shell()


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(client, "_PAUSE", 0.01)


def test_a_shell_prints_what_it_would_print_on_the_file(clock, remote, staffed, location):
    play(staffed, "5h 9c 7d", {"ann": 10})
    staffed.open_dispute("T1-1", "ann", 5_00, claim="Short")
    for line in [
        *("bankroll", "table list", "hand show T1-1", "hand list --around 3pm", "replay T1-1"),
        *("dispute show D1", "report daily", "report cash", "report exceptions", "player show ann"),
        *("report statement ann", "audit --json", "staff list", "public-key", "house clock"),
        *("ante T1 anne 5", "ante T1 ann 101 --json", "buy-in ann 1e3", "void T1-1 --reason x"),
    ]:
        assert remote.attempt(line) == remote.attempt(f"{line} --db {location}"), line


def test_evidence_is_signed_at_the_server_and_written_at_the_terminal(remote, staffed):
    play(staffed, "5h 9c 7d", {"ann": 10})
    remote("evidence T1-1 -o here.html")
    assert verify("here.html", public_key=staffed.info().public_key).ok


@pytest.mark.parametrize(
    "line",
    [
        "init; demo; rebuild; backup b.db; restore b.db; export -o l.jsonl; import players p.csv",
        "key replace --reason x; staff pin manager --recover; serve --port 0",
    ],
)
def test_what_handles_the_ledgers_files_says_where_it_runs(remote, staffed, monkeypatch, line):
    monkeypatch.setenv("REDDOG_NEW_PIN", "mine now")
    staffed.backup("b.db")
    for each in line.split(";"):
        assert remote.refusal(each) == (3, "server_only"), each


@pytest.mark.parametrize(
    "url",
    [
        *(
            "http://reddog.invalid:8421",
            "http://127.0.0.1.invalid",
            "https://secret@reddog.invalid",
        ),
        *(
            "https://reddog.invalid/secret",
            "https://",
            "https://reddog.invalid:port",
            "http://[::1",
        ),
    ],
)
def test_an_unsafe_address_is_refused_before_anything_is_sent(url):
    with refused("bad_location") as caught:
        Ledger.open(url, token="t")
    assert "secret" not in str(caught.value)


@contextmanager
def stand_in(answer):
    """A server of the test's own, which is given each request's handler."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            paths.append(self.path)
            answer(self, self.rfile.read(int(self.headers["Content-Length"])))

        def log_message(self, *_):
            pass

    paths = []
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", paths
        finally:
            server.shutdown()


def reply_with(handler, status, body):
    handler.send_response(status)
    handler.end_headers()
    handler.wfile.write(body)


def test_a_redirect_is_not_followed():
    def redirect(handler, _):
        handler.send_response(307)
        handler.send_header("Location", "/elsewhere")
        handler.end_headers()

    with stand_in(redirect) as (url, paths), Ledger.open(url, token="t") as ledger:
        with refused("not_a_server"):
            ledger.tables()
        assert paths == ["/api/reads/tables"]


def test_a_command_whose_reply_is_lost_is_sent_again_and_posts_once(floor, staffed):
    def lose_two_replies(handler, body):
        with closing(client.Connection(floor.url)) as onward:
            reply = onward.post(handler.path, body, dict(handler.headers), 20)
        if paths.count("/api/commands/buy-in") not in (1, 2):
            reply_with(handler, reply.status, reply.body)

    token = floor.tokens["office"]
    with (
        stand_in(lose_two_replies) as (url, paths),
        Ledger.open(url, token=token, by="cashier", pin="cashier-pin") as cage,
    ):
        assert cage.buy_in("ann", 5_00).balance == 1_005_00
    assert (paths.count("/api/commands/buy-in"), balances(staffed)["ann"]) == (3, 1_005)


def test_a_server_that_stays_away_leaves_the_ref_to_repeat_with(monkeypatch):
    monkeypatch.setattr(client, "PATIENCE", 0.1)
    with stand_in(lambda *_: None) as (url, _), Ledger.open(url, token="t") as ledger:
        with refused("server_away", "may have been written") as caught:
            ledger.buy_in("ann", 5_00)
        assert f"--ref {caught.value.figures['ref']}" in str(caught.value)


@pytest.mark.parametrize("then", [BUSY, Refused("pin_required", "This sign-in has ended.")])
def test_once_a_command_may_have_arrived_every_failure_says_so_and_gives_its_ref(then):
    def lose_the_first_reply(handler, _):
        if len(paths) > 1:
            reply_with(handler, status_of(then), then.report().model_dump_json().encode())

    with stand_in(lose_the_first_reply) as (url, paths), Ledger.open(url, token="t") as ledger:
        with refused(then.code, "may have been written") as caught:
            ledger.buy_in("ann", 500_00, ref="slip 7")
        assert (caught.value.exit_status, caught.value.figures) == (4, {"ref": "slip 7"})
        assert "Nothing was written" not in str(caught.value)
        with refused(then.code) as plainly:
            ledger.buy_in("ann", 500_00)
        assert str(plainly.value) == str(then)


def test_a_long_audit_is_not_begun_again_when_a_proxy_gives_up_on_it():
    with stand_in(lambda handler, _: reply_with(handler, 504, b"Timeout")) as (url, paths):
        with Ledger.open(url, token="t") as ledger, refused("server_away", "504"):
            ledger.audit()
        assert paths == ["/api/reads/audit"]


def test_a_dealer_who_asks_for_a_receipt_gets_it_with_the_sale(remote, staffed, monkeypatch):
    monkeypatch.setenv("REDDOG_PIN", "dealer-pin")
    assert "100.00" in remote("buy-in ann 100 --table T1 --receipt --by dealer")
    assert balances(staffed)["ann"] == 1_100


def certificate():
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=house")
    here = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
    signed = unsigned.add_extension(here, critical=False).sign(key, hashes.SHA256())
    Path("house.crt").write_bytes(signed.public_bytes(pem))
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    Path("house.key").write_bytes(key.private_bytes(pem, *plain))
    return "house.crt", "house.key"


def test_a_certificate_must_be_trusted_and_must_name_the_server(floor, monkeypatch):
    def tables_at(url):
        with Ledger.open(url, token=floor.tokens["pit-1"], by="dealer", pin="dealer-pin") as ledger:
            return ledger.tables().tables

    with closing(InAThread(Address("127.0.0.1", 0, *certificate()), floor.service)) as secure:
        with refused("bad_certificate"):
            tables_at(secure.url)
        monkeypatch.setenv("SSL_CERT_FILE", "house.crt")
        with refused("bad_certificate"):
            tables_at(secure.url.replace("127.0.0.1", "localhost"))
        assert len(tables_at(secure.url)) == 1


def test_idle_and_silent_tls_clients_do_not_hold_up_a_stop(floor):
    secure = InAThread(Address("127.0.0.1", 0, *certificate()), floor.service)
    address = "127.0.0.1", urlsplit(secure.url).port
    trusting = ssl.create_default_context(cafile="house.crt")
    trusting.verify_flags = 0
    with (
        socket.create_connection(address),
        trusting.wrap_socket(socket.create_connection(address), server_hostname="127.0.0.1"),
    ):
        assert secure.close(within=client.PATIENCE)


def test_a_handshake_that_never_ends_is_cut_off(floor, monkeypatch):
    monkeypatch.setattr(listening, "HANDSHAKE_SECONDS", 0.2)
    with (
        closing(InAThread(Address("127.0.0.1", 0, *certificate()), floor.service)) as secure,
        socket.create_connection(("127.0.0.1", urlsplit(secure.url).port), timeout=20) as silent,
    ):
        assert silent.recv(1) == b""


def test_neither_a_command_nor_a_client_loads_the_server():
    code = (
        "import sys; from reddog_cli.app import build; from reddog_ledger import Ledger;"
        "build('ante'); Ledger.open('http://localhost');"
        "assert not {'fastapi', 'asyncio', 'openpyxl', 'reddog_ledger.sheets'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
