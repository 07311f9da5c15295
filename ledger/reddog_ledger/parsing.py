"""Read what people type, and the small files that they name. Every failure is a `BadInput`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from reddog_ledger.documents.files import read_checkpoint, read_text
from reddog_ledger.documents.report_files import report_extension
from reddog_ledger.game.hand import parse_hand_id
from reddog_ledger.service.ledger import Ledger
from reddog_ledger.values.calendar import parse_birthday, parse_day, parse_shifts, parse_time
from reddog_ledger.values.money import parse_amount, parse_count
from reddog_ledger.values.text import parse_number
from reddog_schemas.base import Dealing, Shape
from reddog_schemas.commands.hand import TruePlay
from reddog_schemas.commands.table import RuleChanges
from reddog_schemas.errors import BadInput
from reddog_schemas.request import Argument, Request, built
from reddog_schemas.text import free_text, id_key, one_of, parse_card, parse_id, quoted

__all__ = [
    "Typed",
    "form_fields",
    "free_text",
    "from_form",
    "id_key",
    "parse_amount",
    "parse_bets",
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
    "rule_fields",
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

    @property
    def choices(self) -> tuple[str, ...]:
        literals = (each for each in _within(self.annotation) if get_origin(each) is Literal)
        return tuple(choice for literal in literals for choice in get_args(literal))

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
            case "PLAYER=AMOUNT":
                return parse_bets(ledger, text.split(), amounts_required=True)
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
    "PLAYER|all": str.split,
    "DATE": parse_birthday,
    "DAY": parse_day,
    "SHIFTS": parse_shifts,
}


def _within(annotation: Any) -> Iterator[Any]:
    yield annotation
    for each in get_args(annotation):
        yield from _within(each)


def typed_fields(shape: type[Shape]) -> list[Typed]:
    """Those fields of a command or a read that a person types, in their order."""
    every = (
        Typed.of(name, field.rebuild_annotation(), ... if field.is_required() else field.default)
        for name, field in shape.model_fields.items()
    )
    return [each for each in every if each]


def rule_fields() -> list[Typed]:
    """A table's settings, each of which may be left out."""
    hints = get_type_hints(RuleChanges, include_extras=True)
    return [field for name in hints if (field := Typed.of(name, hints[name], None))]


def form_fields(shape: type[Request[Any]]) -> dict[str, Typed]:
    """The typed fields by name, with those of a table's rules or a correction among them."""
    nested = {"rules": rule_fields(), "correction": typed_fields(TruePlay)}
    inner = (each for name in nested.keys() & shape.model_fields for each in nested[name])
    return {each.name: each for each in (*typed_fields(shape), *inner)}


def from_form(ledger: Ledger, shape: type[R], form: Mapping[str, str], **known: object) -> R:
    """A command or a read from a form's text. A blank leaves a field at its default."""
    given, fields = _parsed(ledger, typed_fields(shape), form), shape.model_fields
    if "rules" in fields:
        names = (each.name for each in rule_fields() if form.get(each.name, "").strip())
        currency = ledger.info().currency
        given["rules"] = {name: parse_rule(name, form[name], currency) for name in names}
    if "correction" in fields:
        true = _parsed(ledger, typed_fields(TruePlay), form)
        if true or fields["correction"].is_required():
            given["correction"] = built(TruePlay, **true)
    return built(shape, **given | known)


def _parsed(ledger: Ledger, fields: list[Typed], form: Mapping[str, str]) -> dict[str, object]:
    texts = ((each, form.get(each.name, "")) for each in fields)
    return {
        each.name: text == "yes" if each.holds(bool) else each.parse(text, ledger)
        for each, text in texts
        if each.default is ... or text.strip()
    }


def parse_bets(
    ledger: Ledger, pairs: Iterable[str], *, amounts_required: bool = False
) -> dict[str, int | None]:
    """Read bets typed as `PLAYER=AMOUNT` or, where the amount is known, as `PLAYER`."""
    bets: dict[str, int | None] = {}
    for player, equals, amount in (pair.partition("=") for pair in pairs):
        if player in bets:
            cause = f"{quoted(player)} is named twice."
            raise BadInput("bad_bets", cause, "Name each player once.")
        if amounts_required and not equals:
            raise BadInput("bad_bets", f"{quoted(player)} has no amount.", "Write it like ann=25.")
        bets[player] = ledger.parse_amount(amount) if equals else None
    return bets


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
