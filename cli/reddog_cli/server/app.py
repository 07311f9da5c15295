"""The web application. It holds no rule: each request is handed to the ledger's `Service`."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from reddog_cli.server import api, pages
from reddog_cli.server.limits import Limits, answer_with, no_such_route
from reddog_ledger import LedgerError
from reddog_ledger.serving import Service


def web_app(service: Service, *, loopback_only: bool = True) -> FastAPI:
    """With `loopback_only`, a request that names any other host is refused."""
    app = FastAPI(
        title="reddog",
        version=version("reddog-ledger"),
        description=api.ABOUT,
        openapi_url=None,
        redirect_slashes=False,
    )
    app.state.service = service
    app.add_middleware(Limits, loopback_only=loopback_only)
    app.add_exception_handler(LedgerError, _refused)
    app.add_exception_handler(HTTPException, no_such_route)
    app.add_route("/healthz", _health)
    app.add_route("/openapi.json", _description)
    api.add_routes(app)
    pages.add_routes(app)
    return app


def _refused(_: Request, error: Exception) -> Response:
    assert isinstance(error, LedgerError)
    return answer_with(error)


def _description(request: Request) -> Response:
    """The description is slow to make, so it is made on a thread, where no table waits."""
    return Response(api.description(request.app), media_type="application/json")


def _health(request: Request) -> Response:
    is_well = request.app.state.service.health.is_well()
    return JSONResponse({"ok": is_well}, 200 if is_well else 503)
