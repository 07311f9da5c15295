"""Paper sheets, typed up later."""

import typer

app = typer.Typer()
