"""The installer's certificate, systemd unit and proxy configuration, with the real programs."""

import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import closing
from http.client import HTTPSConnection
from urllib.parse import urlencode, urlsplit

import pytest

from reddog_cli.server.listening import Address
from reddog_ledger import Ledger
from reddog_ledger.serving import Service
from tests.documents.evidence.firefox import firefox
from tests.server.running import InAThread
from tests.support import ROOT, require


@pytest.fixture
def certificate(tmp_path):
    """Made by the guide's own command, for this machine."""
    require(shutil.which("openssl"), "openssl")
    guide = (ROOT / "docs/install.md").read_text(encoding="utf-8")
    command = re.search(r"openssl req(.*\\\n)*.*", guide)[0]
    command = command.replace("pit.example", "localhost").replace("/etc/reddog", str(tmp_path))
    subprocess.run(["sh", "-c", command], check=True, capture_output=True)
    return tmp_path / "server.crt"


@pytest.fixture
def port(staffed, location, certificate, tmp_path):
    """Where nginx listens, in front of a server."""
    require(program := shutil.which("nginx", path="/usr/sbin"), "nginx")
    with closing(socket.create_server(("127.0.0.1", 0))) as free:
        port = free.getsockname()[1]
    with Service(location) as service:
        server = InAThread(Address("127.0.0.1", 0, behind_proxy=True), service)
        shipped = (ROOT / "docs/nginx.conf").read_text(encoding="utf-8")
        ours = re.sub("/etc/reddog|/var/log/nginx", str(tmp_path), shipped)
        ours = ours.replace("listen 443", f"listen 127.0.0.1:{port}")
        ours = ours.replace("127.0.0.1:8421", urlsplit(server.url).netloc)
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        scratch = "".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)
        main = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
        (file := tmp_path / "nginx.conf").write_text(f"{main} http {{ {scratch}\n{ours} }}")
        with subprocess.Popen([program, "-e", "stderr", "-c", file]) as nginx:
            while not (tmp_path / "pid").exists():
                assert nginx.poll() is None
                time.sleep(0.02)
            yield port
            nginx.terminate()
        server.close()


def ask(certificate, port, path, form=None, source="127.0.0.1", claims="10.0.0.1"):
    context = ssl.create_default_context(cafile=certificate)
    headers = {"Origin": f"https://localhost:{port}", "X-Forwarded-For": claims}
    connection = HTTPSConnection("localhost", port, source_address=(source, 0), context=context)
    with closing(connection):
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        response = connection.getresponse()
        return response, response.read().decode()


def test_behind_nginx_wrong_pins_stop_only_their_own_address_which_cannot_be_forged(
    certificate, port
):
    def sign_in(staff, source, claims):
        form = {"staff": staff, "pin": f"{staff}-pin"}
        response, _ = ask(certificate, port, "/sign-in", form, source, claims)
        return response.getheader("Set-Cookie", "")

    for n in range(10):
        assert not sign_in(f"nobody{n}", "127.0.0.2", f"10.0.0.{n}")
    assert not sign_in("cashier", "127.0.0.2", "10.0.0.99")
    assert "Secure" in sign_in("cashier", "127.0.0.3", "127.0.0.2")


def test_nginx_logs_no_displays_token_and_no_search(staffed, certificate, port, tmp_path):
    path = staffed.add_terminal("screen", table="T1", display=True).path
    response, page = ask(certificate, port, path)
    assert (response.status, "Table T1" in page) == (200, True)
    ask(certificate, port, "/cage?find=Quill")
    ask(certificate, port, "/healthz")
    logged = "".join(file.read_text() for file in tmp_path.glob("*.log"))
    assert "GET /display/ 200" in logged
    assert not re.search(f"Quill|{path.rpartition('/')[2]}", logged)


def test_a_terminal_works_through_nginx(staffed, certificate, port, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    how = {"token": staffed.add_terminal("office").token, "by": "cashier", "pin": "cashier-pin"}
    with Ledger.open(f"https://localhost:{port}", **how) as ledger:
        assert ledger.add_player("zed").player == "zed"


def test_firefox_accepts_the_guides_certificate_from_an_authority_that_it_trusts(
    certificate, port, tmp_path
):
    require(program := shutil.which("firefox-esr"), "Firefox")
    require(certutil := shutil.which("certutil"), "certutil")
    (profile := tmp_path / "profile").mkdir()
    store = ["-d", f"sql:{profile}"]
    subprocess.run([certutil, "-N", "--empty-password", *store], check=True)
    subprocess.run(
        [certutil, "-A", "-n", "pit", "-t", "C,,", "-i", certificate, *store], check=True
    )
    with firefox(program, profile) as browser:
        browser.goto(f"https://localhost:{port}/pit")
        assert "Sign in" in browser.evaluate("() => document.title")


def test_systemd_reads_every_line_of_the_unit(tmp_path):
    require(program := shutil.which("systemd-analyze"), "systemd-analyze")
    unit = (ROOT / "docs/reddog.service").read_text(encoding="utf-8")
    (file := tmp_path / "reddog.service").write_text(
        unit.replace("/opt/reddog/bin/reddog", "/bin/true")
    )
    said = subprocess.run([program, "verify", file], capture_output=True, text=True, check=True)
    assert "reddog.service" not in said.stderr
