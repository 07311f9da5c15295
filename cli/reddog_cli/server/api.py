"""The JSON API: a route to sign in, and one for each command and each read."""

import json
from collections.abc import Callable, Coroutine
from types import NoneType
from typing import Annotated, Any, TypeVar

from fastapi import Body, FastAPI, Request, Response, Security
from fastapi.routing import APIRoute
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer
from pydantic import PlainValidator, ValidationError, create_model
from starlette.concurrency import run_in_threadpool

from reddog_ledger import Approver, Ledger
from reddog_ledger.catalogue import HANDLERS, READERS
from reddog_ledger.serving import DISPLAY, Visit, routes
from reddog_schemas.answers.errors import ErrorAnswer
from reddog_schemas.answers.receipts import PlayerReceipt, Receipt, TableReceipt
from reddog_schemas.answers.terminals import StaffSession
from reddog_schemas.base import Shape
from reddog_schemas.commands import Command
from reddog_schemas.request import Read, not_understood, type_of

S = TypeVar("S", bound=Shape)

ABOUT = (
    "Amounts are integers of cents. Every command takes a ref: sent again with the same ref, it"
    " writes nothing and gives its first answer."
)
_TOKEN = HTTPBearer(scheme_name="terminal", auto_error=False)
_SESSION = APIKeyHeader(name=routes.SESSION_HEADER, scheme_name="staff", auto_error=False)
_REFUSAL: dict[int | str, dict[str, Any]] = {
    "default": {"model": ErrorAnswer, "description": "A refusal."}
}


def add_routes(app: FastAPI) -> None:
    _add(app, routes.SIGN_IN, routes.SignIn, StaffSession, routes.SignIn.__doc__, _sign_in)
    _add(app, routes.SIGN_OUT, routes.SignOut, None, routes.SignOut.__doc__, _sign_out)
    for handler in HANDLERS.values():
        if handler.served:
            _add_command(app, handler.shape)
    for reader in READERS.values():
        shape, roles = reader.shape, ", ".join(role for role in reader.roles if role != DISPLAY)
        about = f"{shape.__doc__}\n\nFor: {roles}."
        _add(app, routes.read_path(type_of(shape)), shape, shape.answer, about, _read)


def description(app: FastAPI) -> str:
    """/openapi.json: FastAPI's own, with what it cannot be told."""
    described = app.openapi()
    for path, item in described["paths"].items():
        # FastAPI lists the schemes apart, which says that either will do.
        needed = [_TOKEN] if path == routes.SIGN_IN else [_TOKEN, _SESSION]
        item["post"]["security"] = [{each.scheme_name: [] for each in needed}]
        item["post"]["requestBody"]["required"] = True
    # The format `time` demands an offset, and the hour at which a gaming day starts has none.
    return json.dumps(described).replace('"format": "time"', '"format": "time-local"')


class _Route(APIRoute):
    """FastAPI would parse a body before its sender is known, and repeat it if it is not JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def unparsed(request: Request) -> Response:
            return await handle(_Unparsed(request.scope, request.receive))

        return unparsed


class _Unparsed(Request):
    async def json(self) -> None:
        return None


def _add_command(app: FastAPI, shape: type[Command[Any]]) -> None:
    body = create_model(f"{shape.__name__}Request", __base__=routes.Envelope, command=shape)
    # A reversal, for one, is answered as fully as its entry was.
    answer = Receipt | PlayerReceipt | TableReceipt if shape.answer is Receipt else shape.answer
    _add(app, routes.command_path(type_of(shape)), body, answer, shape.__doc__, _run)


def _add(
    app: FastAPI,
    path: str,
    shape: type[S],
    answer: object,
    about: str | None,
    handle: Callable[[Visit, S], Response],
) -> None:
    def respond(token: str, session: str | None, body: bytes) -> Response:
        visit = app.state.service.at_terminal(token, session)
        try:
            # FastAPI would validate Python's values, where a strict shape takes no text for a date.
            given = shape.model_validate_json(body or b"{}")
        except ValidationError as error:
            raise not_understood(error) from None
        return handle(visit, given)

    async def route(
        request: Request,
        token: Annotated[HTTPAuthorizationCredentials | None, Security(_TOKEN)],
        session: Annotated[str | None, Security(_SESSION)],
        _: Annotated[object, PlainValidator(bool, json_schema_input_type=shape), Body()] = None,
    ) -> Response:
        """The last parameter only describes the body, which `respond` reads."""
        presented = token.credentials.strip() if token else ""
        return await run_in_threadpool(respond, presented, session, await request.body())

    app.router.add_api_route(
        path,
        route,
        methods=["POST"],
        operation_id=path.removeprefix("/api/").replace("/", "-"),
        summary=path.rpartition("/")[2],
        description=about,
        response_model=answer or NoneType,
        responses=_REFUSAL,
        route_class_override=_Route,
    )


def _sign_in(visit: Visit, given: routes.SignIn) -> Response:
    return _json(visit.sign_in(given.staff, given.pin, given.role).model_dump_json())


def _sign_out(visit: Visit, _: routes.SignOut) -> Response:
    visit.sign_out()
    return _json("null")


def _run(visit: Visit, given: Any) -> Response:
    brought = visit.session
    approver = given.approver and Approver(given.approver.id, given.approver.pin)
    answer = Ledger(visit).execute(
        given.command, approver=approver, ref=given.ref, accept=given.accept
    )
    response = _json(answer.model_dump_json())
    response.headers[routes.SHAPE_HEADER] = type(answer).__name__
    if visit.session and visit.session != brought:
        response.headers[routes.SESSION_HEADER] = visit.session
    return response


def _read(visit: Visit, read: Read[Any]) -> Response:
    return _json(routes.answer_adapter(type(read)).dump_json(Ledger(visit).read(read)))


def _json(body: str | bytes) -> Response:
    return Response(body, media_type="application/json")
