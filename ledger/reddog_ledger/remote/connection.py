"""HTTP to one server, with the standard library. It uses no proxy and follows no redirect."""

import ssl
import time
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
        """The request must be safe to repeat."""
        deadline, was_sent, pause = _now() + PATIENCE, False, 0.0
        headers = headers | {"Content-Type": "application/json"}
        while True:
            try:
                self._connect(wait)
                was_sent = True
                self._http.request("POST", path, body, headers)
                response = self._http.getresponse()
                reply = Reply(response.status, response.headers, response.read())
                if reply.status not in _FROM_A_GATEWAY or reply.body.startswith(b'{"error":'):
                    return reply
                why = f"HTTP {reply.status}"
            except ssl.SSLCertVerificationError as error:
                self.close()
                raise _untrusted(self.name, error.verify_message) from None
            except (OSError, HTTPException) as error:
                self.close()
                why = getattr(error, "strerror", None) or type(error).__name__
            except BaseException:
                self.close()
                raise
            # The first failure may only mean that an idle connection was closed.
            if pause and _now() > deadline:
                raise Away(printable(why), was_sent)
            time.sleep(pause)
            pause = _PAUSE

    def close(self) -> None:
        self._http.close()

    def _connect(self, wait: float) -> None:
        if self._http.sock is None:
            self._http.timeout = PATIENCE
            self._http.connect()
        self._http.sock.settimeout(wait)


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
