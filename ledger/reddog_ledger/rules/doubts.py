"""Doubts: writes that may be true, and are more likely a slip."""

from collections.abc import Sequence

from reddog_schemas.errors import Refused
from reddog_schemas.record import Doubt


class Doubted(Refused):
    def __init__(self, doubts: Sequence[Doubt]) -> None:
        self.doubts = doubts
        kinds, details = sorted({each.kind for each in doubts}), [each.detail for each in doubts]
        flags = " ".join(f"--accept {kind}" for kind in kinds)
        super().__init__(
            "doubt_not_accepted",
            "There are doubts about this." if details[1:] else details[0],
            f"Nothing was written. If it is right as it stands, repeat it with {flags}.",
            details if details[1:] else (),
            accept=kinds,
        )
