"""The ending of a file's name, which says what to write."""

from collections.abc import Sequence
from pathlib import Path

from reddog_ledger.files.output import File
from reddog_schemas.errors import BadInput


def checked_ending(file: File, what: str, endings: Sequence[str]) -> str:
    """The ending in lower case, with `.htm` taken for `.html`. Any other is refused."""
    ending = Path(file).suffix.lower()
    if (ending := ".html" if ending == ".htm" else ending) not in endings:
        cause = f"{what} cannot be written as {Path(file).name or 'a nameless file'}."
        hint = (
            f"End the name with {', '.join(endings[:-1])}{' or ' * bool(endings[1:])}{endings[-1]}."
        )
        if ending == ".pdf" and ".html" in endings:
            hint += " A browser prints the page as PDF."
        raise BadInput("bad_format", cause, hint)
    return ending
