"""A signed checkpoint as a file, to be kept outside the house."""

import os

from reddog_ledger.files.output import PUBLIC, File, write_text
from reddog_schemas.answers.receipts import Signed


def write_checkpoint(signed: Signed, file: File) -> Signed:
    """Write a checkpoint whole, never over a ledger or a key. The answer names the file."""
    write_text(file, signed.checkpoint, PUBLIC)
    return signed.model_copy(update={"file": os.fspath(file)})
