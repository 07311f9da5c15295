"""HTTP to one server, with the standard library. It uses no proxy and follows no redirect."""

import select
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPSConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from reddog_ledger.hosts import is_loopback
from reddog_schemas.errors import BadInput, Unusable
from reddog_schemas.text import printable

PATIENCE = 5.0
"""Seconds for which a request is sent again while the server is away."""
QUICK, SLOW = 30.0, 3_600.0
"""Seconds to wait for an answer: to most requests, and to an audit or a report."""
_PAUSE = 0.2
_FROM_A_GATEWAY = (502, 503, 504)


class Reply(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes
    was_sent_before: bool
    """Whether an earlier try may have arrived too."""


class Away(Exception):
    """No answer came. The request may have been carried out if it `was_sent`."""

    def __init__(self, why: str, was_sent: bool) -> None:
        self.why, self.was_sent = why, was_sent


class Connection:
    def __init__(self, url: str) -> None:
        scheme, host, port = _parsed(url)
        self.name = f"{scheme}://{urlsplit(url).netloc}"
        self._http = (
            HTTPSConnection(host, port, context=ssl.create_default_context())
            if scheme == "https"
            else HTTPConnection(host, port)
        )

    def post(self, path: str, body: bytes, headers: dict[str, str], wait: float) -> Reply:
        """A quick request is sent again while the server is away, so it must be safe to repeat.

        A slow one is not, once it may have arrived, since the server may still be working on it.
        """
        deadline, was_sent = _now() + PATIENCE, False
        while True:
            try:
                self._connect(wait)
                was_sent_before, was_sent = was_sent, True
                reply = Reply(*self._exchange(path, body, headers), was_sent_before)
                if reply.status not in _FROM_A_GATEWAY or reply.body.startswith(b'{"error":'):
                    return reply
                why = f"HTTP {reply.status}"
            except ssl.SSLCertVerificationError as error:
                if not was_sent:
                    raise _untrusted(self.name, error.verify_message) from None
                why = error.verify_message
            except (OSError, HTTPException) as error:
                why = getattr(error, "strerror", None) or type(error).__name__
            if _now() > deadline or (was_sent and wait == SLOW):
                raise Away(printable(why), was_sent)
            time.sleep(_PAUSE)

    def say_goodbye(self, path: str, headers: dict[str, str]) -> None:
        """One short try, as nothing depends on it."""
        with suppress(OSError, HTTPException):
            self._connect(_PAUSE * 5, _PAUSE * 5)
            self._exchange(path, b"{}", headers)

    def close(self) -> None:
        self._http.close()

    def _connect(self, wait: float, to_connect: float = PATIENCE) -> None:
        # An idle connection that can be read has been closed. Finding that out by sending on it
        # would leave the request's fate in doubt.
        if self._http.sock and _is_readable(self._http.sock):
            self.close()
        if self._http.sock is None:
            self._http.timeout = to_connect
            with self._closed_on_failure():
                self._http.connect()
        self._http.sock.settimeout(wait)

    def _exchange(
        self, path: str, body: bytes, headers: dict[str, str]
    ) -> tuple[int, HTTPMessage, bytes]:
        with self._closed_on_failure():
            self._http.request("POST", path, body, headers | {"Content-Type": "application/json"})
            response = self._http.getresponse()
            return response.status, response.headers, response.read()

    @contextmanager
    def _closed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise


def _is_readable(connection: socket.socket) -> bool:
    waiting = select.poll()
    waiting.register(connection, select.POLLIN)
    return bool(waiting.poll(0))


def _parsed(url: str) -> tuple[str, str, int]:
    """What was typed is never repeated, as it may hold a token."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
        host.encode("idna")
        extras = "@" in parts.netloc or parts.path.strip("/") or parts.query or parts.fragment
        is_plain = host.isprintable() and " " not in host and bool(host) and not extras
    except ValueError:
        is_plain = False
    if not is_plain:
        hint = "Write it like https://HOST:8421, and put the token in REDDOG_TOKEN."
        raise BadInput("bad_location", "That is not a server's address.", hint)
    if parts.scheme == "http" and not is_loopback(host):
        cause = "Plain HTTP would show the token and the PINs to the network."
        raise BadInput("bad_location", cause, "Use https://, or a server on this machine.")
    return parts.scheme, host, port


def _untrusted(name: str, why: str) -> Unusable:
    cause = f"The certificate of {name} is not trusted ({why.rstrip('.')}). Nothing was sent."
    hint = "If the house made its own, set SSL_CERT_FILE to a copy of it."
    return Unusable("bad_certificate", cause, hint)


def _now() -> float:
    return time.clock_gettime(time.CLOCK_MONOTONIC)
