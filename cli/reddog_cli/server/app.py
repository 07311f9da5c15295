"""The web application. It holds no rule: each request is handed to the ledger's `Service`."""

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from reddog_cli.server import openapi, pages
from reddog_cli.server.api import Api
from reddog_cli.server.errors import answer_with, no_such_route
from reddog_cli.server.limits import Limits
from reddog_ledger import LedgerError
from reddog_ledger.serving import Service


class App:
    """With `loopback_only`, a request that names any other host is refused."""

    def __init__(self, service: Service, *, loopback_only: bool = True) -> None:
        site = FastAPI(docs_url=None, redoc_url=None, openapi_url=None, redirect_slashes=False)
        site.state.service = service
        site.add_middleware(Limits, loopback_only=loopback_only)
        site.add_exception_handler(LedgerError, _refused)
        site.add_exception_handler(HTTPException, no_such_route)
        site.add_route("/healthz", _health)
        site.add_route("/openapi.json", _description)
        pages.add_routes(site)
        self.state, self._site = site.state, site
        self._api = Limits(Api(site.state), loopback_only=loopback_only)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The API needs none of the framework's layers, and a floor's rate would pay for them."""
        await (self._api if scope["path"].startswith("/api/") else self._site)(scope, receive, send)


def _refused(_: Request, error: Exception) -> Response:
    assert isinstance(error, LedgerError)
    return answer_with(error)


async def _health(_: Request) -> Response:
    return Response(b'{"ok":true}', media_type="application/json")


def _description(_: Request) -> Response:
    return Response(openapi.document(), media_type="application/json")
