"""Every command and every read, with what a front must know to offer it."""

from reddog_ledger.service.reads import READERS
from reddog_ledger.subjects.catalogue import HANDLERS

__all__ = ["HANDLERS", "READERS"]
