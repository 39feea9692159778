"""The `nowcast` command. Verb modules import the science inside their functions, to start fast."""

import sys
from importlib import import_module

import typer

from nowcast.cli import dashboard
from nowcast.errors import InputError

# Each verb is the function of that name in the module of that name.
VERBS = (
    "convert",
    "fetch",
    "forecast",
    "verify",
    "squall",
    "rain",
    "explain",
    "report",
    "watch",
    "train",
    "models",
)


def build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(dashboard.dashboard)
    for verb in VERBS:
        app.command(verb)(getattr(import_module(f"nowcast.cli.{verb}"), verb))
    return app


def main() -> None:
    try:
        build_app()(prog_name="nowcast")
    except InputError as error:
        typer.echo(f"nowcast: {error}", err=True)
        sys.exit(1)
