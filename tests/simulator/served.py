"""The simulator's terminals as clients of a real server, which runs in a thread."""

from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from unittest.mock import patch

from reddog_ledger import Ledger
from reddog_ledger.catalogue import HANDLERS
from reddog_ledger.serving import Service
from reddog_ledger.values import clock
from tests.simulator.model.door import Registration, Staff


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
def through_a_server(location, house, random):
    """Gives what opens a ledger. When a restore moves the ledger, the server starts again there."""
    from tests.server.running import InAThread

    # A server starts only on a ledger that has staff, and answers only a terminal.
    with clock.pretend(house.now), Ledger.open(location, by="pit") as ledger:
        ledger.add_staff("mia", role="manager", pin="first")
        ledger.sign_in("mia", "first")
        office = Registration(ledger.add_terminal("back-office").token)
    house.staff["mia"] = Staff("manager", "first", house.tick)
    with (
        patch("reddog_ledger.values.clock._pretended", _InEveryThread()),
        # The model knows of no sign-in that expires, and of no limit for each terminal.
        patch("reddog_ledger.service.visit.LIFETIME", timedelta(days=36_500)),
        patch("reddog_ledger.service.visit.FAILURES", 1_000),
        patch("logging.Logger.warning"),
        ExitStack() as service,
        closing(InAThread()) as listener,
    ):
        served = []

        def open_served(location, is_tied):
            if served != [location]:
                service.close()
                service.enter_context(listener.serve(Service(location)))
                served[:] = [location]
            registered = random.choice([*house.terminals.values()] * is_tied or [office])
            terminal = _Served.open(listener.url, by="pit", token=registered.token)
            terminal.beside = Ledger.open(location, by="pit")
            return terminal, registered

        yield open_served


class _Served(Ledger):
    """What no server offers is done on the file, by the same person at the server's machine."""

    def sign_in(self, staff, pin):
        super().sign_in(staff, pin)
        self.beside.sign_in(staff, pin)

    def execute(self, command, **options):
        is_local = not HANDLERS[type(command)].served
        answer = (self.beside if is_local else super()).execute(command, **options)
        if command.type == "staff pin" and command.staff == self.by:
            with self._direct() as direct:
                direct.session.renew(answer.position)
        return answer

    def _direct(self):
        return self.beside._direct()

    def close(self):
        super().close()
        self.beside.close()
