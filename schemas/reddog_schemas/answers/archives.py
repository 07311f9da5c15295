"""What was exported, backed up or restored."""

from typing import Literal

from reddog_schemas.answers.checks import AcceptedFinding
from reddog_schemas.answers.errors import Warned
from reddog_schemas.base import Shape

ExportFormat = Literal["jsonl", "hledger", "beancount", "csv"]


class Exported(Shape):
    ok: bool
    file: str
    format: ExportFormat
    records: int
    head: str
    broken_at: int | None
    """The first record that does not fit the chain. JSON Lines are written all the same."""


class BackedUp(Shape):
    file: str
    records: int
    head: str
    hands: int
    checkpoints: int
    key_files: tuple[str, ...]
    """Not in the backup, and to be kept apart from it."""
    accepted: tuple[AcceptedFinding, ...] = ()


class Restored(Warned):
    ledger: str
    source: Literal["backup", "export"]
    records: int
    head: str
    hands: int
    past_checkpoint: int
    """The last records, which no checkpoint vouches for, whether in the backup or given."""
    access: tuple[str, ...]
    """On a server: its roles, or how to prepare them."""
    accepted: tuple[AcceptedFinding, ...] = ()
