"""What every command shares: its standard options, its example, and how its answer is printed."""

import inspect
import json
import os
from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperArgument, TyperCommand

from reddog_cli import prompts, terminal
from reddog_ledger import Ledger
from reddog_schemas.base import Shape

A = TypeVar("A", bound=Shape)

Db = Annotated[str, typer.Option("--db", envvar="REDDOG_DB", metavar="DB", help="The ledger.")]
By = Annotated[
    str | None, typer.Option("--by", envvar="REDDOG_STAFF", metavar="ID", help="Who is acting.")
]
DEFAULT_DB = "reddog.db"

_Ref = Annotated[
    str | None,
    typer.Option("--ref", metavar="TEXT", help="Your own label. A repeat with it writes nothing."),
]
_Approver = Annotated[
    str | None, typer.Option("--approver", metavar="ID", help="The supervisor who approves.")
]
_Accept = Annotated[
    list[str],
    typer.Option(
        "--accept", metavar="KIND", help="Go on despite this kind of doubt.", show_default=False
    ),
]
_Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


class _PlainHelp(TyperCommand):
    """Shows an argument as `TABLE`, where typer has `{TABLE}` and `TABLE <str>`."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *self._arguments()]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        own = (each for each in self.get_params(ctx) if not isinstance(each, TyperArgument))
        options = [line for each in own if (line := each.get_help_record(ctx))]
        for title, lines in ("Arguments", list(self._arguments().items())), ("Options", options):
            if lines:
                with formatter.section(title):
                    formatter.write_dl(lines)

    def _arguments(self) -> dict[str, str]:
        arguments = {}
        for each in self.params:
            if isinstance(each, TyperArgument):
                name = each.metavar or str(each.name).upper()
                plain = each.required or name.startswith("[")
                arguments[name if plain else f"[{name}]"] = each.help or ""
        return arguments


def group(parent: typer.Typer, name: str, help: str) -> typer.Typer:
    child = typer.Typer(help=help, short_help=help)
    parent.add_typer(child, name=name)
    return child


def command(
    app: typer.Typer, name: str, show: Callable[[A], Iterable[str]], example: str
) -> Callable[[Callable[..., A]], Callable[..., A]]:
    """Make a command of a function that returns an answer, which `show` or `--json` prints.

    A parameter `ledger` becomes `--db` and is given the open ledger. `ref` becomes `--ref` and
    `--by`, and `approver` and `accept` become their flags. An answer that is not `ok` exits with 1.
    """

    def register(function: Callable[..., A]) -> Callable[..., A]:
        own = inspect.signature(function).parameters

        def invoke(as_json: bool, **options: Any) -> int:
            answer = _with_ledger(function, options) if "ledger" in own else function(**options)
            terminal.say([json.dumps(answer.model_dump(mode="json"))] if as_json else show(answer))
            return 0 if getattr(answer, "ok", True) else 1

        added: list[tuple[str, object, object, bool]] = [
            ("approver", _Approver, None, "approver" in own),
            ("accept", _Accept, [], "accept" in own),
            ("db", Db, DEFAULT_DB, "ledger" in own),
            ("by", By, None, "ledger" in own),
            ("ref", _Ref, None, "ref" in own),
            ("as_json", _Json, False, True),
        ]
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters = [
            *(p.replace(kind=keyword) for n, p in own.items() if n not in _REPLACED),
            *(
                inspect.Parameter(n, keyword, annotation=a, default=d)
                for n, a, d, on in added
                if on
            ),
        ]
        invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke.__annotations__ = {each.name: each.annotation for each in parameters}
        app.command(
            name,
            cls=_PlainHelp,
            help=function.__doc__,
            short_help=" ".join((function.__doc__ or "").split()).partition(". ")[0].rstrip(".")
            + ".",
            epilog=f"\b\nExample:\n  reddog {example}",
        )(invoke)
        return function

    return register


_REPLACED = ("ledger", "ref", "approver", "accept")


def open_ledger(db: str, by: str | None) -> Ledger:
    with terminal.progress("Bringing the stored figures up to date") as progress:
        return Ledger.open(db, by=by, pin=os.environ.get("REDDOG_PIN"), progress=progress)


def _with_ledger(function: Callable[..., A], options: dict[str, Any]) -> A:
    by = options.pop("by")
    with open_ledger(options.pop("db"), by) as ledger:
        return prompts.asking_for_pins(ledger, function, options)
