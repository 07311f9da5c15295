"""A patron's claim, from complaint to ruling."""

from typing import Literal

from reddog_schemas.base import Amount, Id, Instant, Number, Ruling, Shape, Text


class DisputeOpened(Shape):
    """A claim is about one of three: a `hand`, an `entry` or a `table`."""

    type: Literal["DisputeOpened"] = "DisputeOpened"
    hand: Text
    """Empty if there is none. Then `verdict` is empty too, and `replay_ok` true."""
    player: Id
    amount: Amount
    claim: Text
    replay_ok: bool
    verdict: Text
    needs_notice: bool
    entry: Number | None = None
    """The position of a buy-in or a cash-out."""
    table: Id | None = None
    around: Instant | None = None
    """About when it happened at the table, if the patron can say."""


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


class DisputeReopened(Shape):
    type: Literal["DisputeReopened"] = "DisputeReopened"
    reason: Text


DisputeEvent = DisputeOpened | DisputeNoted | RegulatorNotified | DisputeResolved | DisputeReopened
