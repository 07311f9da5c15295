"""The register of players, and the staff. No name, document or PIN reaches the log or a ref."""

from typing import Annotated, Literal

from reddog_schemas.answers.receipts import PlayerReceipt, Receipt
from reddog_schemas.base import Day, Text
from reddog_schemas.request import (
    PRIVATE,
    TRIMMED,
    Argument,
    Command,
    Option,
    PlayerId,
    Reason,
    Role,
    StaffId,
    text_of,
)

_NAME = Option("TEXT", "The name. It stays outside the log, and can be erased.")
Name = Annotated[Text, text_of("name", required=False), TRIMMED, PRIVATE, _NAME]
Pin = Annotated[str, PRIVATE, Argument("PIN", "4 to 128 digits, letters or signs.")]


class AddPlayer(Command[PlayerReceipt]):
    """Register a player. The id is in the log for ever, so choose one that is not a name."""

    example = "player add p1042 --name 'A. Patron'"
    type: Literal["player add"] = "player add"
    player: PlayerId
    name: Name = ""


class ExcludePlayer(Command[PlayerReceipt]):
    """Bar a player from buy-ins and antes. An open hand finishes, and they can cash out."""

    example = "player exclude bo --reason 'Asked to be excluded'"
    type: Literal["player exclude"] = "player exclude"
    player: PlayerId
    reason: Reason
    until: Annotated[Day | None, Option("DAY", "The last day that it lasts.")] = None


class ReinstatePlayer(Command[PlayerReceipt]):
    """End an exclusion."""

    example = "player reinstate bo --reason 'Entered in error'"
    type: Literal["player reinstate"] = "player reinstate"
    player: PlayerId
    reason: Reason


class ForgetPlayer(Command[PlayerReceipt]):
    """Erase a player's name and document. Their id and figures stay; old backups keep all."""

    example = "player forget ann"
    type: Literal["player forget"] = "player forget"
    player: PlayerId


class RenamePlayer(Command[PlayerReceipt]):
    """Change a player's name. The id stays."""

    example = "player rename ann --name 'A. Patron'"
    type: Literal["player rename"] = "player rename"
    player: PlayerId
    name: Annotated[Text, text_of("name"), TRIMMED, PRIVATE, _NAME]


class IdentifyPlayer(Command[PlayerReceipt]):
    """Log that you saw a player's document. Its details stay outside the log."""

    example = "player identify ann --document 'Passport X1234567'"
    type: Literal["player identify"] = "player identify"
    player: PlayerId
    document: Annotated[
        Text, text_of("document"), TRIMMED, PRIVATE, Option("TEXT", "Its kind and number.")
    ]
    born: Annotated[Day | None, PRIVATE, Option("DATE", "The date of birth, like 1980-03-04.")] = (
        None
    )


class MergePlayers(Command[PlayerReceipt]):
    """Join two ids of one person: chips, exclusion, cash totals and statement."""

    example = "player merge guest-212 ann --reason 'Gave her card'"
    type: Literal["player merge"] = "player merge"
    player: Annotated[
        PlayerId, Argument("FROM", "The id that will lead to the other.", read_as="PLAYER")
    ]
    into: Annotated[PlayerId, Argument("INTO", "The id that is kept.", read_as="PLAYER")]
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
    active: Annotated[bool | None, Option("", "Whether they may sign in.")] = None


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
