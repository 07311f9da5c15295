"""`Command`: any one of the commands."""

from reddog_schemas.commands.approval import ApprovalCommand
from reddog_schemas.commands.cage import CageCommand
from reddog_schemas.commands.compliance import RecordFiling
from reddog_schemas.commands.dispute import DisputeCommand
from reddog_schemas.commands.drawer import DrawerCommand
from reddog_schemas.commands.hand import HandCommand
from reddog_schemas.commands.house import CloseDay, CloseMonth, HouseCommand
from reddog_schemas.commands.people import PlayerCommand, StaffCommand
from reddog_schemas.commands.table import TableCommand, TrayCommand
from reddog_schemas.commands.terminal import TerminalCommand

Command = (
    HandCommand
    | CageCommand
    | TableCommand
    | TrayCommand
    | DrawerCommand
    | PlayerCommand
    | StaffCommand
    | TerminalCommand
    | ApprovalCommand
    | DisputeCommand
    | RecordFiling
    | HouseCommand
    | CloseDay
    | CloseMonth
)
