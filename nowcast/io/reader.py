"""What every reader is given and must provide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import xarray as xr


@dataclass(frozen=True)
class ReadOptions:
    """What the user states about the files. None is "not stated"."""

    region: tuple[float, float, float, float] | None = None  # west, south, east, north
    site: tuple[float, float] | None = None  # longitude, latitude
    units: str | None = None
    scale: tuple[float, float] | None = None  # the values of the lowest and the highest code
    step_minutes: float | None = None
    pixel_km: float | None = None
    wavelength_um: float | None = None
    range_km: float | None = None


Skip = Callable[[Path, str], None]


@dataclass(frozen=True)
class Reader:
    """One format. Paths are plain local files, already unpacked, with their original names.

    `recognises` gets a path and its first 4096 bytes. `read` gets every file that was recognised,
    reports each unusable one to `skip` with a sentence, and returns one checked case.
    """

    name: str
    recognises: Callable[[Path, bytes], bool]
    read: Callable[[Sequence[Path], ReadOptions, Skip], xr.Dataset]
