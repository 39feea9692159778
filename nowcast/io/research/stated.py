"""Making a case of frames whose units, scale, times or pixel size the user has to state."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from nowcast.case import TEMPERATURE, with_assumptions
from nowcast.errors import InputError
from nowcast.geo.axes import Axes, Window, check_shape
from nowcast.geo.grid import Grid
from nowcast.io.cf_axes import placeholder_times
from nowcast.io.names import natural_order, time_in_name
from nowcast.io.reader import Reader, ReadOptions, Skip
from nowcast.io.scans import Fields, Scan, join_scans, list_scans, reason_for
from nowcast.io.units import MissingOptions, Quantity, quantity

_SAMPLE_FRAMES = 24
_PLAUSIBLE = {"DBZH": (1.01, 110), TEMPERATURE: (150, 400)}  # a sequence's highest value


@dataclass(frozen=True)
class Frame:
    """A 2-D array in a file, and whatever the file does say about it."""

    path: Path
    shape: tuple[int, int]
    read: Callable[[Window], np.ndarray]  # float, NaN for no data
    top_code: int | None = None  # 255 or 65535 where the values are surely codes
    units: str | None = None
    time: np.datetime64 | None = None
    axes: Axes | None = None
    attrs: Mapping[str, Any] = field(default_factory=dict)


ListFrames = Callable[[Path, ReadOptions], Sequence[Frame]]


def frame_reader(
    name: str, recognises: Callable[[Path, bytes], bool], frames: ListFrames
) -> Reader:
    def read(paths: Sequence[Path], options: ReadOptions, skip: Skip) -> xr.Dataset:
        ordered = sorted(paths, key=lambda path: natural_order(Path(path.name)))
        return _join(list_scans(ordered, frames, options, skip), options, skip)

    return Reader(name, recognises, read)


def _join(frames: Sequence[Frame], options: ReadOptions, skip: Skip) -> xr.Dataset:
    times, time_note = _own_times(frames)
    _require_options(frames, options, has_times=times is not None)
    attrs: dict[str, Any] = {}
    if times is None:
        frames = _first_sequence(frames, skip)
        times = placeholder_times(_frame_numbers(frames), options.step_minutes or 0)
        attrs["time_is_real"] = 0
    stated_units = next((frame.units for frame in frames if frame.units), options.units)
    measured = quantity(stated_units or "", minutes=options.step_minutes)
    if measured.variable == TEMPERATURE and options.wavelength_um:
        attrs["wavelength_um"] = options.wavelength_um
    decode, scale_note = _decoder(frames, measured, options, skip)

    def read(frame: Frame, window: Window) -> Fields:
        return measured.fields(decode(frame, frame.read(window)))

    scans = [
        Scan(
            frame.path,
            time,
            frame.axes or _bare_axes(frame.shape, options),
            partial(read, frame),
            frame.units or stated_units or "",
            {**frame.attrs, **attrs},
        )
        for frame, time in zip(frames, times, strict=True)
    ]
    notes = [time_note, scale_note, *measured.assumptions]
    if frames[0].axes is None:
        notes.append(
            f"Pixels are {options.pixel_km:g} km, as stated; the top row is taken as north."
        )
    return with_assumptions(join_scans(scans, options, skip), *filter(None, notes))


def _require_options(frames: Sequence[Frame], options: ReadOptions, has_times: bool) -> None:
    needed = {
        "units": not any(frame.units for frame in frames),
        "scale": any(frame.top_code for frame in frames),
        "step_minutes": not has_times,
        "pixel_km": any(frame.axes is None for frame in frames),
    }
    missing = tuple(name for name, need in needed.items() if need and not getattr(options, name))
    if missing:
        raise MissingOptions(f"{frames[0].path.name} doesn't say what its numbers mean", missing)


def _own_times(frames: Sequence[Frame]) -> tuple[list[Any] | np.ndarray | None, str]:
    if all(frame.time is not None for frame in frames):
        return [frame.time for frame in frames], ""
    named = [time_in_name(frame.path.name) for frame in frames]
    one_each = len({frame.path for frame in frames}) == len(frames)
    if one_each and None not in named and (len(set(named)) > 1 or len(frames) == 1):
        return named, "The times are those in the file names, taken as UTC."
    return None, "The files hold no times, so the dates are placeholders at the stated step."


def _first_sequence(frames: Sequence[Frame], skip: Skip) -> Sequence[Frame]:
    """Names that repeat in several folders are several events, which must not run together."""
    paths = {frame.path for frame in frames}
    if len({path.name for path in paths}) == len(paths):
        return frames
    folder = min((path.parent for path in paths), key=natural_order)
    for other in sorted({path.parent for path in paths} - {folder}):
        skip(other, f"It is another sequence than {folder.name}; open it on its own.")
    return [frame for frame in frames if frame.path.parent == folder]


def _frame_numbers(frames: Sequence[Frame]) -> np.ndarray:
    """The files' own count where they have one, so that a missing frame leaves a gap."""
    found = [re.findall(r"\d{1,9}", frame.path.stem) for frame in frames]
    numbers = np.array([int(digits[-1]) if digits else -1 for digits in found])
    steps = np.sort(np.diff(numbers))
    counted = steps.size and steps[0] == 1 and steps[(steps.size - 1) // 2] == 1
    return numbers - numbers[0] if counted else np.arange(len(frames))


def _decoder(
    frames: Sequence[Frame], measured: Quantity, options: ReadOptions, skip: Skip
) -> tuple[Callable[[Frame, np.ndarray], np.ndarray], str]:
    """From stored numbers to the stated units, and a sentence that says how."""
    if frames[0].units and not frames[0].top_code:
        return lambda frame, values: values, ""
    top = frames[0].top_code or _highest(frames, skip)
    if options.scale is None:
        low, high = _PLAUSIBLE[measured.variable]
        as_read = float(measured.convert(np.array([top], np.float32))[0])
        if top and not low <= as_read <= high and not measured.assumptions:
            what = f"Values that peak at {top:g} aren't plain {options.units}"
            raise MissingOptions(what, ("scale",))
        return lambda frame, values: values, f"The values are in {options.units}, as stated."
    first, last = options.scale
    full = next((code for code in (1, 255, 65535) if top < 1.5 * code), 65535)

    def decode(frame: Frame, values: np.ndarray) -> np.ndarray:
        if np.nanmax(values, initial=0) >= 1.5 * full or frame.top_code not in (None, full):
            raise InputError(f"Its values aren't codes from 0 to {full}, as the others' are.")
        return first + values * ((last - first) / full)

    units = options.units or frames[0].units
    return decode, f"Codes 0 to {full} stand for {first:g} to {last:g} {units}, as stated."


def _highest(frames: Sequence[Frame], skip: Skip) -> float:
    highest = 0.0
    for frame in frames[:: -(-len(frames) // _SAMPLE_FRAMES)]:
        try:
            values = frame.read((slice(None), slice(None)))
        except Exception as error:
            skip(frame.path, reason_for(error))
        else:
            highest = float(np.max(values, initial=highest, where=np.isfinite(values)))
    return highest


def _bare_axes(shape: tuple[int, int], options: ReadOptions) -> Axes:
    check_shape(shape)
    grid = Grid.centred(shape, options.pixel_km or 0, options.site)
    return Axes(grid.x, grid.y, grid.crs)
