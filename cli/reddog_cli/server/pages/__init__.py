"""The pages for the pit, the cage and a table's display. They show answers, and hold no rule."""

from fastapi import FastAPI

from reddog_cli.server.pages import assets, cage, display, pit, sign_in


def add_routes(app: FastAPI) -> None:
    for page in assets, sign_in, pit, cage, display:
        page.add_routes(app)
