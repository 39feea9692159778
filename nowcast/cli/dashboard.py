"""`nowcast` without a verb: serve the app."""

import os
from pathlib import Path
from typing import Annotated

import typer

from nowcast.errors import InputError
from nowcast.settings import APP_DIR

Cases = Annotated[Path | None, typer.Option(help="A folder of your own cases, for the gallery.")]
Borders = Annotated[
    Path | None, typer.Option(help="GeoJSON or a shapefile to draw in place of our borders.")
]
Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 8501.")
]
Address = Annotated[
    str, typer.Option(help="0.0.0.0 serves your network, which then sees the cases folder only.")
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Don't open a browser.")]


def dashboard(
    context: typer.Context,
    cases: Cases = None,
    borders: Borders = None,
    port: Port = None,
    address: Address = "127.0.0.1",
    no_browser: NoBrowser = False,
) -> None:
    """See what each nowcasting model said about a storm. Without a command, opens the app."""
    if cases is not None:
        if not cases.expanduser().is_dir():
            raise InputError(f"The cases folder {cases} does not exist.")
        os.environ["NOWCAST_CASES"] = str(cases.expanduser().resolve())
    if borders is not None:
        from nowcast.geo.borders import read_borders

        read_borders(borders.expanduser())
        os.environ["NOWCAST_BORDERS"] = str(borders.expanduser().resolve())
    if context.invoked_subcommand is None:
        _serve(address, port, no_browser)


def _serve(address: str, port: int | None, no_browser: bool) -> None:
    from streamlit.web import cli

    flags = [f"--server.address={address}"]
    if port is not None:
        flags.append(f"--server.port={port}")
    if no_browser:
        flags.append("--server.headless=true")
    cli.main(["run", str(APP_DIR / "app.py"), *flags], prog_name="streamlit")
