"""HTTP to witnesses, bounded in time and in size. No redirect is followed, and no proxy is used."""

import socket
import ssl
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from threading import Thread
from typing import NamedTuple
from urllib.parse import urlsplit

from reddog_ledger.hosts import is_loopback

PATIENCE = 5.0
"""Seconds for a whole exchange, from looking up the name to the last byte."""
MOST_BYTES = 65_536


class Reply(NamedTuple):
    status: int
    body: bytes


class NoReply(NamedTuple):
    why: str


def add_checkpoint(bodies: Mapping[str, str]) -> dict[str, Reply | NoReply]:
    """Post each body to the witness at its address, all at once."""
    exchanges = {url: _Exchange(url, body) for url, body in bodies.items()}
    deadline = _now() + PATIENCE
    for exchange in exchanges.values():
        exchange.start()
    return {url: exchange.outcome(deadline) for url, exchange in exchanges.items()}


class _Exchange(Thread):
    """One post, in a thread, as a socket's timeout bounds neither a look-up nor a slow reply."""

    def __init__(self, url: str, body: str) -> None:
        super().__init__(daemon=True)
        self._url, self._body = urlsplit(url), body.encode()
        self._socket: socket.socket | None = None
        self._outcome: Reply | NoReply = _too_slow()
        self._given_up = False

    def outcome(self, deadline: float) -> Reply | NoReply:
        self.join(max(deadline - _now(), 0))
        outcome, self._given_up = self._outcome, True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
        return outcome

    def run(self) -> None:
        try:
            with closing(self._connection()) as connection:
                connection.connect()
                self._socket = connection.sock
                if not self._given_up:
                    self._outcome = self._post(connection)
        except TimeoutError:
            self._outcome = _too_slow()
        except ssl.SSLCertVerificationError as error:
            why = error.verify_message.rstrip(".")
            self._outcome = NoReply(f"Its certificate is not trusted ({why}).")
        except ssl.SSLError:
            self._outcome = NoReply("No secure connection could be made with it.")
        except OSError as error:
            self._outcome = NoReply(f"It cannot be reached ({error.strerror or 'it hung up'}).")
        except (HTTPException, ValueError):
            self._outcome = NoReply("Its answer is not HTTP.")

    def _connection(self) -> HTTPConnection:
        host, port = self._url.hostname or "", self._url.port
        if self._url.scheme == "http" and is_loopback(host):
            return HTTPConnection(host, port or 80, timeout=PATIENCE)
        trust = ssl.create_default_context()
        return HTTPSConnection(host, port or 443, timeout=PATIENCE, context=trust)

    def _post(self, connection: HTTPConnection) -> Reply | NoReply:
        headers = {"Content-Type": "text/plain; charset=utf-8", "User-Agent": "reddog"}
        connection.request("POST", f"{self._url.path}/add-checkpoint", self._body, headers)
        with connection.getresponse() as response:
            body = response.read(MOST_BYTES + 1)
        if len(body) > MOST_BYTES:
            return NoReply(f"Its answer is over {MOST_BYTES:,} bytes.")
        return Reply(response.status, body)


def _too_slow() -> NoReply:
    return NoReply(f"It gave no answer within {PATIENCE:g} seconds.")


def _now() -> float:
    return time.clock_gettime(time.CLOCK_MONOTONIC)
