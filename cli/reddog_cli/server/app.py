"""The web application. It holds no rule: each request is handed to the ledger's `Service`."""

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from reddog_cli.server import api, openapi, pages
from reddog_cli.server.errors import answer_with, no_such_route
from reddog_cli.server.limits import Limits
from reddog_ledger import LedgerError
from reddog_ledger.serving import Service


def create_app(service: Service, *, loopback_only: bool = True) -> FastAPI:
    """With `loopback_only`, a request that names any other host is refused."""
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None, redirect_slashes=False)
    app.state.service = service
    app.add_middleware(api.Api)
    app.add_middleware(Limits, loopback_only=loopback_only)
    app.add_exception_handler(LedgerError, _refused)
    app.add_exception_handler(HTTPException, no_such_route)
    app.add_route("/healthz", _health)
    app.add_route("/openapi.json", _description)
    pages.add_routes(app)
    return app


def _refused(_: Request, error: Exception) -> Response:
    assert isinstance(error, LedgerError)
    return answer_with(error)


async def _health(_: Request) -> Response:
    return Response(b'{"ok":true}', media_type="application/json")


def _description(_: Request) -> Response:
    return Response(openapi.document(), media_type="application/json")
