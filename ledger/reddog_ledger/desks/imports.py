"""Paper sheets, typed up later."""

from reddog_ledger.desks.desk import Desk


class ImportDesk(Desk):
    pass
