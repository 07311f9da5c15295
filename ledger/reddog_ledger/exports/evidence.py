"""The evidence file: JSON, or a page that carries the same JSON."""

import html
import json
import re
from collections.abc import Callable
from typing import TypeVar

from pydantic import ValidationError

from reddog_ledger.audit.exhibits import repeated_key
from reddog_ledger.errors import UPGRADE
from reddog_ledger.files.output import File
from reddog_ledger.files.reading import read_text
from reddog_ledger.proof.checkpoint import parse_checkpoint
from reddog_ledger.proof.seal import Page, read_seal
from reddog_schemas.answers.evidence import Bundle, Evidence
from reddog_schemas.errors import BadInput
from reddog_schemas.text import first_fault, quoted

MEGABYTES = 20
# The largest real evidence has fewer JSON values. The limit bounds the parser's time and memory.
_MOST_VALUES = 700_000
_IN_A_PAGE = '<pre id="reddog-evidence">'

F = TypeVar("F", Evidence, Bundle)


def as_json(proofs: Evidence | Bundle) -> str:
    """Write it in ASCII, so that no change of encoding in transit can alter a record."""
    return json.dumps(proofs.model_dump(mode="json"), indent=1) + "\n"


def read_evidence(file: File) -> tuple[Evidence, Page | None]:
    """The evidence, and the page that it came out of, if any."""
    text = read_text(file, "evidence", MEGABYTES).strip()
    page = read_seal(text) if text.startswith("<") else None
    return parse(Evidence, _out_of_page(file, text) if page else text, file, _malformed), page


def parse(shape: type[F], text: str, file: File, malformed: Callable[[File, str], BadInput]) -> F:
    if sum(map(text.count, ",[{")) > _MOST_VALUES:
        raise malformed(file, "it holds too many values")
    try:
        proofs: F = shape.model_validate_json(text)
    except ValidationError as error:
        if newer := re.search(r'"format": ?"(reddog-[a-z]{1,9}/(?!1")[0-9]{1,9})"', text):
            cause = f"{file} is in the format {newer[1]}, which this version does not read."
            raise BadInput("newer_format", cause, UPGRADE) from None
        raise malformed(file, first_fault(error)) from None
    if key := repeated_key(text):
        raise malformed(file, f"it has the key {quoted(key)} twice")
    try:
        parse_checkpoint(proofs.checkpoint)
        for each in filter(None, (proofs.since, *proofs.cosigned)):
            parse_checkpoint(each.checkpoint)
    except BadInput:
        raise malformed(file, "a checkpoint in it is damaged") from None
    return proofs


def _out_of_page(file: File, page: str) -> str:
    if page.count(_IN_A_PAGE) != 1:
        raise _malformed(file, "the page does not carry one set of records")
    escaped = page.partition(_IN_A_PAGE)[2].partition("<")[0]
    try:
        return html.unescape(escaped)
    except ValueError:
        raise _malformed(file, "the records in the page are damaged") from None


def _malformed(file: File, why: str) -> BadInput:
    return BadInput(
        "bad_evidence",
        f"{file} is not an evidence file ({why}).",
        "Use the file just as reddog evidence wrote it, or ask the house for it again.",
    )
