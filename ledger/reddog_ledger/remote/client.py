"""The back end of a `Ledger` that is kept by a server."""

import json
import os
import re
from collections.abc import Callable, Iterator
from datetime import MAXYEAR, MINYEAR, UTC, datetime, tzinfo
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from reddog_ledger.progress import Progress
from reddog_ledger.reads import READERS
from reddog_ledger.remote import routes
from reddog_ledger.remote.connection import QUICK, SLOW, Away, Connection, Reply
from reddog_ledger.rules.calendar import parse_zone
from reddog_ledger.rules.terminal import unknown_token
from reddog_ledger.sign_in import acting
from reddog_ledger.write import Options
from reddog_schemas.answers.errors import ErrorAnswer
from reddog_schemas.answers.receipts import HouseInfo
from reddog_schemas.answers.terminals import StaffSession
from reddog_schemas.base import Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import LedgerError, Refused, Unusable, error_in
from reddog_schemas.request import Read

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


class Client:
    """It signs in at its first call, and keeps the session that it is given in place of the PIN."""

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
        wait = SLOW if command.type in routes.SLOW_COMMANDS else QUICK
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
