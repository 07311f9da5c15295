"""Approving a command from another screen."""

from typing import Annotated, Any, Literal

from reddog_schemas.answers.approvals import Approval
from reddog_schemas.base import Number
from reddog_schemas.request import Argument, Command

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


ApprovalCommand = AskApproval | GrantApproval | DeclineApproval
