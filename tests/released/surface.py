"""Everything public, as plain data: the API's names, the shapes, the commands and the routes."""

import inspect
import pkgutil
from importlib import import_module

import typer
from pydantic import BaseModel
from typer.core import TyperArgument, TyperGroup

import reddog_ledger
import reddog_schemas
from reddog_cli.app import build
from reddog_ledger import Approver, Correction, Ledger, LedgerError, display, parsing
from reddog_ledger.serving import SIGN_IN, endpoints


def surface():
    routes = {path: {} for path in (SIGN_IN, *(each.path for each in endpoints()))}
    return {"api": _api(), "shapes": _shapes(), "commands": _commands(), "routes": routes}


def _api():
    named = {name: getattr(reddog_ledger, name) for name in reddog_ledger.__all__}
    named |= {f"Ledger.{name}": getattr(Ledger, name) for name in _public(Ledger)}
    named |= {f"Ledger.{name}": getattr(Ledger, name) for name in ("__enter__", "__exit__")}
    for prefix, module in ("display", display), ("parsing", parsing):
        named |= {f"{prefix}.{name}": getattr(module, name) for name in module.__all__}
    api = {name: _described(each) for name, each in named.items()}
    # A ledger comes from `open` or `create`, and the fields of `Rules` are among the shapes.
    api["Ledger"] = api["Rules"] = {}
    api["Approver"]["attributes"] = _attributes(Approver("s1", "1111"))
    api["Correction"]["attributes"] = _attributes(Correction(["5H"], {"ann": 1}, {"ann": 0}))
    # What a correction adds to a ref is pinned by the digests.
    api["Correction"]["attributes"].pop("request", None)
    return api


def _described(thing):
    if not callable(thing) or hasattr(thing, "__total__"):
        return {}
    described = {"parameters": _parameters(thing)}
    if inspect.isclass(thing) and issubclass(thing, LedgerError):
        error = thing("code", "Cause.", "Advice.", ["Detail."])
        names = "code", "cause", "advice", "details", "exit_status"
        described["attributes"] = {name: repr(getattr(error, name, None)) for name in names}
        described |= {"text": str(error), "bases": {each.__name__: {} for each in thing.__mro__}}
    return described


def _parameters(function):
    """Each parameter by name, as its place, its kind and its default."""
    parameters = {}
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        default = "required" if each.default is each.empty else repr(each.default)
        if callable(each.default) and each.default is not each.empty:
            default = "a function"
        if each.kind == each.KEYWORD_ONLY:
            parameters[each.name] = f"keyword, {default}"
        elif each.kind == each.VAR_KEYWORD:
            parameters["**"] = "any keywords"
        else:
            name = "*" if each.kind == each.VAR_POSITIONAL else each.name
            parameters[name] = f"{each.kind.description} {place}, {default}"
    return parameters


def _attributes(thing):
    return {name: repr(getattr(thing, name)) for name in _public(thing) if name in vars(thing)}


def _public(thing):
    return [name for name in dir(thing) if not name.startswith("_")]


def _shapes():
    """Each shape's fields, under every module that gives the shape by name."""
    shapes = {}
    for found in pkgutil.walk_packages(reddog_schemas.__path__, "reddog_schemas."):
        module = import_module(found.name)
        for name in _public(module):
            thing = getattr(module, name)
            if inspect.isclass(thing) and issubclass(thing, BaseModel):
                fields = {key: _field(each) for key, each in thing.model_fields.items()}
                shapes[f"{found.name}.{name}"] = {"fields": fields}
    return shapes


def _field(field):
    alias = f" as {field.serialization_alias}" if field.serialization_alias else ""
    return ("required" if field.is_required() else repr(field.default)) + alias


def _commands(group=None, path="reddog"):
    group = group or typer.main.get_group(build())
    commands = {path: {"parameters": _flags_and_arguments(group)}}
    for name, each in group.commands.items():
        if isinstance(each, TyperGroup):
            commands |= _commands(each, f"{path} {name}")
        else:
            commands[f"{path} {name}"] = {"parameters": _flags_and_arguments(each)}
    return commands


def _flags_and_arguments(command):
    parameters = {}
    arguments = [each for each in command.params if isinstance(each, TyperArgument)]
    for each in command.params:
        facts = ["required" if each.required else repr(each.default)]
        facts += ["many"] * (each.multiple or each.nargs == -1)
        facts += ["switch"] * getattr(each, "is_flag", False)
        facts += [f"${each.envvar}"] * bool(each.envvar)
        if each in arguments:
            parameters[f"argument {arguments.index(each) + 1}"] = ", ".join(facts)
        else:
            parameters |= dict.fromkeys([*each.opts, *each.secondary_opts], ", ".join(facts))
    return parameters
