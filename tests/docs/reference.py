"""The reference pages that are made from the code: python -m tests.docs.reference"""

import inspect
import re
from collections import Counter
from typing import get_args

import typer

import reddog_ledger
from reddog_cli.app import build
from reddog_ledger import Ledger
from reddog_ledger.state.duties import Duty
from reddog_schemas.base import Role
from reddog_schemas.events import Event
from tests.support import ROOT

FOLDER = ROOT / "docs/reference"
MARK = "<!-- The rest of this page is made from the code: python -m tests.docs.reference -->\n"
STANDARD = {"--db", "--by", "--ref", "--approver", "--json"}


def commands(group=None, path="reddog"):
    """Each command, with the words that call it."""
    for name, command in (group or typer.main.get_command(build())).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def example_of(command):
    return command.epilog.splitlines()[-1].strip()


def _commands_page():
    """An argument or option that several commands share is explained once, at the top."""
    uses = Counter(_entry(each) for _, command in commands() for each in _own(command))
    most_used = {}
    for (spelled, explained), count in uses.most_common():
        if count >= 5:
            most_used.setdefault(spelled, explained)
    yield "\n## Common arguments and options\n\nThey mean this unless a command says otherwise.\n"
    yield from (f"- `{spelled}`: {explained}" for spelled, explained in sorted(most_used.items()))
    for path, command in commands():
        yield from _command_section(path, command, most_used.items())


def _command_section(path, command, common):
    own = _own(command)
    usage = [each for each in own if each.param_type_name == "argument" or each.required]
    lines = dict.fromkeys([" ".join([path, *map(_spelled, usage)]), example_of(command)])
    yield f"\n## {path.removeprefix('reddog ')}\n\n{inspect.cleandoc(command.help)}\n"
    yield from ("```text", *lines, "```\n")
    yield from ("- `{}`: {}".format(*_entry(each)) for each in own if _entry(each) not in common)
    also = [each for each in own if _entry(each) in common and each not in usage]
    also += [each for each in command.params if each.opts[0] in STANDARD]
    if shown := [f"`{each.opts[0]}`" for each in also if not getattr(each, "hidden", False)]:
        yield f"- Also {', '.join(shown)}."


def _own(command):
    shown = [each for each in command.params if not getattr(each, "hidden", False)]
    return [each for each in shown if each.opts[0] not in STANDARD]


def _entry(parameter):
    return _spelled(parameter), _explained(parameter)


def _spelled(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar
    return (
        f"{'/'.join(parameter.opts + parameter.secondary_opts)} {parameter.metavar or ''}".strip()
    )


def _explained(parameter):
    default = parameter.default if isinstance(parameter.default, str) else ""
    return parameter.help + f" Default: {default}." * bool(default)


def _events_page():
    yield "\n| Event | Fields |\n|---|---|"
    for event in get_args(Event):
        fields = event.model_fields.items()
        names = [f"`{name}`{'?' * (f.default is None)}" for name, f in fields if name != "type"]
        yield f"| `{event.__name__}` | {', '.join(names)} |"


def _duties_table():
    roles = get_args(Role)
    yield f"\n| May | {' | '.join(roles)} | Needs an approver |\n|---|{':-:|' * (len(roles) + 1)}"
    for duty in Duty:
        marks = [role in duty.roles for role in roles] + [duty.needs_approval]
        yield f"| {duty.words} | {' | '.join('yes' * mark for mark in marks)} |"


def _api_page():
    yield "\n## Functions\n"
    for name in reddog_ledger.__all__:
        if inspect.isfunction(function := getattr(reddog_ledger, name)):
            yield _signature(name, function)
    for module in reddog_ledger.parsing, reddog_ledger.display:
        yield from _module_section(module)
    for heading, name in re.findall(
        r"(?m)^    # (.+)|^    def ([a-z]\w*)", inspect.getsource(Ledger)
    ):
        if heading:
            yield f"\n## {heading}\n"
        elif callable(getattr(Ledger, name)):
            yield _signature(name, getattr(Ledger, name))


def _module_section(module):
    yield f"\n## {module.__name__}\n\n{module.__doc__}\n"
    for name in module.__all__:
        if not inspect.isclass(each := getattr(module, name)):
            yield _signature(name, each)
        else:
            yield f"- `{name}({', '.join(each._fields)})`  \n  {each.__doc__}"


def _signature(name, function):
    signature = inspect.signature(function, eval_str="Ledger." in function.__qualname__)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    call = re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(bare)))
    answer = inspect.formatannotation(signature.return_annotation).strip("'")
    answer = re.sub(r"Annotated\[(\w+), .*", r"\1", re.sub(r"[\w.]+\.", "", answer))
    return f"- `{name}{call} -> {answer}`  \n  {' '.join(function.__doc__.split())}"


PAGES = {
    "commands.md": _commands_page,
    "events.md": _events_page,
    "controls.md": _duties_table,
    "api.md": _api_page,
}


def page(name):
    written = (FOLDER / name).read_text(encoding="utf-8").partition(MARK)[0]
    return written + MARK + "\n".join(PAGES[name]()) + "\n"


if __name__ == "__main__":
    for name in PAGES:
        (FOLDER / name).write_text(page(name), encoding="utf-8")
