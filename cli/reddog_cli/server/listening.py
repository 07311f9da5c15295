"""Where and how the server listens: its socket, its certificate, and its bound on connections."""

import asyncio
import gc
import socket
import ssl
import sys
from typing import Any, NamedTuple

import uvicorn
import uvloop
from anyio import to_thread
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from reddog_cli.server.limits import MOST_BYTES
from reddog_ledger import BadInput, Unusable
from reddog_ledger.display import printable
from reddog_ledger.serving import is_loopback

MOST_CONNECTIONS = 800
"""This leaves room for the ledger's own files under the usual limit of 1,024 descriptors."""
_MOST_RECEIVED = 4 * MOST_BYTES
"""With its headers. A body that is only somewhat too large is told so, by `Limits`."""
IDLE_SECONDS = 30.0
HANDSHAKE_SECONDS, GOODBYE_SECONDS, GRACE_SECONDS = 3.0, 0.5, 2
"""A restart must be over before the terminals give up, so nobody may keep a stop waiting long."""
THREADS = 200
"""A request can hold one while it waits for its turn, so this is well above a floor's tables."""


class Address(NamedTuple):
    host: str
    port: int
    cert: str | None = None
    key: str | None = None
    behind_proxy: bool = False

    @property
    def loopback_only(self) -> bool:
        return not (self.cert or self.behind_proxy)

    def check(self) -> None:
        if bool(self.cert) != bool(self.key):
            raise BadInput("bad_usage", "--cert and --key go together.", "Give both.")
        if self.loopback_only and not is_loopback(self.host):
            raise BadInput(
                "needs_certificate",
                f"On {printable(self.host)}, plain HTTP would show tokens and PINs to the network.",
                "Give --cert and --key or, if a proxy does the TLS, --behind-proxy.",
            )
        if self.cert:
            try:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(self.cert, self.key, password="")
            except OSError as error:
                why = "not a matching pair" if isinstance(error, ssl.SSLError) else error.strerror
                cause = f"The certificate and its key cannot be used ({why})."
                raise BadInput(
                    "bad_certificate", cause, "Give two PEM files, with no password."
                ) from None

    def listen(self) -> socket.socket:
        try:
            family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
            return socket.create_server((self.host, self.port), family=family, backlog=1_024)
        except (OSError, TypeError, UnicodeError) as error:
            why = str(getattr(error, "strerror", None) or "no such host").partition(" (")[0]
            cause = f"Nothing can listen on {printable(self.host)}, port {self.port} ({why})."
            raise Unusable("cannot_listen", cause, "Choose another --host or --port.") from None

    def url(self, listening: socket.socket) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.cert else 'http'}://{host}:{listening.getsockname()[1]}"


def tune_this_process() -> None:
    """For a process that does nothing but serve, once it has loaded what it needs."""
    # The writer lets go of the interpreter at each query. While a page or a report is being made,
    # it would wait the usual 5 ms each time to get it back.
    sys.setswitchinterval(0.001)
    # A full collection holds up every table while it walks all that has been loaded.
    gc.freeze()


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI, address: Address) -> None:
        config = uvicorn.Config(
            app,
            http=_Bounded,
            ws="none",
            lifespan="off",
            ssl_certfile=address.cert,
            ssl_keyfile=address.key,
            proxy_headers=address.behind_proxy,
            timeout_keep_alive=int(IDLE_SECONDS),
            timeout_graceful_shutdown=GRACE_SECONDS,
            server_header=False,
            # A display's path is its token, so no request is logged.
            access_log=False,
            log_config=None,
            log_level="error",
        )
        super().__init__(config)
        self._app = app

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        uvloop.run(self.serve(sockets), loop_factory=_Loop)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        to_thread.current_default_thread_limiter().total_tokens = THREADS
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # The pages that wait for the log would otherwise hold the server open.
        await to_thread.run_sync(self._app.state.service.watch.close)
        await super().shutdown(sockets)


class _Loop(uvloop.Loop):
    """uvicorn passes on no limits for TLS, and the loop's own are 60 and 30 seconds."""

    async def create_server(self, *arguments: Any, **options: Any) -> Any:
        if options.get("ssl"):
            options["ssl_handshake_timeout"] = HANDSHAKE_SECONDS
            options["ssl_shutdown_timeout"] = GOODBYE_SECONDS
        return await super().create_server(*arguments, **options)


class _Bounded(HttpToolsProtocol):
    """uvicorn alone keeps any number of connections, however slow or long their headers are."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._received = 0
        """The bytes of the request that is arriving."""
        self._patience: asyncio.TimerHandle = self.loop.call_later(
            IDLE_SECONDS, self._look, (None, 0)
        )
        if len(self.connections) > MOST_CONNECTIONS:
            transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._patience.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)
        if self._received > _MOST_RECEIVED:
            self.transport.abort()

    def on_message_complete(self) -> None:
        self._received = 0
        super().on_message_complete()

    def _look(self, before: tuple[object, int]) -> None:
        """Hang up on a client that has neither sent a request nor read an answer since `before`."""
        now = self.cycle, self.transport.get_write_buffer_size()
        is_our_turn = self.cycle and not (self.cycle.response_complete or self.flow.write_paused)
        if now == before and not is_our_turn:
            self.transport.abort()
        else:
            self._patience = self.loop.call_later(IDLE_SECONDS, self._look, now)
