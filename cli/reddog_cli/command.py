"""A shell command, made from a shape or from a function whose parameters carry the same marks."""

import inspect
import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from inspect import Parameter
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperArgument, TyperCommand

from reddog_cli import prompts, terminal
from reddog_cli.show import show
from reddog_ledger import Ledger, LedgerError
from reddog_ledger.catalogue import HANDLERS
from reddog_ledger.parsing import Typed, parse_rule, rule_fields, typed_fields
from reddog_schemas.request import Command, Option, Read, Request, built

F = TypeVar("F", bound=Callable[..., Any])

Db = Annotated[str, typer.Option("--db", envvar="REDDOG_DB", metavar="DB", help="The ledger.")]
By = Annotated[
    str | None, typer.Option("--by", envvar="REDDOG_STAFF", metavar="ID", help="Who is acting.")
]
DEFAULT_DB = "reddog.db"

Ref = Annotated[str | None, Option("TEXT", "Your own label. A repeat with it writes nothing.")]
_Approver = Annotated[str | None, Option("ID", "The supervisor who approves.")]
_Accept = Annotated[list[str], Option("KIND", "Go on despite this kind of doubt.")]
_WRITE_OPTIONS: dict[str, object] = {"approver": _Approver, "accept": _Accept, "ref": Ref}
_Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


@dataclass(frozen=True)
class ShellCommand:
    """What `function` gives is printed, in words or as JSON. If it is not `ok`, the status is 1.

    Its parameter `ledger` is given the open ledger, `progress` a bar, and `**write` the options of
    the command that it `runs`. One that is a shape, or `RuleChanges`, is typed field by field.
    """

    function: Callable[..., Any]
    example: str
    help: str
    runs: type[Request[Any]] | None = None
    show: Callable[[Any], Iterable[str]] | None = show
    """None is for a function that prints for itself, and gives the exit status."""
    doing: str = "Auditing"
    """What its progress bar says."""
    fixed: dict[str, object] = field(default_factory=dict)
    """The fields of its shape, and the options, that it does not offer."""

    def add_to(self, app: typer.Typer, name: str) -> None:
        def invoke(**typed: Any) -> int:
            if self.show is None:
                return int(self._call(None, **typed))
            as_json = typed.pop("as_json")
            if "ledger" in self._own:
                with open_ledger(typed.pop("db"), typed.pop("by")) as ledger:
                    answer = prompts.asking_for_pins(ledger, self._call, typed)
            else:
                answer = self._call(None, **typed)
            dumped = [json.dumps(answer.model_dump(mode="json"))] if as_json else self.show(answer)
            terminal.say(dumped)
            return 0 if getattr(answer, "ok", True) else 1

        parameters = [*self._parameters()]
        invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke.__annotations__ = {each.name: each.annotation for each in parameters}
        summary = " ".join(self.help.split()).partition(". ")[0].rstrip(".") + "."
        epilog = f"\b\nExample:\n  reddog {self.example}"
        app.command(name, cls=_PlainHelp, help=self.help, short_help=summary, epilog=epilog)(invoke)

    @property
    def _own(self) -> dict[str, Parameter]:
        return dict(inspect.signature(self.function).parameters)

    def _parameters(self) -> Iterator[Parameter]:
        for name, own in self._own.items():
            if fields := self._fields_of(own):
                yield from map(_offered, fields)
            elif name not in ("ledger", "progress", "request", *self.fixed):
                yield own.replace(kind=Parameter.KEYWORD_ONLY)
        if "ledger" in self._own:
            yield from (_parameter("db", Db, DEFAULT_DB), _parameter("by", By, None))
        if self.show:
            yield _parameter("as_json", _Json, False)

    def _fields_of(self, own: Parameter) -> list[Typed]:
        """What is typed for one parameter of the function."""
        every: Iterable[Typed | None]
        if own.name == "request" and self.runs:
            every = typed_fields(self.runs)
        elif own.name == "rules":
            every = rule_fields()
        elif own.name == "write":
            every = (Typed.of(name, _WRITE_OPTIONS[name], None) for name in self._write_options())
        else:
            every = [
                Typed.of(own.name, own.annotation, ... if own.default is own.empty else own.default)
            ]
        return [each for each in every if each and each.name not in self.fixed]

    def _write_options(self) -> Iterator[str]:
        handler = HANDLERS.get(self.runs) if self.runs else None
        if handler and (handler.askable or getattr(handler.duty, "needs_approval", False)):
            yield "approver"
        if handler is None or handler.doubtful:
            yield "accept"
        yield "ref"

    def _call(self, ledger: Any, **typed: Any) -> Any:
        arguments: dict[str, Any] = {}
        with terminal.progress(self.doing) as progress:
            for name, own in self._own.items():
                given = [
                    (f, typed[f.name]) for f in self._fields_of(own) if typed[f.name] is not None
                ]
                if name == "rules":
                    currency = ledger.info().currency if ledger else "USD"
                    arguments[name] = {f.name: _rule(f.name, text, currency) for f, text in given}
                    continue
                parsed = {each.name: _parsed(each, text, ledger) for each, text in given}
                if name == "request" and self.runs:
                    known = {k: v for k, v in self.fixed.items() if k in self.runs.model_fields}
                    arguments[name] = built(self.runs, **parsed | known)
                elif name in ("ledger", "progress"):
                    arguments[name] = ledger if name == "ledger" else progress
                else:
                    arguments |= (
                        parsed
                        if self._fields_of(own) or name in self.fixed
                        else {name: typed[name]}
                    )
            return self.function(**arguments)


class Commands(list[ShellCommand]):
    """The commands of one module that are written by hand, as no shape alone describes them."""

    def add(
        self, example: str, runs: type[Request[Any]] | None = None, **more: Any
    ) -> Callable[[F], F]:
        """The help is the function's docstring or, if it has none, that of the shape."""

        def decorate(function: F) -> F:
            help = function.__doc__ or getattr(runs, "__doc__", "")
            self.append(ShellCommand(function, example, help, runs, **more))
            return function

        return decorate


def derived(
    shape: type[Request[Any]], example: str = "", help: str = "", **fixed: object
) -> ShellCommand:
    """The command that does just what its shape says."""
    function: Callable[..., Any] = _execute if shape in HANDLERS else _read
    example, help = example or shape.example, help or shape.__doc__ or ""
    return ShellCommand(function, example, help, shape, fixed=fixed)


def _execute(ledger: Ledger, request: Command[Any], progress: Any, **write: Any) -> Any:
    return ledger.execute(request, progress=progress, **write)


def _read(ledger: Ledger, request: Read[Any], progress: Any) -> Any:
    return ledger.read(request, progress=progress)


def open_ledger(db: str, by: str | None) -> Ledger:
    with terminal.progress("Bringing the stored figures up to date") as progress:
        return Ledger.open(db, by=by, pin=os.environ.get("REDDOG_PIN"), progress=progress)


def _parsed(field: Typed, given: object, ledger: Ledger) -> object:
    if isinstance(given, list) and field.read_as == "CARDS":
        given = " ".join(given)
    return field.parse(given, ledger) if isinstance(given, str) else given


def _rule(name: str, given: object, currency: str) -> object:
    return parse_rule(name, given, currency) if isinstance(given, str) else given


def _parameter(name: str, annotation: object, default: object) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _offered(field: Typed) -> Parameter:
    """Everything but a switch arrives as text, for the ledger's own parsers."""
    mark, default = field.mark, field.default
    is_many = field.holds(list) or field.read_as in ("CARDS", "PLAYER|all")
    kind: Any = bool if field.holds(bool) else list[str] if is_many else str
    if default is not ... and kind is not bool:
        default = str(default) if default else None
    completer = _COMPLETERS.get(field.read_as)
    settings: Any = {
        "metavar": mark.metavar or None,
        "help": mark.help,
        "autocompletion": completer,
    }
    if isinstance(mark, Option):
        flags = mark.flags.split() or ["--" + field.name.replace("_", "-")]
        how = typer.Option(*flags, envvar=mark.envvar, **settings)
    else:
        how = typer.Argument(show_default=False, **settings)
    return _parameter(
        field.name, Annotated[kind | None, how], Parameter.empty if default is ... else default
    )


def _tables(ctx: typer.Context, incomplete: str) -> list[str]:
    return _ids(ctx, incomplete, lambda ledger: (each.table for each in ledger.tables().tables))


def _players(ctx: typer.Context, incomplete: str) -> list[str]:
    def found(ledger: Ledger) -> Iterable[str]:
        return (each.player for each in ledger.players(find=incomplete or None).players)

    return _ids(ctx, incomplete, found)


def _ids(ctx: typer.Context, begun: str, read: Callable[[Ledger], Iterable[str]]) -> list[str]:
    """What the Tab key offers from the ledger. Whatever goes wrong, it offers nothing."""
    db = ctx.params.get("db") or os.environ.get("REDDOG_DB", DEFAULT_DB)
    try:
        with Ledger.open(db, by=os.environ.get("REDDOG_STAFF")) as ledger:
            return [id for id in read(ledger) if id.startswith(begun)]
    except LedgerError:
        return []


_COMPLETERS = {"TABLE": _tables, "PLAYER": _players}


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
