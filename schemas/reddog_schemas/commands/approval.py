"""Approving a command from another screen, and the pit's alerts."""

from typing import Annotated, Any, Literal

from reddog_schemas.answers.approvals import Approval
from reddog_schemas.answers.receipts import Receipt
from reddog_schemas.base import Id, Number
from reddog_schemas.request import Argument, Command, Option, PlayerId, Reason, TableId, id_of

RequestNumber = Annotated[Number, Argument("NUMBER", "The request's number.")]


class AskApproval(Command[Approval]):
    """Log a command with what it would move, for a supervisor to approve within 15 minutes."""

    type: Literal["approval ask"] = "approval ask"
    command: dict[str, Any]
    """Another command, with its `type`."""


class GrantApproval(Command[Approval]):
    """Approve a request. Its command runs now, once, in the name of whoever asked."""

    example = "approval grant 412"
    type: Literal["approval grant"] = "approval grant"
    approval: RequestNumber


class DeclineApproval(Command[Approval]):
    """Turn a request down, or take back your own."""

    example = "approval decline 412"
    type: Literal["approval decline"] = "approval decline"
    approval: RequestNumber
    reason: Annotated[Reason | None, Option("TEXT", "Why, for whoever asked. Use no names.")] = None


class CallSupervisor(Command[Receipt]):
    """Raise an alert on the pit's page, about a refusal or a warning with this code."""

    type: Literal["alert call"] = "alert call"
    table: TableId
    about: Annotated[Id, id_of("code")]
    player: PlayerId | None = None


class AcknowledgeAlert(Command[Receipt]):
    """Say that one of the floor's alerts has been seen."""

    type: Literal["alert acknowledge"] = "alert acknowledge"
    alert: Annotated[Id, id_of("alert"), Argument("KEY", "The alert's key.")]


ApprovalCommand = AskApproval | GrantApproval | DeclineApproval
AlertCommand = CallSupervisor | AcknowledgeAlert
