"""The JSON API: a route to sign in, and one for each command and each read."""

from collections.abc import Awaitable, Callable
from functools import partial

from fastapi import FastAPI, Request, Response
from starlette.concurrency import run_in_threadpool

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


def add_routes(app: FastAPI) -> None:
    app.add_route(SIGN_IN, _at_a_terminal(_sign_in), ["POST"])
    for endpoint in endpoints():
        app.add_route(endpoint.path, _at_a_terminal(partial(_call, endpoint)), ["POST"])


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def _at_a_terminal(
    handle: Callable[[Visit, bytes], Response],
) -> Callable[[Request], Awaitable[Response]]:
    """The token is checked before the body is parsed. The ledger blocks, so it gets a thread."""

    def answer(request: Request, body: bytes) -> Response:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        session = request.headers.get(SESSION_HEADER)
        return handle(service_of(request).at_terminal(token, session), body)

    async def route(request: Request) -> Response:
        return await run_in_threadpool(answer, request, await request.body())

    return route


def _sign_in(visit: Visit, body: bytes) -> Response:
    given = parse_body(SignIn, body)
    session = visit.start_session(given.staff, given.pin, given.role)
    return Response(session.model_dump_json(), media_type="application/json")


def _call(endpoint: Endpoint, visit: Visit, body: bytes) -> Response:
    brought = visit.session
    answer, shape = endpoint.run(visit, parse_body(endpoint.body, body))
    headers = {SHAPE_HEADER: shape}
    if visit.session and visit.session != brought:
        headers[SESSION_HEADER] = visit.session
    return Response(answer, headers=headers, media_type="application/json")
