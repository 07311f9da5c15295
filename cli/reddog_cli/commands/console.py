"""The dealer's console."""

import typer

app = typer.Typer()
