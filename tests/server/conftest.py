from contextlib import ExitStack

import pytest

from reddog_ledger import Ledger
from reddog_ledger.serving import Service


class Floor:
    """The staffed ledger behind a server. `office` is tied to no table, and `pit-1` to T1."""

    def __init__(self, url, service, staffed, stack):
        self.url, self.service, self._stack = url, service, stack
        self.tokens = {
            "office": staffed.add_terminal("office").token,
            "pit-1": staffed.add_terminal("pit-1", table="T1").token,
            "pit-2": staffed.add_terminal("pit-2", table="T2").token,
            "display": staffed.add_terminal("display", table="T1", display=True).token,
        }

    def at(self, terminal, staff=None):
        token, pin = self.tokens[terminal], f"{staff}-pin"
        return self._stack.enter_context(Ledger.open(self.url, token=token, by=staff, pin=pin))

    def headers(self, terminal, staff=None):
        headers = {"Authorization": f"Bearer {self.tokens[terminal]}"}
        if staff:
            visit = self.service.at_terminal(self.tokens[terminal])
            headers["Reddog-Session"] = visit.sign_in(staff, f"{staff}-pin").session
        return headers


@pytest.fixture
def floor(staffed, location, listener):
    with ExitStack() as stack:
        service = stack.enter_context(listener.serve(Service(location)))
        yield Floor(listener.url, service, staffed, stack)
