"""Approving a command from another screen."""

from typing import Any, ClassVar, Literal

from reddog_schemas.answers.approvals import Approval
from reddog_schemas.base import Number, Shape


class _OfAnApproval(Shape):
    answer: ClassVar[type[Approval]] = Approval


class AskApproval(_OfAnApproval):
    type: Literal["approval ask"] = "approval ask"
    command: dict[str, Any]
    """Another command, with its `type`."""


class GrantApproval(_OfAnApproval):
    """This runs the command, in the name of whoever asked."""

    type: Literal["approval grant"] = "approval grant"
    approval: Number


class DeclineApproval(_OfAnApproval):
    type: Literal["approval decline"] = "approval decline"
    approval: Number


ApprovalCommand = AskApproval | GrantApproval | DeclineApproval
