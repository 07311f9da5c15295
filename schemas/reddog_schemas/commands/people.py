"""The register of players, and the staff. No name, document or PIN reaches the log or a ref."""

from typing import Annotated, Literal

from reddog_schemas.answers.receipts import PlayerReceipt, Receipt
from reddog_schemas.base import Day, Text
from reddog_schemas.request import (
    PRIVATE,
    TRIMMED,
    Command,
    PlayerId,
    Reason,
    Role,
    StaffId,
    text_of,
)

Name = Annotated[Text, text_of("name", required=False), TRIMMED, PRIVATE]
Pin = Annotated[str, PRIVATE]


class AddPlayer(Command[PlayerReceipt]):
    """Register a player. The id is in the log for ever, so choose one that is not a name."""

    type: Literal["player add"] = "player add"
    player: PlayerId
    name: Name = ""


class ExcludePlayer(Command[PlayerReceipt]):
    """Bar a player from buy-ins and antes. An open hand finishes, and they can cash out."""

    type: Literal["player exclude"] = "player exclude"
    player: PlayerId
    reason: Reason
    until: Day | None = None


class ReinstatePlayer(Command[PlayerReceipt]):
    """End an exclusion."""

    type: Literal["player reinstate"] = "player reinstate"
    player: PlayerId
    reason: Reason


class ForgetPlayer(Command[PlayerReceipt]):
    """Erase a player's name and document. Their id and figures stay; old backups keep all."""

    type: Literal["player forget"] = "player forget"
    player: PlayerId


class RenamePlayer(Command[PlayerReceipt]):
    """Change a player's name. The id stays."""

    type: Literal["player rename"] = "player rename"
    player: PlayerId
    name: Annotated[Text, text_of("name"), TRIMMED, PRIVATE]


class IdentifyPlayer(Command[PlayerReceipt]):
    """Log that you saw a player's document. Its details stay outside the log."""

    type: Literal["player identify"] = "player identify"
    player: PlayerId
    document: Annotated[Text, text_of("document"), TRIMMED, PRIVATE]
    born: Annotated[Day | None, PRIVATE] = None


class MergePlayers(Command[PlayerReceipt]):
    """Join two ids of one person: chips, exclusion, cash totals and statement."""

    type: Literal["player merge"] = "player merge"
    player: PlayerId
    into: PlayerId
    reason: Reason


class AddStaff(Command[Receipt]):
    """Add a member of staff. The first, a manager, turns staff controls on for good."""

    type: Literal["staff add"] = "staff add"
    staff: StaffId
    role: Role
    pin: Pin
    name: Name = ""


class ChangeStaff(Command[Receipt]):
    """Give someone another role, or disable or enable them. The last manager stays."""

    type: Literal["staff change"] = "staff change"
    staff: StaffId
    role: Role | None = None
    active: bool | None = None


class SetPin(Command[Receipt]):
    """Change your own PIN or, as a manager, reset another's, which also unlocks it."""

    type: Literal["staff pin"] = "staff pin"
    staff: StaffId
    pin: Pin


class RecoverPin(Command[Receipt]):
    """Give a manager a PIN when none has one, as after restoring an export."""

    type: Literal["staff recover"] = "staff recover"
    staff: StaffId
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
