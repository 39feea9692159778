"""`nowcast convert`: say what files hold, and save them as one case."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from nowcast.cli.options import AsJson, Inputs, Out, print_json, with_reading_options
from nowcast.errors import InputError

if TYPE_CHECKING:
    import xarray as xr


@with_reading_options
def convert(
    inputs: Inputs, out: Out = None, as_json: AsJson = False, *, reading: dict[str, Any]
) -> None:
    """Say what files hold; with -o, save them as one .nc, .zarr or .tif."""
    from nowcast.io.opening import open_case
    from nowcast.io.saving import save_case

    if out and out.expanduser().resolve() in (Path(p).expanduser().resolve() for p in inputs):
        raise InputError(f"{out.name} is an input; write the result under another name.")
    case = open_case(inputs, **reading)
    print_summary(case, save_case(case, out) if out else None, as_json)


def print_summary(case: "xr.Dataset", path: Path | None, as_json: bool) -> None:
    from nowcast.io.summary import summarise

    summary = summarise(case)
    if as_json:
        print_json(asdict(summary) | {"path": path})
        return
    lines = [*summary.rows().items()]
    lines += [("Assumed", sentence) for sentence in summary.assumptions]
    lines += [("Skipped", line) for line in summary.skipped]
    lines += [("Saved", str(path))] if path else []
    for text in (summary.title, *(f"  {label:<10}{value}" for label, value in lines)):
        # Titles and names come from the files, which must not steer the terminal.
        typer.echo("".join(letter if letter.isprintable() else " " for letter in text))
