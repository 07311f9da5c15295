"""The web application. It holds no rule: each request is handed to the ledger's `Service`."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from reddog_cli.server import api, pages
from reddog_cli.server.errors import answer_with, no_such_route
from reddog_cli.server.limits import Limits
from reddog_ledger import BadInput, LedgerError
from reddog_ledger.serving import Service


def web_app(service: Service, *, loopback_only: bool = True) -> FastAPI:
    """With `loopback_only`, a request that names any other host is refused."""
    app = FastAPI(
        title="reddog",
        version=version("reddog-ledger"),
        description=api.ABOUT,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.service = service
    app.add_middleware(Limits, loopback_only=loopback_only)
    app.add_exception_handler(LedgerError, _refused)
    app.add_exception_handler(RequestValidationError, _not_json)
    app.add_exception_handler(HTTPException, no_such_route)
    app.add_route("/healthz", _health)
    api.add_routes(app)
    pages.add_routes(app)
    return app


def _refused(_: Request, error: Exception) -> Response:
    assert isinstance(error, LedgerError)
    return answer_with(error)


def _not_json(*_: object) -> Response:
    """FastAPI's own answer would repeat the body, which may hold a PIN."""
    return answer_with(BadInput("bad_request", "The request is not JSON.", "Check what was given."))


async def _health(_: Request) -> Response:
    return Response(b'{"ok":true}', media_type="application/json")
