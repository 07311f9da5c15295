"""The API's OpenAPI description, made from the same shapes that check the requests."""

import json
from functools import cache
from importlib.metadata import version
from typing import Any, Literal

from pydantic import TypeAdapter

from reddog_ledger.serving import SESSION_HEADER, SIGN_IN, SignIn, endpoints
from reddog_schemas.answers.errors import ErrorAnswer
from reddog_schemas.answers.terminals import StaffSession

_ABOUT = (
    "Amounts are integers of cents. Every command takes a ref: sent again with the same ref, it"
    " writes nothing and gives its first answer."
)
_SECURITY = {
    "terminal": {"type": "http", "scheme": "bearer"},
    "staff": {"type": "apiKey", "in": "header", "name": SESSION_HEADER},
}
_IN: Literal["validation"] = "validation"
_OUT: Literal["serialization"] = "serialization"


@cache
def document() -> bytes:
    routes: list[tuple[str, str, Any, Any]] = [
        (SIGN_IN, "Sign a member of staff in at this terminal.", SignIn, StaffSession),
        *((each.path, each.about, each.body, each.answer) for each in endpoints()),
    ]
    wanted: list[Any] = [("error", _OUT, TypeAdapter(ErrorAnswer))]
    for path, _, body, answer in routes:
        wanted += [(path, _IN, TypeAdapter(body)), (path, _OUT, TypeAdapter(answer))]
    schemas, shared = TypeAdapter.json_schemas(wanted, ref_template="#/components/schemas/{model}")
    paths = {
        path: {
            "post": {
                "operationId": path.removeprefix("/api/").replace("/", "-"),
                "description": about,
                "security": [{"terminal": []} | ({} if path == SIGN_IN else {"staff": []})],
                "requestBody": {"required": True, **_json(schemas[path, _IN])},
                "responses": {
                    "200": {"description": "The answer.", **_json(schemas[path, _OUT])},
                    "default": {"description": "A refusal.", **_json(schemas["error", _OUT])},
                },
            }
        }
        for path, about, _, _ in routes
    }
    described = {
        "openapi": "3.1.0",
        "info": {"title": "reddog", "version": version("reddog-ledger"), "description": _ABOUT},
        "paths": paths,
        "components": {"schemas": shared["$defs"], "securitySchemes": _SECURITY},
    }
    # The format `time` demands an offset, and the hour at which a gaming day starts has none.
    return json.dumps(described).replace('"format": "time"', '"format": "time-local"').encode()


def _json(schema: object) -> dict[str, object]:
    return {"content": {"application/json": {"schema": schema}}}
