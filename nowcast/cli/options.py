"""Arguments that several verbs share, and printing a result."""

import functools
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from nowcast.errors import InputError

Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="Files, a folder, or an embedded case.")
]
Out = Annotated[Path | None, typer.Option("--out", "-o", help="Where to write the result.")]
Model = Annotated[str | None, typer.Option("--model", help="A name from `nowcast models`.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
IssueTime = Annotated[
    str | None, typer.Option(help="UTC, as 2016-07-11T21:30. Default: the last scan.")
]

# name: (type, how many numbers it holds if it is a list, help)
_READING = {
    "region": (str, 4, "Crop to WEST,SOUTH,EAST,NORTH, in degrees."),
    "site": (str, 2, "The radar's LON,LAT, for files that hold none."),
    "units": (str, 0, "For bare arrays and pictures: dBZ, mm/h or K."),
    "scale": (str, 2, "LOW,HIGH: the values of the lowest and the highest code."),
    "step_minutes": (float, 0, "Minutes between frames that carry no time."),
    "pixel_km": (float, 0, "Pixel size, for bare arrays or for gridding."),
    "wavelength_um": (float, 0, "The satellite channel, in micrometres."),
    "range_km": (float, 0, "How far from the radar to grid, up to 460."),
}


def numbers(text: str, option: str, count: int | None = None) -> tuple[float, ...]:
    """A comma-separated option's numbers."""
    try:
        values = tuple(map(float, text.replace(",", " ").split()))
    except ValueError:
        values = ()
    if not values or count not in (None, len(values)):
        wanted = f"{count} numbers" if count else "numbers"
        raise InputError(f"--{option} takes {wanted} separated by commas, not '{text}'.")
    return values


def with_reading_options(verb: Callable[..., None]) -> Callable[..., None]:
    """Give a verb the reading flags; its `reading` parameter gets them as `open_case` keywords."""

    @functools.wraps(verb)
    def command(**given: Any) -> None:
        reading = {}
        for name, (_, count, _) in _READING.items():
            if (value := given.pop(name)) is not None:
                reading[name] = numbers(value, name, count) if count else value
        verb(**given, reading=reading)

    own = [p for p in inspect.signature(verb).parameters.values() if p.name != "reading"]
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=typer.Option(None, help=text),
            annotation=kind,
        )
        for name, (kind, _, text) in _READING.items()
    ]
    vars(command)["__signature__"] = inspect.Signature([*own, *flags])
    return command


def print_json(content: Any) -> None:
    """Strict JSON: NaN becomes null, numpy values become plain ones, times become text."""
    loose = json.dumps(content, default=_plain)
    strict = json.loads(loose, parse_constant=lambda _: None)
    typer.echo(json.dumps(strict, indent=1, ensure_ascii=False))


def _plain(value: Any) -> Any:
    import numpy as np

    if not isinstance(value, np.ndarray | np.generic):
        return str(value)
    if value.dtype.kind == "M":
        text = np.datetime_as_string(np.asarray(value), "s", timezone="UTC")
        return np.where(np.isnat(value), np.array(None), text).tolist()
    return value.tolist()
