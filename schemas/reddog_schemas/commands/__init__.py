"""Every command that writes, as data. `Ledger.execute` runs one.

The `type` of each is its name in JSON. A request for approval is logged with its command, so the
shapes that can be asked for are stored data: a new field needs a default, and none is removed.
"""

from typing import get_args

from reddog_schemas.commands import (
    approval,
    cage,
    compliance,
    dispute,
    drawer,
    hand,
    house,
    people,
    table,
    terminal,
)
from reddog_schemas.request import Command

__all__ = ["COMMANDS", "AnyCommand", "Command"]

AnyCommand = (
    hand.HandCommand
    | cage.CageCommand
    | cage.DebtCommand
    | table.TableCommand
    | table.TrayCommand
    | drawer.DrawerCommand
    | people.PlayerCommand
    | people.StaffCommand
    | terminal.TerminalCommand
    | approval.ApprovalCommand
    | approval.AlertCommand
    | dispute.DisputeCommand
    | compliance.RecordFiling
    | house.HouseCommand
    | house.CloseDay
    | house.CloseMonth
)
COMMANDS = get_args(AnyCommand)
