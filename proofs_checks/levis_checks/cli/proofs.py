"""`levis prove` and `levis errata`."""

import typer

app = typer.Typer()
