"""Gridded NetCDF and Zarr: our own files, BoM Rainfields, and any other that follows CF."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import xarray as xr

from nowcast.case import (
    REFLECTIVITY,
    TEMPERATURE,
    assumptions,
    check_case,
)
from nowcast.errors import InputError
from nowcast.geo.axes import Window, check_shape
from nowcast.geo.grid import Grid
from nowcast.geo.regions import crop
from nowcast.io import cf_axes, cf_variables, netcdf
from nowcast.io.reader import Reader, ReadOptions, Skip
from nowcast.io.scans import MAX_SCANS, Fields, Scan, join_scans, list_scans, stays_lazy
from nowcast.io.units import without_flags

# Variables that mark a NetCDF file as another reader's.
_FOREIGN = ("sweep_number", "sweep_group_name", "goes_imager_projection", "image_pixel_values")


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


def _open(path: Path, options: ReadOptions) -> tuple[xr.Dataset, xr.DataArray]:
    dataset = netcdf.open_dataset(path)
    netcdf.check_version(dataset.attrs)
    field = cf_variables.main_field(dataset, options.wavelength_um)
    check_shape(field.shape[-2:])
    if max(field.shape[:-2], default=1) > MAX_SCANS:
        raise InputError(f"It holds over {MAX_SCANS:,} scans; cut it to the event.")
    return dataset, field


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
    dataset, field = _open(path, options)
    if field.name not in (REFLECTIVITY, TEMPERATURE) or set(field.dims) - {"height"} != {
        "time",
        "y",
        "x",
    }:
        return None
    axes = cf_axes.axes_of(dataset, field, options)
    times, real = cf_axes.times_of(dataset, field, path, options)
    if not cf_variables.has_own_units(field) or not axes.is_square:
        return None
    if options.pixel_km or (axes.is_geostationary and options.region):
        return None
    names = ("crs", field.attrs.get("grid_mapping"))
    case = dataset.drop_vars([name for name in names if name in dataset.variables])
    case = case.rename(
        {theirs: ours for ours, theirs in cf_variables.companions(case, field).items()}
    )
    case = case.assign_coords(time=times, **Grid(axes.x, axes.y, axes.crs).coords())
    if "height" in field.dims:
        case = case.assign_coords(height=("height", _heights_m(field["height"]), {"units": "m"}))
    if options.region:
        case = crop(case.sortby("x").sortby("y", ascending=False), options.region)
    if stays_lazy(len(times), case.nbytes):
        case = case.chunk({"time": 1}, token=uuid4().hex, lock=netcdf.LOCK)
    else:
        with netcdf.LOCK, dataset:
            case = case.compute()
    if netcdf.VERSION_ATTRIBUTE not in dataset.attrs:
        case[field.name].data = without_flags(str(field.name), case[field.name].data)
    case.attrs = _attrs(dataset, real)
    return check_case(case).drop_encoding()


def _heights_m(axis: xr.DataArray) -> np.ndarray:
    metres = cf_axes.in_metres(axis)
    if metres is None and "units" in axis.attrs:
        raise InputError(f"Its levels are in '{axis.attrs['units']}', not in metres or kilometres.")
    return axis.values.astype(float) if metres is None else metres


def _scans(path: Path, options: ReadOptions) -> Iterator[Scan]:
    dataset, field = _open(path, options)
    axes = cf_axes.axes_of(dataset, field, options)
    times, real = cf_axes.times_of(dataset, field, path, options)
    measured = cf_variables.quantity_of(dataset, field, times, options)
    dims = (cf_axes.time_dim(field), *cf_axes.map_dims(field))
    level = _level_dim(field, dims)
    heights = tuple(_heights_m(field[level])) if level else None
    companions = cf_variables.companions(dataset, field)

    def read(index: int, window: Window) -> Fields:
        def values(variable: xr.Variable) -> np.ndarray:
            chosen = dict.fromkeys(set(variable.dims) - {level}, 0)
            part = variable.isel(chosen | _present(dims, (index, *window), variable))
            return part.compute().transpose(..., *dims[1:]).values

        with netcdf.LOCK, dataset:
            others = {ours: values(dataset.variables[name]) for ours, name in companions.items()}
            return measured.fields(values(field.variable)) | others

    attrs, notes = _attrs(dataset, real), (*assumptions(dataset), *measured.assumptions)
    if field.name != measured.variable:
        notes = (f"The variable that was read is {field.name}.", *notes)
    if wavelength_um := cf_variables.channel_um(field):
        attrs["wavelength_um"] = wavelength_um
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


READERS = (Reader("CF NetCDF", _recognises, _read),)
