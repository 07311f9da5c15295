"""A table's settings as flags, for `table open`, `table rules` and `odds`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal, TypeVar

import typer

from reddog_cli.options import option
from reddog_ledger.desks.tables import RuleChanges
from reddog_ledger.money import parse_amount
from reddog_ledger.text import one_of, parse_number
from reddog_schemas.base import Dealing

T = TypeVar("T")

_FLAGS = {
    "cards": option(
        "--cards", "seeded|physical", "Who shuffles: the ledger (default) or the dealer."
    ),
    "min_ante": option("--min", "AMOUNT", "The smallest ante (default 5)."),
    "max_ante": option("--max", "AMOUNT", "The largest ante (default 100)."),
    "decks": option("--decks", "N", "1 (default) to 8."),
    "chips": option("--chips", "LIST", "The denominations (default 1,5,10,25,100)."),
    "raises": option("--raises", "equal|up-to", "A raise is equal to (default) or up to the ante."),
    "pays": option("--pays", "LIST", "Odds for a spread of 1, 2, ... (default 5,4,2,1)."),
    "trips_pay": option("--trips-pay", "N", "Odds for three of a kind (default 11)."),
}
_Cuts = Annotated[
    bool | None,
    typer.Option("--cuts/--no-cuts", help="Whether players may cut (by default they may)."),
]


def with_rule_flags(function: Callable[..., T]) -> Callable[..., T]:
    """Replace the parameter `rules` with a flag for each setting."""

    @wraps(function)
    def call(**options: Any) -> T:
        currency = options["ledger"].info().currency if "ledger" in options else "USD"
        typed = {name: options.pop(name) for name in (*_FLAGS, "cuts")}
        given = {name: value for name, value in typed.items() if value is not None}
        rules = {name: _parse(name, value, currency) for name, value in given.items()}
        return function(rules=RuleChanges(**rules), **options)  # type: ignore[typeddict-item]

    keyword = inspect.Parameter.KEYWORD_ONLY
    types = {name: Annotated[str | None, flag] for name, flag in _FLAGS.items()} | {"cuts": _Cuts}
    own = [p for p in inspect.signature(function).parameters.values() if p.name != "rules"]
    flags = [inspect.Parameter(n, keyword, annotation=t, default=None) for n, t in types.items()]
    call.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
    return call


def _parse(name: str, typed: Any, currency: str) -> object:
    match name:
        case "cards":
            return one_of(typed, Dealing, "way of dealing")
        case "raises":
            return one_of(typed, Literal["equal", "up-to"], "rule for raises")
        case "min_ante" | "max_ante":
            return parse_amount(typed, currency)
        case "chips":
            return tuple(sorted({parse_amount(chip, currency) for chip in typed.split(",")}))
        case "pays":
            return tuple(parse_number(odds, "odds") for odds in typed.split(","))
        case "decks" | "trips_pay":
            return parse_number(typed, name.replace("_", " "))
    return typed
