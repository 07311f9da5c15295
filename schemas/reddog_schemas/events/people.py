"""Players, staff and terminals, by id alone: names, PINs and tokens never enter the log."""

from typing import Literal

from reddog_schemas.base import Day, Hex32, Id, Net, Number, Role, Shape, Text


class PlayerAdded(Shape):
    type: Literal["PlayerAdded"] = "PlayerAdded"
    player: Id
    namesake: Id | None = None
    """An excluded player who had the same name."""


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


class PlayerRenamed(Shape):
    type: Literal["PlayerRenamed"] = "PlayerRenamed"
    player: Id
    namesake: Id | None = None


class PlayerIdentified(Shape):
    """Whoever wrote this saw the player's document. Its details are kept outside the log."""

    type: Literal["PlayerIdentified"] = "PlayerIdentified"
    player: Id


class PlayerLinked(Shape):
    """In the stream of the id that is kept, just before a merge or its undoing."""

    type: Literal["PlayerLinked"] = "PlayerLinked"
    player: Id
    other: Id
    linked: bool
    exclusion: PlayerExcluded | None = None
    """The other id's exclusion, which binds this one for as long as they are linked."""


class PlayerMerged(Shape):
    type: Literal["PlayerMerged"] = "PlayerMerged"
    player: Id
    into: Id
    amount: Net
    """The bankroll, or the debt, that passes to the id that is kept."""
    reason: Text


class BalanceCarried(Shape):
    """Just before a correction or a reversal that pays or charges an id that has been merged."""

    type: Literal["BalanceCarried"] = "BalanceCarried"
    player: Id
    into: Id
    amount: Net


class MergeUndone(Shape):
    type: Literal["MergeUndone"] = "MergeUndone"
    player: Id
    into: Id
    amount: Net
    position: Number
    reason: Text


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


PlayerEvent = (
    PlayerAdded
    | PlayerExcluded
    | PlayerReinstated
    | PlayerForgotten
    | PlayerRenamed
    | PlayerIdentified
    | PlayerLinked
    | PlayerMerged
    | BalanceCarried
    | MergeUndone
)
StaffEvent = StaffAdded | StaffChanged | PinSet | SignInFailed | SignedIn


class TerminalAdded(Shape):
    type: Literal["TerminalAdded"] = "TerminalAdded"
    terminal: Id
    token_hash: Hex32
    """The SHA-256 of a token of 256 random bits."""
    table: Id | None = None
    display: bool = False


class TerminalRevoked(Shape):
    type: Literal["TerminalRevoked"] = "TerminalRevoked"
    terminal: Id


TerminalEvent = TerminalAdded | TerminalRevoked
