"""The staff's pages and the players' display. They show answers, and hold no rule."""

from fastapi import FastAPI

from reddog_cli.server.pages import cage, display, files, office, pit, rendering, sign_in
from reddog_cli.server.pages.routing import staff_route

VIEWS = cage.VIEWS | pit.VIEWS | office.VIEWS | files.VIEWS | sign_in.VIEWS


def add_routes(app: FastAPI) -> None:
    rendering.add_asset_routes(app)
    display.add_route(app)
    for path, view in VIEWS.items():
        app.add_route(path, staff_route(view), ["GET", "POST"])
