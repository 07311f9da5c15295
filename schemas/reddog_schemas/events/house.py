"""What concerns the whole house: its set-up, its days and its paper."""

from datetime import time
from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.base import Day, Id, Net, Number, Shape, Text
from reddog_schemas.settings import Thresholds

FORMAT = 1


class LedgerOpened(Shape):
    type: Literal["LedgerOpened"] = "LedgerOpened"
    format: Number
    origin: Id
    """Names this ledger in its checkpoints."""
    timezone: Id
    day_starts: time
    currency: Annotated[str, Field(pattern="^[A-Z]{3}$")]
    public_key: Text
    thresholds: Thresholds
    demo: bool = False


class ThresholdsChanged(Shape):
    type: Literal["ThresholdsChanged"] = "ThresholdsChanged"
    thresholds: Thresholds


class ControlsTurnedOn(Shape):
    type: Literal["ControlsTurnedOn"] = "ControlsTurnedOn"


class SigningKeyReplaced(Shape):
    type: Literal["SigningKeyReplaced"] = "SigningKeyReplaced"
    public_key: Text
    reason: Text


class DayClosed(Shape):
    type: Literal["DayClosed"] = "DayClosed"
    day: Day
    totals: dict[str, Net | None]
    outstanding: tuple[Text, ...] = ()
    reason: Text | None = None


class Irregularity(Shape):
    """Something on a paper sheet that live play would have refused."""

    type: Literal["Irregularity"] = "Irregularity"
    kind: Literal["overdraft", "limits", "excluded", "mispaid"]
    player: Id
    detail: Text
    hand: Text | None = None


SheetKind = Literal["players", "cage", "hands"]


class SheetImported(Shape):
    type: Literal["SheetImported"] = "SheetImported"
    kind: SheetKind
    added: int
    skipped: int
    irregularities: int


HouseEvent = (
    LedgerOpened
    | ThresholdsChanged
    | ControlsTurnedOn
    | SigningKeyReplaced
    | DayClosed
    | Irregularity
    | SheetImported
)
