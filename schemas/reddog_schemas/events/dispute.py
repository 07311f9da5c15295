"""A patron's claim about a hand, from complaint to ruling."""

from typing import Literal

from reddog_schemas.base import Amount, Id, Instant, Number, Ruling, Shape, Text


class DisputeOpened(Shape):
    type: Literal["DisputeOpened"] = "DisputeOpened"
    hand: Text
    player: Id
    amount: Amount
    claim: Text
    replay_ok: bool
    verdict: Text
    needs_notice: bool


class DisputeNoted(Shape):
    type: Literal["DisputeNoted"] = "DisputeNoted"
    note: Text


class RegulatorNotified(Shape):
    type: Literal["RegulatorNotified"] = "RegulatorNotified"
    at: Instant


class DisputeResolved(Shape):
    type: Literal["DisputeResolved"] = "DisputeResolved"
    ruling: Ruling
    reason: Text
    remedy: Number | None = None
    """The position of the correction, void or payment."""


DisputeEvent = DisputeOpened | DisputeNoted | RegulatorNotified | DisputeResolved
