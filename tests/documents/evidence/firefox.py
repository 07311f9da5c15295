"""Debian's Firefox, driven over its Marionette protocol, which Playwright cannot do."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("WebDriver:NewSession", timeouts={"script": 120_000})

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **fields):
        message = json.dumps([0, 1, command, fields]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result

    def goto(self, url):
        self.send("WebDriver:Navigate", url=url)

    def evaluate(self, function, argument=None):
        """As Playwright's method does, it calls a function in the page and awaits its result."""
        script = f"return ({function})(arguments[0])"
        return self.send("WebDriver:ExecuteScript", script=script, args=[argument])["value"]


@contextmanager
def firefox(program, profile):
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    port = profile / "MarionetteActivePort"
    line = [program, "--headless", "--marionette", "--offline", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(line, **quiet) as process:
        try:
            give_up = time.monotonic() + 120
            while not (port.exists() and port.read_text()):
                assert process.poll() is None, "Firefox ended."
                assert time.monotonic() < give_up, "Firefox did not start."
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 180) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()
