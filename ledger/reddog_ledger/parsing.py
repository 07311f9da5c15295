"""Read what people type, and the small files that they name. Every failure is a `BadInput`."""

import os
from typing import Literal

from reddog_ledger.documents.files import read_checkpoint, read_text
from reddog_ledger.documents.report_files import report_extension
from reddog_ledger.game.hand import parse_hand_id
from reddog_ledger.values.calendar import parse_birthday, parse_day, parse_shifts, parse_time
from reddog_ledger.values.money import parse_amount, parse_count
from reddog_ledger.values.text import parse_number
from reddog_schemas.base import Dealing
from reddog_schemas.errors import BadInput
from reddog_schemas.text import free_text, id_key, one_of, parse_card, parse_id, quoted

__all__ = [
    "free_text",
    "id_key",
    "parse_amount",
    "parse_birthday",
    "parse_card",
    "parse_count",
    "parse_day",
    "parse_hand_id",
    "parse_id",
    "parse_number",
    "parse_rule",
    "parse_shifts",
    "parse_time",
    "read_checkpoint",
    "read_public_key",
    "report_extension",
]


def parse_rule(name: str, text: str, currency: str = "USD") -> object:
    """The value for one field of `Rules`, such as `(5, 4, 2, 1)` for `pays` from `5,4,2,1`."""
    match name:
        case "cards":
            return one_of(text, Dealing, "way of dealing")
        case "raises":
            return one_of(text, Literal["equal", "up-to"], "rule for raises")
        case "min_ante" | "max_ante":
            return parse_amount(text, currency)
        case "chips":
            return tuple(sorted({parse_amount(chip, currency) for chip in text.split(",")}))
        case "pays":
            return tuple(parse_number(odds, "odds") for odds in text.split(","))
        case "decks" | "trips_pay":
            return parse_number(text, name.replace("_", " "))
        case "cuts":
            return bool(one_of(text, Literal["yes", "no"], "rule for cuts") == "yes")
    raise BadInput("bad_setting", f"{quoted(name)} is not a table's setting.", "Check its name.")


def read_public_key(key_or_file: str) -> str:
    """The house's public key, given either as itself or as the name of a file that holds it."""
    # Every key has a plus sign, so text without one was meant as a file's name.
    is_file = os.path.exists(key_or_file)  # noqa: PTH110  (Path raises on a long name)
    if is_file or "+" not in key_or_file:
        return read_text(key_or_file, "a key", 1)
    return key_or_file
