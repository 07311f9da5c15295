"""A table's settings as flags, for `table open`, `table rules` and `odds`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypeVar

import typer

from reddog_cli.options import option
from reddog_ledger.parsing import parse_rule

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
        rules: dict[str, Any] = {"cuts": options.pop("cuts")}
        for name in _FLAGS:
            if (text := options.pop(name)) is not None:
                rules[name] = parse_rule(name, text, currency)
        return function(rules=rules, **options)

    keyword = inspect.Parameter.KEYWORD_ONLY
    types = {name: Annotated[str | None, flag] for name, flag in _FLAGS.items()} | {"cuts": _Cuts}
    own = [p for p in inspect.signature(function).parameters.values() if p.name != "rules"]
    flags = [inspect.Parameter(n, keyword, annotation=t, default=None) for n, t in types.items()]
    call.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
    return call
