"""Exports, backups and restoring from them."""

from reddog_ledger.desks.desk import Desk


class ArchiveDesk(Desk):
    pass
