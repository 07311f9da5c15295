"""The simulator's terminals as clients of a real server, which runs in a thread."""

from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from unittest.mock import patch

from reddog_ledger import Ledger


class _InEveryThread:
    """Stands for the variable that holds the pretended time, so that the server goes by it too."""

    now = None

    def get(self):
        return self.now

    def set(self, now):
        before, self.now = self.now, now
        return before

    reset = set


@contextmanager
def through_a_server():
    """Gives what opens a ledger. When a restore moves the ledger, the server starts again there."""
    from tests.server.engine import Served, WithoutStaff
    from tests.server.running import InAThread

    with (
        patch("reddog_ledger.clock._pretended", _InEveryThread()),
        # The model knows of no session that ends, and of no limit for each terminal.
        patch("reddog_ledger.serving.sessions.LIFETIME", timedelta(days=36_500)),
        patch("reddog_ledger.serving.sessions.FAILURES", 1_000),
        patch("logging.Logger.warning"),
        ExitStack() as service,
        closing(InAThread()) as listener,
    ):
        served = []

        def open_served(location, by):
            if served != [location]:
                service.close()
                service.enter_context(listener.serve(WithoutStaff(location)))
                served[:] = [location]
            return Served(listener.url, Ledger.open(location, by=by), by, None)

        yield open_served
