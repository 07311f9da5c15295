"""Read what people type, and the small files that they name. Every failure is a `BadInput`."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from reddog_ledger.documents.files import read_checkpoint, read_text
from reddog_ledger.documents.report_files import report_extension
from reddog_ledger.game.hand import parse_hand_id
from reddog_ledger.service.ledger import Ledger
from reddog_ledger.values.calendar import parse_birthday, parse_day, parse_shifts, parse_time
from reddog_ledger.values.money import parse_amount, parse_count
from reddog_ledger.values.text import parse_number
from reddog_schemas.base import Dealing
from reddog_schemas.errors import BadInput
from reddog_schemas.request import Argument, Request, built
from reddog_schemas.text import free_text, id_key, one_of, parse_card, parse_id, quoted

__all__ = [
    "Typed",
    "free_text",
    "from_form",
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
    "typed_fields",
]


R = TypeVar("R", bound=Request[Any])


class Typed(NamedTuple):
    """A field that a person types, at a shell or in a form."""

    name: str
    mark: Argument
    annotation: Any
    default: Any
    """`...` marks a required field."""

    @classmethod
    def of(cls, name: str, annotation: Any, default: Any = ...) -> "Typed | None":
        """None is for a field that has no mark, and so is not offered."""
        marks = [each for each in _within(annotation) if isinstance(each, Argument)]
        return cls(name, marks[-1], annotation, default) if marks else None

    @property
    def read_as(self) -> str:
        return self.mark.read_as or self.mark.metavar.strip("[]")

    def holds(self, kind: type) -> bool:
        return any(kind in (each, get_origin(each)) for each in _within(self.annotation))

    def parse(self, text: str, ledger: Ledger) -> object:
        """The ledger is asked only for what hangs on its currency or its time zone."""
        match self.read_as:
            case "AMOUNT|all" if text.strip().lower() == "all":
                return None
            case "AMOUNT" | "AMOUNT|all":
                return ledger.parse_amount(text)
            case "COUNT" | "TOTAL":
                count = parse_count(text, ledger.info().currency)
                return count if self.read_as == "COUNT" else count.amount
            case "TIME":
                return ledger.parse_time(text)
            case "POSITION":
                return parse_number(text, "position")
            case "N" | "NUMBER":
                return parse_number(text, self.name.replace("_", " "))
            case "PERCENT":
                return parse_number(text.removesuffix("%"), "percentage")
        return _PARSERS.get(self.read_as, str)(text)


_PARSERS: dict[str, Callable[[str], object]] = {
    "CARDS": str.split,
    "DATE": parse_birthday,
    "DAY": parse_day,
    "SHIFTS": parse_shifts,
}


def _within(annotation: Any) -> Iterator[Any]:
    yield annotation
    for each in get_args(annotation):
        yield from _within(each)


def typed_fields(shape: type[Request[Any]]) -> list[Typed]:
    """Those fields of a command or a read that a person types, in their order."""
    every = (
        Typed.of(name, field.rebuild_annotation(), ... if field.is_required() else field.default)
        for name, field in shape.model_fields.items()
    )
    return [each for each in every if each]


def from_form(ledger: Ledger, shape: type[R], form: Mapping[str, str], **known: object) -> R:
    """A command or a read from a form's text. A blank leaves a field at its default."""
    given = {
        each.name: each.parse(form.get(each.name, ""), ledger)
        for each in typed_fields(shape)
        if each.default is ... or form.get(each.name, "").strip()
    }
    return built(shape, **given | known)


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
