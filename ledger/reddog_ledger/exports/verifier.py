"""The verifier for a browser: one page that needs nothing else, and knows nothing of any house."""

import os
from hashlib import sha256
from importlib.resources import files

from pydantic.json_schema import models_json_schema

from reddog_ledger.exports.endings import checked_ending
from reddog_ledger.exports.pages import render_page
from reddog_ledger.files.output import PUBLIC, File, write_text
from reddog_ledger.proof.note import to_base64
from reddog_schemas.answers.evidence import Bundle, Evidence, VerifierWritten
from reddog_schemas.record import Record

_SCRIPTS = (
    *("bytes", "shapes", "tree", "notes", "hand", "signatures", "evidence"),
    *("zip", "totals", "bundle", "drawing", "forms"),
)
"""The scripts share one scope, and each uses only those before it."""


def write_verifier(file: File) -> VerifierWritten:
    """Write the page that checks evidence and bundles in a browser, with no network."""
    checked_ending(file, "The verifier", [".html"])
    folder = files("reddog_ledger.exports") / "templates" / "verifier"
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
