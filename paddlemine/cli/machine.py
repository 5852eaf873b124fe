"""demo, setup, doctor and stock."""

import typer

app = typer.Typer()
