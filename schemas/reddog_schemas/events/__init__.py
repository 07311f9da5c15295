"""Every event. The `type` of each is stored data: it may be added to, never renamed."""

from reddog_schemas.events.approval import ApprovalEvent
from reddog_schemas.events.cage import CageEvent
from reddog_schemas.events.clock import ClockEvent
from reddog_schemas.events.compliance import ComplianceEvent
from reddog_schemas.events.dispute import DisputeEvent
from reddog_schemas.events.drawer import DrawerEvent
from reddog_schemas.events.hand import HandEvent
from reddog_schemas.events.house import HouseEvent
from reddog_schemas.events.people import PlayerEvent, StaffEvent
from reddog_schemas.events.table import TableEvent
from reddog_schemas.events.terminal import TerminalEvent

Event = (
    HandEvent
    | CageEvent
    | TableEvent
    | PlayerEvent
    | StaffEvent
    | TerminalEvent
    | ApprovalEvent
    | DisputeEvent
    | HouseEvent
    | ClockEvent
    | DrawerEvent
    | ComplianceEvent
)
