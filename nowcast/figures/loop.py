"""What a loop shows: panels of fields on one grid and one clock, with shapes drawn over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from nowcast.case import TimeLike, as_utc, main_variable, read_frames
from nowcast.figures.colours import Scale

MAX_FRAMES = 150
_MAX_PIXELS_LOADED = 100_000_000
_LEAST_FRAMES = 17  # the desk's usual past, the issue scan, and every lead


@dataclass(frozen=True, eq=False)
class Shape:
    """A vector overlay in the grid's metres, shown on the frames from `start` to `end`.

    For arrows, `x` and `y` are shaped (n, 2): tail, then head. Shapes that name a `layer` can be
    switched off together.
    """

    kind: Literal["line", "polygon", "marker", "arrows"]
    x: ArrayLike
    y: ArrayLike
    colour: str = "#ffffff"
    label: str = ""
    layer: str = ""
    start: TimeLike | None = None
    end: TimeLike | None = None
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Panel:
    """One map. `field` is (time, y, x), or (y, x) for a still; without one, `message` shows.

    A field with an `issue_time` coordinate is stamped as a forecast, with its lead; `captions`
    replace the stamps, one a frame, and `is_forecast` gives any field a forecast's mark.
    Before its first frame the panel shows `lead_in`'s.
    """

    title: str
    field: xr.DataArray | None
    scale: Scale
    colour: str | None = None
    lead_in: "Panel | None" = None
    shapes: Sequence[Shape] = ()
    captions: Sequence[str] = ()
    message: str = ""
    is_forecast: bool = False


@dataclass(frozen=True, eq=False)
class Loop:
    """`case` gives the grid, the labels and the radar's site; frames come from the panels alone.

    `clock` says what the times are where they aren't valid times, such as "Issued".
    """

    case: xr.Dataset
    panels: Sequence[Panel]
    issue_time: TimeLike | None = None
    shapes: Sequence[Shape] = ()
    title: str | None = None
    time_zone: str | None = None
    clock: str = ""


def observation(
    case: xr.Dataset,
    around: TimeLike | None = None,
    *,
    before: int = MAX_FRAMES,
    after: int = MAX_FRAMES,
    variable: str | None = None,
    height: float | None = None,
) -> xr.DataArray:
    """The scans around a time (default: the first), loaded as (time, y, x).

    A case too long to play whole gives a window, and the loop says so. Without a `variable` this
    is the field that is forecast and scored; `height` picks a level in metres.
    """
    times = case["time"].values
    centre = (
        0 if around is None else max(0, int(np.searchsorted(times, as_utc(around), "right")) - 1)
    )
    wanted = range(max(0, centre - before), min(len(times), centre + after + 1))
    room = _MAX_PIXELS_LOADED // (case.sizes["y"] * case.sizes["x"])
    scans = wanted[
        window(len(wanted), centre - wanted[0], min(MAX_FRAMES, max(room, _LEAST_FRAMES)))
    ]
    if variable is None and height is None:
        values = read_frames(case, scans)
    else:
        chosen = case[variable or main_variable(case)].isel(time=slice(scans.start, scans.stop))
        if "height" in chosen.dims:
            chosen = (
                chosen.isel(height=0)
                if height is None
                else chosen.sel(height=height, method="nearest")
            )
        values = chosen.values
    coords = {"time": times[scans.start : scans.stop], "y": case["y"].values, "x": case["x"].values}
    field = xr.DataArray(values, coords, ("time", "y", "x"))
    if len(scans) < len(wanted):
        field.attrs["note"] = f"Scans {scans.start + 1}–{scans.stop} of {len(times)}"
    return field


def window(count: int, centre: int, size: int) -> slice:
    """At most `size` of `count` items, with `centre` as far through them as through the whole."""
    start = max(0, min(centre - round(size * centre / count), count - size))
    return slice(start, min(count, start + size))
