"""Joining scans from many files into one case: one grid, time order, lazy when long."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
import xarray as xr

from nowcast.caching import BoundedCache
from nowcast.case import TEMPERATURE, VARIABLES, with_assumptions
from nowcast.errors import InputError
from nowcast.geo.axes import Axes, Window
from nowcast.geo.grid import Grid, make_case
from nowcast.geo.regrid import Regridder
from nowcast.geo.target_grid import target_grid
from nowcast.io.reader import Reader, ReadOptions, Skip

Fields = dict[str, np.ndarray]
Listed = TypeVar("Listed")

MAX_SCANS = 500_000  # in one file
DAMAGED = "The file is damaged or cut off."
_EAGER_BYTES, _EAGER_SCANS = 128 * 2**20, 200
_decoded: BoundedCache[Fields] = BoundedCache(128, lambda f: sum(v.nbytes for v in f.values()))


@dataclass(frozen=True)
class Scan:
    """One time in one file. `read` decodes a window of it to a case's variables and units."""

    path: Path
    time: np.datetime64
    axes: Axes
    read: Callable[[Window], Fields]
    product: str  # scans of different products are never mixed
    attrs: Mapping[str, Any] = field(default_factory=dict)
    assumptions: tuple[str, ...] = ()
    heights_m: tuple[float, ...] | None = None


ListScans = Callable[[Path, ReadOptions], Iterable[Scan]]


def stays_lazy(scan_count: int, total_bytes: int) -> bool:
    return scan_count > _EAGER_SCANS or total_bytes > _EAGER_BYTES


def reason_for(error: Exception) -> str:
    """Libraries fail on a damaged file in every way there is; the user gets one sentence."""
    if isinstance(error, MemoryError):
        return "There is too little memory to read it; choose a region or larger pixels."
    return str(error) if isinstance(error, InputError) else DAMAGED


def scan_reader(name: str, recognises: Callable[[Path, bytes], bool], scans: ListScans) -> Reader:
    """The reader of a format whose files are independent of each other."""

    def read(paths: Sequence[Path], options: ReadOptions, skip: Skip) -> xr.Dataset:
        return join_scans(list_scans(paths, scans, options, skip), options, skip)

    return Reader(name, recognises, read)


def list_scans(
    paths: Sequence[Path],
    scans: Callable[[Path, ReadOptions], Iterable[Listed]],
    options: ReadOptions,
    skip: Skip,
) -> list[Listed]:
    """Every file's scans. A file that fails is skipped, unless all do."""
    found: list[Listed] = []
    errors = []
    for path in paths:
        try:
            found += list(scans(path, options))
        except Exception as error:
            errors.append(error)
            skip(path, reason_for(error))
    if not found:
        raise errors[0] if errors else InputError("The files hold no scans.")
    return found


def join_scans(scans: Sequence[Scan], options: ReadOptions, skip: Skip) -> xr.Dataset:
    scans = sorted(_of_one_kind(scans, skip), key=lambda scan: scan.time)
    usual = Counter(scan.axes.key for scan in scans).most_common(1)[0][0]
    axes = next(scan.axes for scan in scans if scan.axes.key == usual)
    grid = target_grid(axes, options.region, options.pixel_km)
    loader = _Loader(grid)
    scans = _usable(scans, loader, skip)
    sample = loader.sample
    if stays_lazy(len(scans), len(scans) * sum(values.nbytes for values in sample.values())):
        fields = {
            name: lazy_stack(
                name, len(scans), values.shape, partial(loader.load_later, scans, name)
            )
            for name, values in sample.items()
        }
    else:
        scans, fields = _eager_stack(scans, loader, skip)
    times = [scan.time for scan in scans]
    case = make_case(fields, times, grid, heights_m=scans[0].heights_m)
    notes = [sentence for scan in scans for sentence in scan.assumptions]
    if loader.resamples:
        notes.append(f"The data were resampled to square pixels of {grid.pixel_km:.3g} km.")
    return with_assumptions(case.assign_attrs({**scans[0].attrs, **case.attrs}), *notes)


def _of_one_kind(scans: Sequence[Scan], skip: Skip) -> list[Scan]:
    def kind(scan: Scan) -> tuple[object, ...]:
        place = scan.axes.key[0] if scan.axes.crs else scan.axes.shape
        return scan.product, place, scan.heights_m, bool(scan.attrs.get("simulated"))

    usual = Counter(map(kind, scans)).most_common(1)[0][0]
    for scan in scans:
        if scan.product != usual[0]:
            skip(scan.path, f"It holds {scan.product}, and the case is of {usual[0]}.")
        elif kind(scan) != usual:
            skip(scan.path, "Its grid or source is not that of the other files.")
    return [scan for scan in scans if kind(scan) == usual]


class _Loader:
    """Reads scans on to one grid, working out each source grid's geometry once."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._regridders: dict[tuple[str, str], Regridder] = {}
        self._name = uuid4().hex
        self.sample: Fields = {}

    @property
    def resamples(self) -> bool:
        return any(regridder.resamples for regridder in self._regridders.values())

    def regridder(self, scan: Scan) -> Regridder:
        if scan.axes.key not in self._regridders:
            smooth = "wavelength_um" in scan.attrs or scan.product == TEMPERATURE
            self._regridders[scan.axes.key] = Regridder(scan.axes, self._grid, smooth=smooth)
        return self._regridders[scan.axes.key]

    def load(self, scan: Scan) -> Fields:
        regridder = self.regridder(scan)
        shape = tuple(span.stop - span.start for span in regridder.window)
        fields = scan.read(regridder.window)
        if any(values.shape[-2:] != shape for values in fields.values()):
            raise InputError(DAMAGED)
        return {
            name: regridder.apply(
                np.array(values, np.float32), decibels=VARIABLES[name]["units"] == "dBZ"
            )
            for name, values in fields.items()
        }

    def load_later(self, scans: Sequence[Scan], name: str, number: int) -> np.ndarray:
        """A scan that proves damaged after the case has opened is no data."""
        try:
            return _decoded.get((self._name, number), partial(self.load, scans[number]))[name]
        except Exception:
            return np.full(self.sample[name].shape, np.nan, np.float32)


def _usable(scans: Sequence[Scan], loader: _Loader, skip: Skip) -> list[Scan]:
    """Those that touch the grid, from the first one that decodes, which becomes the sample."""
    kept, errors = [], []
    for scan in scans:
        try:
            loader.regridder(scan)
            loader.sample = loader.sample or loader.load(scan)
            kept.append(scan)
        except Exception as error:
            errors.append(error)
            skip(scan.path, reason_for(error))
    if not kept:
        raise errors[0]
    return kept


def _eager_stack(scans: Sequence[Scan], loader: _Loader, skip: Skip) -> tuple[list[Scan], Fields]:
    kept, loaded = [scans[0]], [loader.sample]
    for scan in scans[1:]:
        try:
            loaded.append(loader.load(scan))
            kept.append(scan)
        except Exception as error:
            skip(scan.path, reason_for(error))
    return kept, {name: np.stack([fields[name] for fields in loaded]) for name in loader.sample}


def lazy_stack(
    name: str, count: int, shape: tuple[int, ...], load: Callable[[int], np.ndarray]
) -> Any:
    """A field over time whose scans are loaded, by their number, when they are used."""
    import dask.array

    return dask.array.arange(count, chunks=1).map_blocks(
        lambda index: load(int(index[0]))[None],
        name=f"{name}-{uuid4().hex}",
        chunks=(1, *shape),
        new_axis=list(range(1, len(shape) + 1)),
        meta=np.empty((0,) * (len(shape) + 1), np.float32),
    )
