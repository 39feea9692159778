"""Gridded NetCDF and Zarr: our own files, BoM Rainfields, and any other that follows CF."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from nowcast.case import (
    MINUTE,
    REFLECTIVITY,
    TEMPERATURE,
    VARIABLES,
    assumptions,
    check_case,
)
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.geo.regrid import Axes, Window, check_shape, crop
from nowcast.io import cf_axes, netcdf
from nowcast.io.reader import Reader, ReadOptions, Skip
from nowcast.io.scans import MAX_SCANS, Fields, Scan, join_scans, list_scans, stays_lazy
from nowcast.io.units import MissingOptions, Quantity, is_depth, quantity

# Words in a variable's name or standard name, the most wanted first.
_WANTED = (
    ("dbzh",),
    ("dbz", "refl", "cref", "maxz"),
    ("brightness_temp", "tbb", "tb_"),
    ("precip", "rain", "rate"),
)
_SHORT_NAMES = {"tb": 2, "bt": 2, "cmi": 2, "rr": 3, "pr": 3, "tp": 3}
_SYNONYMS = {
    "ZDR": ("zdr", "differential_reflectivity", "log_differential_reflectivity_hv"),
    "KDP": ("kdp", "specific_differential_phase", "specific_differential_phase_hv"),
    "RHOHV": ("rhohv", "cross_correlation_ratio", "cross_correlation_ratio_hv"),
}
# Variables that mark a NetCDF file as another reader's.
_FOREIGN = ("sweep_number", "sweep_group_name", "goes_imager_projection", "image_pixel_values")
_NOT_ECHO = ("differential", "quality", "flag", "error", "prob", "mask", "count", "type")


def _recognises(path: Path, head: bytes) -> bool:
    if path.is_dir():
        return True
    ranks = netcdf.variable_ranks(path, head)
    foreign = any(name.startswith((*_FOREIGN, "NOMChannel")) for name in ranks)
    polar = {"range", "azimuth"} <= ranks.keys()
    return max(ranks.values(), default=0) >= 2 and not (foreign or polar)


def _read(paths: Sequence[Path], options: ReadOptions, skip: Skip) -> xr.Dataset:
    case = _as_stored(paths[0], options) if len(paths) == 1 else None
    if case is None:
        case = join_scans(list_scans(paths, _scans, options, skip), options, skip)
    return case.assign_attrs(format="Zarr" if paths[0].is_dir() else "CF NetCDF")


def middle_scan(path: Path) -> tuple[xr.Dataset, np.ndarray]:
    """A case of that scan alone, and the times of all: a glance that costs one scan's reading."""
    scans = list(_scans(path, ReadOptions()))
    middle = join_scans([scans[len(scans) // 2]], ReadOptions(), lambda path, reason: None)
    return middle, np.unique(np.array([scan.time for scan in scans]))


def _open(path: Path) -> tuple[xr.Dataset, xr.DataArray]:
    dataset = netcdf.open_dataset(path)
    netcdf.check_version(dataset.attrs)
    field = _main_field(dataset)
    check_shape(field.shape[-2:])
    if max(field.shape[:-2], default=1) > MAX_SCANS:
        raise InputError(f"It holds over {MAX_SCANS:,} scans; cut it to the event.")
    return dataset, field


def _main_field(dataset: xr.Dataset) -> xr.DataArray:
    for name in (REFLECTIVITY, TEMPERATURE):
        if name in dataset.data_vars and dataset[name].ndim >= 2:
            return dataset[name]
    grids = [
        field
        for field in dataset.data_vars.values()
        if field.ndim >= 2 and min(field.shape[-2:]) > 2 and field.dtype.kind in "fiu"
        if not (cf_axes.plays("lon", field) or cf_axes.plays("lat", field))
    ]
    best = min(grids, key=_rank, default=None)
    unlabelled = len(grids) == 1 and "units" not in grids[0].attrs
    if best is None or (_rank(best) == len(_WANTED) and not unlabelled):
        found = ", ".join(map(str, list(dataset.data_vars)[:8])) or "no variables"
        raise InputError(f"It holds no reflectivity, rain or brightness temperature, only {found}.")
    return best


def _rank(field: xr.DataArray) -> int:
    told = (field.name, *map(field.attrs.get, ("standard_name", "long_name", "units")))
    words = " ".join(str(word).replace(" ", "_") for word in told).lower()
    if any(word in str(field.name).lower() for word in _NOT_ECHO) or "reflectance" in words:
        return len(_WANTED)
    ranks = (rank for rank, wanted in enumerate(_WANTED) if any(word in words for word in wanted))
    return next(ranks, _SHORT_NAMES.get(str(field.name).lower(), len(_WANTED)))


def _quantity(
    dataset: xr.Dataset, field: xr.DataArray, times: np.ndarray, options: ReadOptions
) -> Quantity:
    implied = VARIABLES.get(str(field.name), {}).get("units")
    implied = implied or ("dBZ" if "dbz" in str(field.name).lower() else None)
    units = field.attrs.get("units") or options.units or implied
    if not units:
        raise MissingOptions(f"{field.name} comes without units", ("units",))
    minutes = _period_minutes(dataset, times) or options.step_minutes if is_depth(units) else None
    a, b = (field.attrs.get(key) or dataset.attrs.get(key) for key in ("zr_a", "zr_b"))
    return quantity(str(units), minutes=minutes, zr=(float(a), float(b)) if a and b else None)


def _period_minutes(dataset: xr.Dataset, times: np.ndarray) -> float | None:
    for name in ("start_time", "time_bnds", "time_bounds"):
        if name in dataset.variables and dataset[name].dtype.kind == "M":
            stamps = dataset[name].values.reshape(-1)
            return float(((times[0] if name == "start_time" else stamps[1]) - stamps[0]) / MINUTE)
    return float(np.median(np.diff(np.unique(times)) / MINUTE)) if len(times) > 1 else None


def _attrs(dataset: xr.Dataset, real_times: bool) -> dict[str, Any]:
    """The file's own, less those that the coordinates now tell."""
    attrs = {str(key): value for key, value in dataset.attrs.items()}
    for stale in ("pixel_km", "step_minutes", netcdf.VERSION_ATTRIBUTE):
        attrs.pop(stale, None)
    for ours, theirs in (("wavelength_um", "channel_um"), ("provider", "institution")):
        if theirs in attrs:
            attrs.setdefault(ours, attrs[theirs])
    return attrs if real_times else attrs | {"time_is_real": 0}


def _as_stored(path: Path, options: ReadOptions) -> xr.Dataset | None:
    """A file that is a case already keeps all its variables, such as a forecast's members."""
    dataset, field = _open(path)
    if field.name not in VARIABLES or set(field.dims) - {"height"} != {"time", "y", "x"}:
        return None
    axes = cf_axes.axes_of(dataset, field, options)
    times, real = cf_axes.times_of(dataset, field, path, options)
    stored_units = str(field.attrs.get("units")).lower()
    if stored_units != VARIABLES[str(field.name)]["units"].lower() or not axes.is_square:
        return None
    if options.pixel_km or (axes.is_geostationary and options.region):
        return None
    names = ("crs", field.attrs.get("grid_mapping"))
    case = dataset.drop_vars([name for name in names if name in dataset.variables])
    case = case.assign_coords(time=times, **Grid(axes.x, axes.y, axes.crs).coords())
    if "height" in field.dims:
        case = case.assign_coords(height=("height", _heights_m(field["height"]), {"units": "m"}))
    if options.region:
        case = crop(case.sortby("x").sortby("y", ascending=False), options.region)
    if stays_lazy(len(times), case.nbytes):
        case = case.chunk({"time": 1}, token=f"{path}{path.stat().st_mtime_ns}{options}")
    else:
        with netcdf.LOCK, dataset:
            case = case.compute()
    case.attrs = _attrs(dataset, real)
    return check_case(case).drop_encoding()


def _heights_m(axis: xr.DataArray) -> np.ndarray:
    metres = cf_axes.in_metres(axis)
    if metres is None and "units" in axis.attrs:
        raise InputError(f"Its levels are in '{axis.attrs['units']}', not in metres or kilometres.")
    return axis.values.astype(float) if metres is None else metres


def _scans(path: Path, options: ReadOptions) -> Iterator[Scan]:
    dataset, field = _open(path)
    axes: Axes = cf_axes.axes_of(dataset, field, options)
    times, real = cf_axes.times_of(dataset, field, path, options)
    measured = _quantity(dataset, field, times, options)
    dims = (cf_axes.time_dim(field), *cf_axes.map_dims(field))
    level = _level_dim(field, dims)
    heights = tuple(_heights_m(field[level])) if level else None
    companions = _companions(dataset, field)

    def read(index: int, window: Window) -> Fields:
        def values(variable: xr.Variable) -> np.ndarray:
            chosen = dict.fromkeys(set(variable.dims) - {level}, 0)
            part = variable.isel(chosen | _present(dims, (index, *window), variable))
            return part.compute().transpose(..., *dims[1:]).values

        with netcdf.LOCK, dataset:
            others = {name: values(variable) for name, variable in companions.items()}
            return measured.fields(values(field.variable)) | others

    attrs, notes = _attrs(dataset, real), (*assumptions(dataset), *measured.assumptions)
    product = " and ".join([measured.variable, *companions])
    for index, time in enumerate(times):
        yield Scan(path, time, axes, partial(read, index), product, attrs, notes, heights)


def _present(dims: Sequence[str | None], picks: Sequence[Any], variable: xr.Variable) -> Any:
    return {dim: pick for dim, pick in zip(dims, picks, strict=True) if dim in variable.dims}


def _level_dim(field: xr.DataArray, known: Sequence[str | None]) -> str | None:
    extra = [str(dim) for dim in field.dims if dim not in known]
    levels = [dim for dim in extra if dim in field.coords and cf_axes.plays("height", field[dim])]
    for dim in extra:
        if dim not in levels[:1] and field.sizes[dim] > 1:
            raise InputError(f"{field.name} also varies along '{dim}'; select one of its values.")
    return levels[0] if levels else None


def _companions(dataset: xr.Dataset, field: xr.DataArray) -> dict[str, xr.Variable]:
    """The case's other variables that lie on the same map."""
    found = {}
    for name, other in dataset.data_vars.items():
        told = {str(name).lower(), other.attrs.get("standard_name")}
        ours = next((key for key, words in _SYNONYMS.items() if told & set(words)), str(name))
        on_map = set(cf_axes.map_dims(field)) <= set(other.dims) <= set(field.dims)
        if name != field.name and ours in VARIABLES.keys() - {REFLECTIVITY} and on_map:
            found[ours] = other.variable
    return found


READERS = (Reader("CF NetCDF", _recognises, _read),)
