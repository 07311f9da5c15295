"""Every event. The `type` of each is stored data: it may be added to, never renamed."""

from reddog_schemas.events.approval import AlertEvent, ApprovalEvent
from reddog_schemas.events.cage import CageEvent, DrawerEvent
from reddog_schemas.events.debts import DebtEvent
from reddog_schemas.events.dispute import DisputeEvent
from reddog_schemas.events.hand import HandEvent
from reddog_schemas.events.house import ClockEvent, ComplianceEvent, HouseEvent
from reddog_schemas.events.people import PlayerEvent, StaffEvent, TerminalEvent
from reddog_schemas.events.table import TableEvent

Event = (
    HandEvent
    | CageEvent
    | DebtEvent
    | TableEvent
    | PlayerEvent
    | StaffEvent
    | TerminalEvent
    | ApprovalEvent
    | AlertEvent
    | DisputeEvent
    | HouseEvent
    | ClockEvent
    | DrawerEvent
    | ComplianceEvent
)
