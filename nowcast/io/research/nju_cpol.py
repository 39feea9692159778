"""NJU-CPOL's folders: {dBZ,ZDR,KDP}/1.0km/data_dir_NNN/frame_NNN.npy, with kdpRain beside them."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from nowcast.case import REFLECTIVITY
from nowcast.errors import InputError
from nowcast.geo.axes import Axes, Window
from nowcast.geo.grid import Grid
from nowcast.io.cf_axes import placeholder_times
from nowcast.io.names import natural_order
from nowcast.io.reader import Reader, ReadOptions, Skip
from nowcast.io.research.arrays import mapped
from nowcast.io.scans import Fields, Scan, join_scans, list_scans

_VARIABLES = {"dBZ": REFLECTIVITY, "ZDR": "ZDR", "KDP": "KDP"}
_RAIN = "NJU_CPOL_kdpRain"
_LEVEL = r"\d+(?:\.\d+)?km"
_FRAME = re.compile(rf"/(?:(?:dBZ|ZDR|KDP)/{_LEVEL}|{_RAIN})/data_dir_\d+/frame_\d+\.npy$")
_STEP_MINUTES, _PIXEL_KM = 6.0, 1.0


def _recognises(path: Path, head: bytes) -> bool:
    return _FRAME.search(path.as_posix()) is not None


def _read(paths: Sequence[Path], options: ReadOptions, skip: Skip) -> xr.Dataset:
    """One event. Any of its folders or files brings its other variables and heights with it."""
    radar = [path for path in paths if path.parents[1].name != _RAIN]
    if not radar:
        raise InputError("NJU-CPOL's rain is read with its event; open that event's dBZ folder.")
    first = min(radar, key=lambda path: natural_order(Path(path.parent.name)))
    root, event = first.parents[3], first.parent.name
    for other in sorted({path.parent.name for path in paths} - {event}):
        skip(Path(other), f"It is another event; open it as dBZ/{first.parents[1].name}/{other}.")
    folders = _folders(root, event)
    names = {path.name for path in radar if path.parent.name == event}
    frames = [folders[REFLECTIVITY][0] / name for name in sorted(names)]
    case = join_scans(list_scans(frames, partial(_scans, folders), options, skip), options, skip)
    number = event.rpartition("_")[2]
    return case.assign_attrs(title=f"NJU-CPOL event {number}", event_group=f"nju-cpol-{number}")


def _height_m(level: str) -> float:
    return float(level.removesuffix("km")) * 1000


def _folders(root: Path, event: str) -> dict[str, list[Path]]:
    """For each variable that the event has, its folder at each height."""
    found = [path.parent.name for path in root.glob(f"dBZ/*km/{event}")]
    levels = sorted((name for name in found if re.fullmatch(_LEVEL, name)), key=_height_m)
    if not levels:
        raise InputError(f"The dBZ folder of {event} is missing.")
    folders = {
        ours: [root / theirs / level / event for level in levels]
        for theirs, ours in _VARIABLES.items()
        if any((root / theirs / level / event).is_dir() for level in levels)
    }
    rain = root.parent / _RAIN / event
    return folders | {"rain_rate": [rain]} if rain.is_dir() else folders


def _scans(folders: dict[str, list[Path]], path: Path, options: ReadOptions) -> list[Scan]:
    step, pixel_km = options.step_minutes or _STEP_MINUTES, options.pixel_km or _PIXEL_KM
    rows, columns = mapped(path).shape
    grid = Grid.centred((rows, columns), pixel_km, options.site)

    def level(folder: Path, window: Window) -> np.ndarray:
        file = folder / path.name
        return (mapped(file) if file.is_file() else np.full(grid.shape, np.nan))[window]

    def read(window: Window) -> Fields:
        fields = {n: np.stack([level(f, window) for f in each]) for n, each in folders.items()}
        return {n: values[0] if n == "rain_rate" else values for n, values in fields.items()}

    notes = [
        f"NJU-CPOL holds no times, place or units: frames are taken as {step:g} min apart, pixels "
        f"as {pixel_km:g} km and the top row as north.",
        "In these files 0 means both no echo and not covered; it is read as no echo.",
    ]
    if "rain_rate" in folders:
        notes.append("Its rain is taken as mm/h; it comes from KDP and is no independent truth.")
    (time,) = placeholder_times(np.array([int(path.stem.removeprefix("frame_"))]), step)
    heights = tuple(_height_m(folder.parent.name) for folder in folders[REFLECTIVITY])
    attrs = {"provider": "Nanjing University", "band": "C", "time_is_real": 0}
    axes = Axes(grid.x, grid.y, grid.crs)
    return [Scan(path, time, axes, read, "NJU-CPOL", attrs, tuple(notes), heights)]


READERS = (Reader("NJU-CPOL", _recognises, _read),)
