"""Every command and every read, with what a front must know to offer it."""

from reddog_ledger.service.reads import READERS
from reddog_ledger.subjects.catalogue import HANDLERS, may_run
from reddog_schemas.commands import COMMANDS
from reddog_schemas.request import type_of

COMMANDS_BY_TYPE = {type_of(shape): shape for shape in COMMANDS}

__all__ = ["COMMANDS_BY_TYPE", "HANDLERS", "READERS", "may_run"]
