"""The third engine: every `Ledger.open` of the test's file goes through a real server, over HTTP.

Most behaviour tests have no staff and count the log's records, so this server starts without staff
and needs no terminal's record. What it refuses to a role is tested beside this file.
"""

import os
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from reddog_ledger import Ledger, Refused
from reddog_ledger.remote.client import RemoteLedger
from reddog_ledger.remote.routes import READS, SERVER_ONLY, SERVER_ONLY_COMMANDS
from reddog_ledger.rules.terminal import BROWSER, Terminal
from reddog_ledger.serving import Service, sessions
from reddog_schemas.text import id_key


class WithoutStaff(Service):
    def _check_controls(self, books):
        pass

    def _terminal_in(self, books, hashed, *, display):
        return Terminal(BROWSER, hashed, table=None, display=False, added=0)


class Served(RemoteLedger):
    """What a server does not offer is done on the file, as someone at its machine would do it."""

    def __init__(self, url, beside, by, pin):
        super().__init__(url, "any", by, pin)
        self.beside = beside
        for name in SERVER_ONLY:
            setattr(self, name, getattr(beside, name))

    def sign_in(self, staff, pin=None, *, role=None):
        super().sign_in(staff, pin, role=role)
        self.beside.sign_in(staff, pin)

    def execute(self, command, **options):
        is_local = getattr(command, "type", None) in SERVER_ONLY_COMMANDS
        answer = (self.beside if is_local else super()).execute(command, **options)
        if command.type == "staff pin" and id_key(command.staff) == id_key(self.by):
            self.beside._session.renew(answer.position)
        return answer

    def close(self):
        super().close()
        self.beside.close()

    def info(self):
        local = self.beside.info()
        return super().info().model_copy(update={"key_files": local.key_files})


def _read_by_anyone(name):
    """A test looks at the books as whoever it last signed in, whatever their role."""
    served = getattr(Served, name)

    def read(self, *arguments, **options):
        try:
            return served(self, *arguments, **options)
        except Refused as refusal:
            if refusal.code not in ("not_permitted", "staff_required", "pin_required"):
                raise
        return getattr(self.beside, name)(*arguments, **options)

    return read


for _name in READS:
    if not _name.startswith("require_"):
        setattr(Served, _name, _read_by_anyone(_name))


@contextmanager
def through_the_server(listener, path, monkeypatch):
    open_the_file, services = Ledger.open, []

    def open_served(location, *, by=None, pin=None, **options):
        beside = open_the_file(location, by=by, pin=pin, **options)
        if os.fspath(location) != path:
            return beside
        if not services:
            services.append(stack.enter_context(listener.serve(WithoutStaff(path))))
        return Served(listener.url, beside, by, pin)

    with ExitStack() as stack:
        monkeypatch.setattr(Ledger, "open", open_served)
        # Some tests move the clock on by months.
        monkeypatch.setattr(sessions, "LIFETIME", timedelta(days=36_500))
        yield
