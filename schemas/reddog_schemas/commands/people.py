"""The register of players, and the staff. No name, document or PIN reaches the log or a ref."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from reddog_schemas.answers.receipts import PlayerReceipt, Receipt
from reddog_schemas.base import Day, Id, Role, Shape, Text

Pin = Annotated[str, Field(repr=False)]


class _OfAPlayer(Shape):
    answer: ClassVar[type[PlayerReceipt]] = PlayerReceipt
    player: Id


class AddPlayer(_OfAPlayer):
    type: Literal["player add"] = "player add"
    name: Text = ""


class ExcludePlayer(_OfAPlayer):
    type: Literal["player exclude"] = "player exclude"
    reason: Text
    until: Day | None = None


class ReinstatePlayer(_OfAPlayer):
    type: Literal["player reinstate"] = "player reinstate"
    reason: Text


class ForgetPlayer(_OfAPlayer):
    type: Literal["player forget"] = "player forget"


class RenamePlayer(_OfAPlayer):
    type: Literal["player rename"] = "player rename"
    name: Text


class IdentifyPlayer(_OfAPlayer):
    type: Literal["player identify"] = "player identify"
    document: Annotated[Text, Field(repr=False)]
    born: Annotated[Day | None, Field(repr=False)] = None


class MergePlayers(_OfAPlayer):
    type: Literal["player merge"] = "player merge"
    into: Id
    reason: Text


class _OfStaff(Shape):
    answer: ClassVar[type[Receipt]] = Receipt
    staff: Id


class AddStaff(_OfStaff):
    type: Literal["staff add"] = "staff add"
    role: Role
    pin: Pin
    name: Text = ""


class ChangeStaff(_OfStaff):
    type: Literal["staff change"] = "staff change"
    role: Role | None = None
    active: bool | None = None


class SetPin(_OfStaff):
    type: Literal["staff pin"] = "staff pin"
    pin: Pin


class RecoverPin(_OfStaff):
    type: Literal["staff recover"] = "staff recover"
    pin: Pin


PlayerCommand = (
    AddPlayer
    | ExcludePlayer
    | ReinstatePlayer
    | ForgetPlayer
    | RenamePlayer
    | IdentifyPlayer
    | MergePlayers
)
StaffCommand = AddStaff | ChangeStaff | SetPin | RecoverPin
