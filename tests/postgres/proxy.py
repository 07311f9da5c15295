"""Stands between reddog and the tests' server, and cuts the line at a commit when told to."""

import select
import socket
import threading
from contextlib import suppress

COMMIT = b"COMMIT\0"


class Proxy:
    def __init__(self, server):
        self._listener, self._port = socket.create_server(("127.0.0.1", 0)), server.port
        self.url = server.url("reddog", "owner", port=self._listener.getsockname()[1])
        self.url += "?sslmode=disable"
        self.cuts = 0
        self._plan = None

    def cut_at_commit(self, *, delivered, then=lambda: None):
        """Lose the next COMMIT or, if it is `delivered`, its answer. `then` runs before the
        client can notice."""
        self._plan = delivered, then

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        with suppress(OSError), self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=(client,), daemon=True).start()

    def _relay(self, client):
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as far:
            for end in (client, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                [source, *_], _, _ = select.select([client, far], [], [])
                if not (data := source.recv(1 << 16)):
                    return
                if source is client and self._plan and data.endswith(COMMIT):
                    self._cut(far, data)
                    return
                (far if source is client else client).sendall(data)

    def _cut(self, far, commit):
        (delivered, then), self._plan = self._plan, None
        if delivered:
            far.sendall(commit)
            far.recv(1 << 16)
        self.cuts += 1
        then()
