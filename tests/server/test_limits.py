"""Where the server listens, and how much it takes from one caller."""

import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from urllib.parse import urlsplit

import pytest

from reddog_cli.server import limits, listening
from reddog_ledger.service import server, sign_in
from reddog_ledger.service.connections import READERS, SlowQueue
from reddog_ledger.serving import Visit
from tests.server.running import http
from tests.support import refused


@pytest.mark.parametrize(
    ("flags", "status", "code"),
    [
        ("--host 0.0.0.0", 2, "needs_certificate"),
        ("--cert a.pem", 2, "bad_usage"),
        ("--cert a.pem --key b.pem", 2, "bad_certificate"),
        ("--port 70000", 2, "bad_number"),
        ("--port 0", 3, "controls_off"),
        ("--port 0 --demo", 3, "ledger_exists"),
    ],
)
def test_it_does_not_start_unsafely(empty, reddog, flags, status, code):
    assert reddog.refusal(f"serve {flags}") == (status, code)


def test_a_port_that_is_taken_is_named(listener, reddog):
    assert reddog.refusal(f"serve --port {urlsplit(listener.url).port}") == (4, "cannot_listen")


def test_on_loopback_it_answers_to_no_other_name(floor, listener):
    assert http(listener.url, "/healthz") == (200, {"ok": True})
    assert http(listener.url, "/healthz", headers={"Host": "elsewhere.invalid"})[0] == 400


def test_a_large_request_is_refused(listener):
    status, answer = http(listener.url, "/api/sign-in", b" " * (limits.MOST_BYTES + 1))
    assert (status, answer["error"]["code"]) == (413, "request_too_large")


def connect(listener):
    return socket.create_connection(("127.0.0.1", urlsplit(listener.url).port), timeout=20)


def heard(line):
    with suppress(ConnectionError):
        return line.recv(100)
    return b""


def test_a_request_that_never_arrives_whole_is_ended(listener, monkeypatch):
    monkeypatch.setattr(listening, "IDLE_SECONDS", 0.3)
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.1)
    with connect(listener) as half_a_header, connect(listener) as half_a_body:
        half_a_header.sendall(b"POST /api/sign-in HTTP/1.1\r\nHo")
        half_a_body.sendall(
            b"POST /healthz HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"
        )
        assert heard(half_a_body).startswith(b"HTTP/1.1 400")
        assert heard(half_a_header) == b""


def test_a_client_that_stops_reading_is_cut_off(floor, listener, monkeypatch):
    monkeypatch.setattr(listening, "IDLE_SECONDS", 0.2)

    def ask_without_reading(line):
        for _ in range(400):
            line.sendall(b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n" * 3)
            time.sleep(0.05)

    with connect(listener) as line, pytest.raises(ConnectionError):
        ask_without_reading(line)


def test_a_server_that_cannot_write_says_that_it_is_unwell(floor, path, monkeypatch, caplog):
    monkeypatch.setattr(server, "FRESH_FOR", 0)
    monkeypatch.setattr(server, "PATIENCE", 0.2)
    with closing(sqlite3.connect(path)) as stuck:
        stuck.execute("BEGIN IMMEDIATE")
        assert http(floor.url, "/healthz") == (503, {"ok": False})
    assert "The server is unwell" in caplog.text
    monkeypatch.setattr(server, "PATIENCE", 20)
    assert http(floor.url, "/healthz") == (200, {"ok": True})


def test_a_header_without_end_is_cut_off(listener):
    with connect(listener) as line:
        with suppress(ConnectionError):
            line.sendall(b"GET /healthz HTTP/1.1\r\nCookie: " + b"x" * 5 * limits.MOST_BYTES)
        assert heard(line) == b""


def test_connections_beyond_the_most_are_closed(listener, monkeypatch):
    monkeypatch.setattr(listening, "MOST_CONNECTIONS", 3)
    with ExitStack() as stack:
        *_, last = [stack.enter_context(connect(listener)) for _ in range(4)]
        assert heard(last) == b""


def test_hashing_pins_holds_up_no_table(floor, monkeypatch):
    dealer, release = floor.at("pit-1", "dealer"), threading.Event()
    dealer.require_sign_in()
    hashing = threading.Semaphore(0)
    monkeypatch.setattr(sign_in, "pin_matches", lambda *_: hashing.release() or release.wait(20))
    crowd = [floor.at("office", "cashier") for _ in range(2 * READERS)]
    with ThreadPoolExecutor(len(crowd)) as threads:
        waiting = [threads.submit(each.require_sign_in) for each in crowd]
        assert hashing.acquire(timeout=20)
        assert dealer.ante("T1", "ann", 5_00).status == "betting"
        assert not any(each.done() for each in waiting)
        release.set()
    assert [each.exception() for each in waiting] == [None] * len(crowd)


def test_slow_work_beyond_its_queue_is_refused_at_once():
    queue = SlowQueue("reports", at_once=1, waiting=0)
    with queue.turn(), refused("server_busy"), queue.turn():
        pass
    with queue.turn():
        pass


def test_a_crash_tells_neither_the_terminal_nor_the_log_what_it_held(floor, monkeypatch, caplog):
    headers = floor.headers("office", "manager")
    monkeypatch.setattr(Visit, "_caller", lambda *_: {}["a live seed"])
    status, answer = http(floor.url, "/api/reads/tables", {}, headers)
    assert (status, answer["error"]["code"]) == (500, "unexpected_fault")
    assert "KeyError" in caplog.text
    assert "a live seed" not in caplog.text + str(answer)
