"""The pages' styles and script, which are all that they load."""

from importlib.resources import files

from fastapi import FastAPI, Request, Response

from reddog_ledger.display import report_style

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def add_routes(app: FastAPI) -> None:
    _add(app, "report.css", report_style())
    for file in (files(__package__) / "static").iterdir():
        if file.name.rpartition(".")[2] in _TYPES:
            _add(app, file.name, file.read_text("utf-8"))


def _add(app: FastAPI, name: str, text: str) -> None:
    async def route(_: Request) -> Response:
        return Response(text, media_type=_TYPES[name.rpartition(".")[2]])

    app.add_route(f"/static/{name}", route)
