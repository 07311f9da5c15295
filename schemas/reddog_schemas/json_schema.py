"""JSON Schema for programs in other languages: python -m reddog_schemas.json_schema FOLDER"""

import json
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated

from pydantic import Field, TypeAdapter
from pydantic.json_schema import models_json_schema

from reddog_schemas import answers
from reddog_schemas.base import Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.record import Record

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def documents() -> dict[str, str]:
    """The text of each file by its name: the record, a command, and each module of answers."""
    schemas = {
        "record": Record.model_json_schema(),
        "command": TypeAdapter(Annotated[AnyCommand, Field(discriminator="type")]).json_schema(),
    }
    for found in iter_modules(answers.__path__):
        module = import_module(f"{answers.__name__}.{found.name}")
        shapes = [
            each
            for each in vars(module).values()
            if isinstance(each, type) and issubclass(each, Shape)
            if each.__module__ == module.__name__
        ]
        schemas[found.name] = models_json_schema([(each, "serialization") for each in shapes])[1]
    return {
        f"{name}.json": json.dumps(_DIALECT | schema, indent=1, sort_keys=True) + "\n"
        for name, schema in schemas.items()
    }


if __name__ == "__main__":
    for name, text in documents().items():
        Path(sys.argv[1], name).write_text(text, encoding="utf-8")
