"""Evidence for one hand, to hand to a patron or a regulator."""

import typer

app = typer.Typer()
