"""Exports, backups and restoring from them."""

import typer

app = typer.Typer()
