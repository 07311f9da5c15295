"""A library may change its private names in any release. Ruff checks only the use of attributes."""

import ast
import inspect
from importlib import import_module
from pkgutil import walk_packages

import reddog_cli
from tests.support import ROOT


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def imported_by(node):
    within = [node.module] if isinstance(node, ast.ImportFrom) else []
    return [".".join([*within, alias.name]) for alias in node.names]


def test_the_source_imports_no_private_name():
    private = [
        f"{file.name}: {name}"
        for folder in ("cli", "ledger", "schemas")
        for file in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in imported_by(node)
        if any(map(is_private, name.split("."))) and not name.startswith("reddog_")
    ]
    assert not private


def test_no_class_of_the_cli_overrides_a_private_method_of_a_library():
    names = {found.name for found in walk_packages(reddog_cli.__path__, "reddog_cli.")}
    overridden = [
        f"{ours.__name__}.{name}"
        for module in map(import_module, names - {"reddog_cli.__main__"})
        for _, ours in inspect.getmembers(module, inspect.isclass)
        if ours.__module__ == module.__name__
        for name, member in vars(ours).items()
        if is_private(name) and inspect.isfunction(member)
        if any(name in vars(b) for b in ours.__mro__ if not b.__module__.startswith("reddog_"))
    ]
    assert not overridden
