"""The third engine: the test's ledger, through a real server over HTTP."""

from contextlib import contextmanager

from reddog_ledger import Ledger
from reddog_ledger.catalogue import HANDLERS
from tests.support import MANAGER


@contextmanager
def served(kind, url, path):
    """What no server offers is done on the file, as the manager at its machine would do it."""

    class Served(kind):
        def execute(self, command, **options):
            is_local = type(command) in HANDLERS and not HANDLERS[type(command)].served
            return (beside if is_local else super()).execute(command, **options)

        def _direct(self):
            return beside._direct()

    with Ledger.open(path, **MANAGER) as beside, Served.open(url, **MANAGER) as ledger:
        yield ledger
