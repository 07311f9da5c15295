"""Players and staff, by id alone: names and PINs never enter the log."""

from typing import Literal

from reddog_schemas.base import Day, Id, Role, Shape, Text


class PlayerAdded(Shape):
    type: Literal["PlayerAdded"] = "PlayerAdded"
    player: Id


class PlayerExcluded(Shape):
    type: Literal["PlayerExcluded"] = "PlayerExcluded"
    player: Id
    reason: Text
    until: Day | None = None
    """The last gaming day of the exclusion."""


class PlayerReinstated(Shape):
    type: Literal["PlayerReinstated"] = "PlayerReinstated"
    player: Id
    reason: Text


class PlayerForgotten(Shape):
    type: Literal["PlayerForgotten"] = "PlayerForgotten"
    player: Id


class StaffAdded(Shape):
    type: Literal["StaffAdded"] = "StaffAdded"
    staff: Id
    role: Role


class StaffChanged(Shape):
    type: Literal["StaffChanged"] = "StaffChanged"
    staff: Id
    role: Role
    active: bool


class PinSet(Shape):
    type: Literal["PinSet"] = "PinSet"
    staff: Id
    how: Literal["changed", "reset", "recovered"]


class SignInFailed(Shape):
    type: Literal["SignInFailed"] = "SignInFailed"
    staff: Id


class SignedIn(Shape):
    """Logged only after a failure, to end the run of wrong PINs."""

    type: Literal["SignedIn"] = "SignedIn"
    staff: Id


PlayerEvent = PlayerAdded | PlayerExcluded | PlayerReinstated | PlayerForgotten
StaffEvent = StaffAdded | StaffChanged | PinSet | SignInFailed | SignedIn
