"""What stands before every route: a bound on the request, safe headers, and no traceback."""

import asyncio
import logging
from functools import lru_cache
from traceback import walk_tb
from urllib.parse import urlsplit

from fastapi import Request, Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reddog_ledger import BadInput, LedgerError, Unusable
from reddog_ledger.serving import is_loopback

_OF_KIND = {BadInput.exit_status: 400, Unusable.exit_status: 503}
_OF_CODE = {
    **dict.fromkeys(["bad_token", "staff_required", "pin_required"], 401),
    **dict.fromkeys(["wrong_pin", "not_permitted", "wrong_terminal", "staff_disabled"], 403),
    "request_too_large": 413,
    "too_many_tries": 429,
    "unexpected_fault": 500,
}
MOST_BYTES = 256 << 10
BODY_SECONDS = 10.0
_UNLESS_A_ROUTE_SETS_THEM = {
    b"cache-control": b"no-store",
    b"content-security-policy": b"default-src 'none'; frame-ancestors 'none'",
    b"referrer-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
}


def status_of(error: LedgerError) -> int:
    return _OF_CODE.get(error.code) or _OF_KIND.get(error.exit_status, 409)


def answer_with(error: LedgerError, status: int | None = None) -> Response:
    status = status or status_of(error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(error.report().model_dump_json(), status, headers, "application/json")


def no_such_route(_: Request, error: Exception) -> Response:
    hint = "Check that both ends run the same version. /openapi.json lists the routes."
    refusal = BadInput("bad_request", "The server has no such route.", hint)
    response = answer_with(refusal, getattr(error, "status_code", 404))
    response.headers.update(getattr(error, "headers", None) or {})
    return response


class Limits:
    def __init__(self, app: ASGIApp, *, loopback_only: bool) -> None:
        self._app, self._loopback_only = app, loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        begun, unread = False, list[Message]()

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def with_headers(message: Message) -> None:
            nonlocal begun
            if message["type"] == "http.response.start":
                begun, own = True, dict(message["headers"])
                safe = [each for each in _UNLESS_A_ROUTE_SETS_THEM.items() if each[0] not in own]
                message["headers"] = message["headers"] + safe
            await send(message)

        try:
            self._check_host(Headers(scope=scope))
            unread.append({"type": "http.request", "body": await _whole_body(receive)})
            await self._app(scope, replay, with_headers)
        except Exception as error:
            refusal = error if isinstance(error, LedgerError) else _unexpected(error)
            if not begun:
                response = answer_with(refusal)
                response.headers["Connection"] = "close"
                await response(scope, receive, with_headers)
        return None

    def _check_host(self, headers: Headers) -> None:
        """Another site can point its own name at 127.0.0.1, and so reach us through a browser."""
        if self._loopback_only and not _names_loopback(headers.get("Host", "")):
            cause = "This server answers only to localhost."
            raise BadInput("bad_request", cause, "Behind a proxy, start it with --behind-proxy.")


@lru_cache(maxsize=16)
def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


async def _whole_body(receive: Receive) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while (part := await receive())["type"] == "http.request":
                body += part.get("body", b"")
                if len(body) > MOST_BYTES:
                    cause = f"A request may hold at most {MOST_BYTES >> 10} KB."
                    raise BadInput("request_too_large", cause, "Send less at once.")
                if not part.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        pass
    raise BadInput("bad_request", "The request did not arrive whole.", "Send it again.")


def _unexpected(error: Exception) -> Unusable:
    """Only the exception's place is logged, because its text could hold a seed or a PIN."""
    places = [(f.f_globals.get("__name__", ""), line) for f, line in walk_tb(error.__traceback__)]
    module, line = [place for place in places if place[0].startswith("reddog")][-1]
    log = logging.getLogger("reddog.server")
    log.error("A request stopped at %s, %s:%s.", type(error).__name__, module, line)
    hint = "Run an audit on the server's machine. If it finds nothing, please report this."
    return Unusable("unexpected_fault", "The server stopped at something unexpected.", hint)
