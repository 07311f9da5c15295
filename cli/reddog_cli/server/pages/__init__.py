"""The pages for the pit, the cage and a table's display. They show answers, and hold no rule."""

from fastapi import FastAPI

from reddog_cli.server.pages import browser, cage, floor, rendering


def add_routes(app: FastAPI) -> None:
    rendering.add_asset_routes(app)
    browser.add_sign_in_routes(app)
    floor.add_pit_routes(app)
    floor.add_display_routes(app)
    cage.add_routes(app)
