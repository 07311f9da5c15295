"""Self-contained HTML pages. Every value is escaped unless a template says otherwise."""

import os
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from pydantic.json_schema import models_json_schema

from reddog_ledger.documents.files import PUBLIC, File, checked_ending, write_text
from reddog_ledger.proof.notes import to_base64
from reddog_schemas.answers.evidence import Bundle, Evidence, VerifierWritten
from reddog_schemas.money import format_money
from reddog_schemas.record import Record

_SCRIPTS = (
    *("bytes", "shapes", "tree", "notes", "hand", "signatures", "evidence"),
    *("zip", "totals", "bundle", "drawing", "forms"),
)
"""The scripts share one scope, and each uses only those before it."""


def render_page(template: str, **values: object) -> str:
    return str(_environment().get_template(template).render(values))


@cache
def _environment() -> Any:
    """One environment is kept, as compiling a template takes far longer than filling it."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("reddog_ledger.documents"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["money"] = format_money
    return environment


def write_verifier(file: File) -> VerifierWritten:
    """Write the page that checks evidence and bundles in a browser, with no network."""
    checked_ending(file, "The verifier", [".html"])
    folder = files("reddog_ledger.documents") / "templates" / "verifier"
    parts = ((folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    script = "\n".join(['\n"use strict";\n', *parts])
    _, schemas = models_json_schema([(shape, "validation") for shape in (Record, Evidence, Bundle)])
    page = render_page(
        "verifier.html",
        script=script,
        script_hash=to_base64(sha256(script.encode()).digest()),
        schemas=schemas["$defs"],
    )
    write_text(file, page, PUBLIC)
    return VerifierWritten(file=os.fspath(file), sha256=sha256(page.encode()).hexdigest())
