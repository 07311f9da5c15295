"""A refusal as an HTTP response."""

from fastapi import Request, Response

from reddog_ledger import BadInput, LedgerError, Unusable

_OF_KIND = {BadInput.exit_status: 400, Unusable.exit_status: 503}
_OF_CODE = {
    **dict.fromkeys(["bad_token", "staff_required", "pin_required"], 401),
    **dict.fromkeys(["wrong_pin", "not_permitted", "wrong_terminal", "staff_disabled"], 403),
    "request_too_large": 413,
    "too_many_tries": 429,
    "unexpected_fault": 500,
}


def status_of(error: LedgerError) -> int:
    return _OF_CODE.get(error.code) or _OF_KIND.get(error.exit_status, 409)


def answer_with(error: LedgerError, status: int | None = None) -> Response:
    status = status or status_of(error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(error.report().model_dump_json(), status, headers, "application/json")


def no_such_route(_: Request, error: Exception) -> Response:
    hint = "Check that both ends run the same version. /openapi.json lists the routes."
    refusal = BadInput("bad_request", "The server has no such route.", hint)
    response = answer_with(refusal, getattr(error, "status_code", 404))
    response.headers.update(getattr(error, "headers", None) or {})
    return response
