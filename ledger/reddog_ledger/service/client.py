"""A terminal's side of the server. It uses no proxy and follows no redirect."""

import json
import os
import re
import select
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import MAXYEAR, MINYEAR, UTC, datetime, tzinfo
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPSConnection
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import urlsplit

from pydantic import ValidationError

from reddog_ledger.service import routes
from reddog_ledger.service.reads import READERS
from reddog_ledger.service.write import Options
from reddog_ledger.store.keys import acting
from reddog_ledger.subjects.catalogue import HANDLERS
from reddog_ledger.subjects.staff import unknown_token
from reddog_ledger.values import clock
from reddog_ledger.values.calendar import parse_zone
from reddog_ledger.values.progress import Progress
from reddog_ledger.values.text import is_loopback
from reddog_schemas.answers.errors import ErrorAnswer
from reddog_schemas.answers.receipts import HouseInfo
from reddog_schemas.answers.terminals import StaffSession
from reddog_schemas.base import Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import BadInput, LedgerError, Refused, Unusable, error_in
from reddog_schemas.request import Read
from reddog_schemas.text import printable

T = TypeVar("T")
_BEFORE_ANY_WRITE = (
    "ledger_busy",
    "server_busy",
    "dealing_key_lost",
    "signing_key_lost",
    "bad_key_file",
)
"""After any other fault of the server's, the command may have been written."""
_NOTHING_WRITTEN = "Nothing was written."
_A_TIME = re.compile(rb"T\d\d:\d\d")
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


class Client:
    """A client signs in at its first call, and then holds a token in place of the PIN."""

    def __init__(self, url: str, token: str | None, by: str | None, pin: str | None) -> None:
        self._connection = Connection(url)
        self._token = (token or os.environ.get("REDDOG_TOKEN", "")).strip()
        self._by, self._named, self._untried_pin = acting(by), bool(by), pin
        self._signed_in: str | None = None
        self._zone: tzinfo = UTC

    @property
    def by(self) -> str:
        return self._by

    def sign_in(self, staff: str, pin: str | None, role: str | None) -> None:
        reply = self._post(routes.SIGN_IN, {"staff": staff, "pin": pin, "role": role}, QUICK)
        signed_in = self._decoded(StaffSession.model_validate_json, reply)
        self._by, self._named, self._signed_in = signed_in.staff, True, signed_in.session
        self._untried_pin, self._zone = None, parse_zone(signed_in.timezone)

    def close(self) -> None:
        if self._signed_in:
            self._connection.say_goodbye(routes.SIGN_OUT, self._headers())
            self._signed_in = None
        self._connection.close()

    def read(self, read: Read[Any], progress: Progress) -> Any:
        self._sign_in_as_opened()
        wait = SLOW if READERS[type(read)].slow else QUICK
        reply = self._post(routes.read_path(read.type), read.model_dump(mode="json"), wait)
        answer = self._decoded(routes.answer_adapter(type(read)).validate_json, reply)
        if isinstance(answer, HouseInfo):
            return answer.model_copy(update={"ledger": self._connection.name})
        return answer

    def run(self, command: AnyCommand, options: Options) -> Shape:
        approver, ref, accept, _ = routes.served(command, options)
        self._sign_in_as_opened()
        body = {
            "command": command.model_dump(mode="json"),
            "ref": ref,
            "approver": approver and {"id": approver.id, "pin": approver.pin},
            "accept": accept,
        }
        wait = SLOW if HANDLERS[type(command)].slow else QUICK
        reply = self._post(routes.command_path(command.type), body, wait, ref)
        self._signed_in = reply.headers.get(routes.SESSION_HEADER, self._signed_in)
        named = reply.headers.get(routes.SHAPE_HEADER)
        shape = next((s for s in _kinds_of(command.answer) if s.__name__ == named), command.answer)
        try:
            return self._decoded(shape.model_validate_json, reply)
        except Unusable as not_ours:
            raise _in_doubt(not_ours, str(ref)) from None

    def _sign_in_as_opened(self) -> None:
        if self._named and self._signed_in is None:
            try:
                self.sign_in(self._by, self._untried_pin, None)
            except Refused as refusal:
                # A wrong PIN is tried once, so that it counts once.
                if refusal.code == "wrong_pin":
                    self._untried_pin = None
                raise

    def _post(self, path: str, body: object, wait: float, ref: str | None = None) -> Reply:
        try:
            reply = self._connection.post(path, json.dumps(body).encode(), self._headers(), wait)
        except Away as away:
            cause = f"The server at {self._connection.name} does not answer ({away.why})."
            error: LedgerError = Unusable(
                "server_away", cause, _NOTHING_WRITTEN + " Try again when it is back."
            )
            raise _in_doubt(error, ref) if ref and away.was_sent else error from None
        if reply.status == 200:
            return reply
        try:
            error = error_in(self._decoded(ErrorAnswer.model_validate_json, reply))
        except Unusable as not_ours:
            error = not_ours
        is_a_fault = isinstance(error, Unusable) and error.code not in _BEFORE_ANY_WRITE
        raise _in_doubt(error, ref) if ref and (reply.was_sent_before or is_a_fault) else error

    def _headers(self) -> dict[str, str]:
        if not re.fullmatch("[!-~]{1,200}", self._token):
            raise unknown_token()
        session = {routes.SESSION_HEADER: self._signed_in} if self._signed_in else {}
        return {"Authorization": f"Bearer {self._token}"} | session

    def _decoded(self, validate: Callable[..., T], reply: Reply) -> T:
        try:
            # A later version of the server may add fields.
            answer = validate(reply.body, extra="ignore")
        except ValidationError:
            cause = f"{self._connection.name} did not answer as reddog does (HTTP {reply.status})."
            hint = "Check the address, and that both ends run the same version."
            raise Unusable("not_a_server", cause, hint) from None
        return cast(T, _in_zone(answer, self._zone)) if _A_TIME.search(reply.body) else answer


def _in_doubt(error: LedgerError, ref: str) -> Unusable:
    """Once a command may have arrived, any failure says so, and gives its ref."""
    cause = error.cause.replace(_NOTHING_WRITTEN, "").strip()
    hint = f"It may have been written. Repeat it with --ref {ref}, and it posts once."
    return Unusable(error.code, cause, hint, error.details, figures={"ref": ref})


def _kinds_of(shape: type[Shape]) -> Iterator[type[Shape]]:
    yield shape
    for fuller in shape.__subclasses__():
        yield from _kinds_of(fuller)


def _in_zone(answer: Any, zone: tzinfo) -> Any:
    """Give each local time its zone again, so that it is shown with the zone's name."""
    if isinstance(answer, datetime):
        local = answer.astimezone(zone) if MINYEAR < answer.year < MAXYEAR else answer
        return local if local.utcoffset() == answer.utcoffset() else answer
    if isinstance(answer, tuple):
        return tuple(_in_zone(each, zone) for each in answer)
    if isinstance(answer, Shape):
        deeper = ((name, v) for name, v in answer if isinstance(v, datetime | tuple | Shape))
        return answer.model_copy(update={name: _in_zone(v, zone) for name, v in deeper})
    return answer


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
        deadline, was_sent = clock.monotonic() + PATIENCE, False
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
            if clock.monotonic() > deadline or (was_sent and wait == SLOW):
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
