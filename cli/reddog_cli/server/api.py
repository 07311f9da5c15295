"""The JSON API: a route to sign in, and one for each command and each read."""

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, State
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from reddog_cli.server.errors import answer_with, no_such_route
from reddog_ledger import LedgerError
from reddog_ledger.serving import (
    SESSION_HEADER,
    SHAPE_HEADER,
    SIGN_IN,
    Endpoint,
    Service,
    SignIn,
    Visit,
    endpoints,
    parse_body,
)
from reddog_schemas.base import Shape


class Api:
    """It stands behind `Limits`, which hands it each body whole."""

    def __init__(self, state: State) -> None:
        self._state, self._endpoints = state, {each.path: each for each in endpoints()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, endpoint = Request(scope), self._endpoints.get(scope["path"])
        if not endpoint and scope["path"] != SIGN_IN:
            response = no_such_route(request, HTTPException(404))
        elif request.method != "POST":
            response = no_such_route(request, HTTPException(405, headers={"Allow": "POST"}))
        else:
            body = (await receive())["body"]
            try:
                response = await _answer(self._state.service, endpoint, request.headers, body)
            except LedgerError as refusal:
                response = answer_with(refusal)
        await response(scope, receive, send)


async def _answer(
    service: Service, endpoint: Endpoint | None, headers: Headers, body: bytes
) -> Response:
    """No body is parsed for a stranger. The ledger blocks, so most requests get a thread."""
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    token = token.strip() if scheme.lower() == "bearer" else ""
    session = headers.get(SESSION_HEADER)
    if endpoint and endpoint.is_quick and (caller := service.caller(token, session)):
        given = parse_body(endpoint.body, body)
        if not given.approver:
            answer = await service.execute_quick(caller, given.command, given.ref)
            return _json(answer, {SHAPE_HEADER: type(answer).__name__})

    def in_a_thread() -> Response:
        visit = service.at_terminal(token, session)
        return _call(endpoint, visit, body) if endpoint else _sign_in(visit, body)

    return await run_in_threadpool(in_a_thread)


def _sign_in(visit: Visit, body: bytes) -> Response:
    given = parse_body(SignIn, body)
    return _json(visit.start_session(given.staff, given.pin, given.role))


def _call(endpoint: Endpoint, visit: Visit, body: bytes) -> Response:
    brought = visit.session
    answer, shape = endpoint.run(visit, parse_body(endpoint.body, body))
    headers = {SHAPE_HEADER: shape}
    if visit.session and visit.session != brought:
        headers[SESSION_HEADER] = visit.session
    return Response(answer, headers=headers, media_type="application/json")


def _json(answer: Shape, headers: dict[str, str] | None = None) -> Response:
    return Response(answer.model_dump_json(), headers=headers, media_type="application/json")
