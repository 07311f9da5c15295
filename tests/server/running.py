"""A server on a free port of this machine, in a thread or in a process of its own."""

import json
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from reddog_cli.server.app import web_app
from reddog_cli.server.listening import Address, Server

_WITH_QUICK_PINS = (
    *(sys.executable, "-c"),
    "from reddog_ledger.service import sign_in; sign_in._COST = 2;"
    "from reddog_cli.main import main; main()",
)


class InAThread:
    """One listener for many tests, each of which gives it a `Service` of its own."""

    def __init__(self, address=None, service=None):
        address = address or Address("127.0.0.1", 0)
        self.app = web_app(service, loopback_only=address.loopback_only)
        self._server, listening = Server(self.app, address), address.listen()
        self.url = address.url(listening)
        self._thread = threading.Thread(target=self._server.run, args=([listening],), daemon=True)
        self._thread.start()

    def serve(self, service):
        self.app.state.service = service
        return service

    def close(self, within=20):
        """Gives whether it stopped in time."""
        self._server.should_exit = True
        self._thread.join(within)
        return not self._thread.is_alive()


@contextmanager
def in_a_process(*arguments):
    """Gives the process, with the address that it printed as `url`."""
    command = [*_WITH_QUICK_PINS, "serve", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            first = process.stdout.readline()
            assert first.startswith("Serving at "), process.stderr.read()
            process.url = first.split()[2].rstrip(".")
            yield process
        finally:
            process.kill()


def http(url, path, body=None, headers=None, method=None):
    """The status, and the answer as JSON."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body)
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=20)) as connection:
        connection.request(method or ("GET" if body is None else "POST"), path, data, headers or {})
        response = connection.getresponse()
        return response.status, json.loads(response.read())
