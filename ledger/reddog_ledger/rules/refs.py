"""Refs, which make a command safe to repeat. A digest is stored data, so its terms never change."""

import json
from hashlib import sha256

from reddog_ledger.errors import BadInput
from reddog_ledger.text import free_text
from reddog_schemas.base import Shape
from reddog_schemas.record import Ref

MAX_REF = 200
PAPER_REFS = "paper:"
"""Imports keep a ref for each slip and hand under this prefix, which nobody else may use."""


def stamp_of(ref: str | None, request: object) -> Ref | None:
    return None if ref is None else Ref(key=_checked_ref(ref), digest=digest_of(request))


def digest_of(request: object) -> str:
    return sha256(json.dumps(request, sort_keys=True, default=_plain).encode()).hexdigest()


def _plain(value: object) -> object:
    return value.model_dump(mode="json") if isinstance(value, Shape) else str(value)


def _checked_ref(ref: str) -> str:
    if free_text(ref, "ref", limit=MAX_REF, required=True).startswith(PAPER_REFS):
        raise BadInput("bad_ref", f"A ref cannot begin with '{PAPER_REFS}'.", "Choose another.")
    return ref
