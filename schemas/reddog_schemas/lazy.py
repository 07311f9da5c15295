"""Import a package's modules at their first use, so that a shell command starts quickly."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def submodules(package: str) -> Callable[[str], ModuleType]:
    """Make a package's `__getattr__`. Python keeps each module, and so asks for it only once."""

    def load(name: str) -> ModuleType:
        if not (name.isidentifier() and find_spec(f"{package}.{name}")):
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return import_module(f"{package}.{name}")

    return load
