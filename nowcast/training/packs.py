"""Cases as one byte a pixel on disk, so that an archive larger than memory can be sampled."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from nowcast import settings
from nowcast.case import MINUTE, Kind, kind_of, read_frames, step_minutes
from nowcast.errors import InputError
from nowcast.forecasting.resampling import resample
from nowcast.forecasting.tasks import fitted_shape, scaling_of
from nowcast.geo.grid import Grid
from nowcast.io.folders import CaseEntry
from nowcast.io.opening import open_case
from nowcast.storage import atomic_path

FORMAT_VERSION = 1
FULL_SCALE = 140  # the code of a scaled value of 1: half a dBZ a code
NO_DATA = 255
_LONGEST_GAP_STEPS = 40
_SCANS_AT_ONCE = 8


@dataclass(frozen=True, eq=False)
class Pack:
    entry: CaseEntry
    path: Path
    slots: np.ndarray  # for each regular step, its scan's index, or -1 in a gap
    step_minutes: float
    pixel_km: float

    def codes(self) -> np.ndarray:
        """(scan, y, x), mapped anew for each use: an archive has more cases than open files."""
        return np.asarray(np.load(self.path, mmap_mode="r"))


def pack_case(entry: CaseEntry, kind: Kind, trained_km: Sequence[float] | None) -> Pack:
    with open_case(entry.path) as case:
        step = step_minutes(case)
        if kind_of(case) != kind or step is None:
            raise InputError(f"{entry.path.name} is not a {kind} sequence.")
        grid = Grid.of(case)
        shape = fitted_shape(grid.shape, grid.pixel_km, trained_km, kind)
        path = _pack_path(entry.path, shape)
        if not path.exists():
            _write(case, shape, path)
        jumps = np.rint(np.diff(case["time"].values) / MINUTE / step).clip(0, _LONGEST_GAP_STEPS)
    places = np.cumsum([0, *jumps]).astype(int)
    slots = np.full(places[-1] + 1, -1)
    slots[places] = np.arange(len(places))
    return Pack(entry, path, slots, step, grid.pixel_km * grid.shape[0] / shape[0])


def _pack_path(source: Path, shape: tuple[int, int]) -> Path:
    changed = source.stat()
    identity = (FORMAT_VERSION, str(source.resolve()), changed.st_size, changed.st_mtime_ns, shape)
    name = hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
    return settings.cache_dir() / "training" / f"{name}.npy"


def _write(case: xr.Dataset, shape: tuple[int, int], path: Path) -> None:
    count = case.sizes["time"]
    with atomic_path(path) as draft:
        codes = np.lib.format.open_memmap(draft, "w+", np.uint8, (count, *shape))
        for start in range(0, count, _SCANS_AT_ONCE):
            frames = read_frames(case, range(start, min(start + _SCANS_AT_ONCE, count)))
            unit = scaling_of(case).for_network(resample(frames, shape, kind_of(case) == "radar"))
            codes[start : start + len(unit)] = np.nan_to_num(
                np.rint(unit * FULL_SCALE), nan=NO_DATA
            )
        codes.flush()
        del codes  # Windows can't move a file that is still mapped
