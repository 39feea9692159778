"""Where and when a CF variable lies, whatever its coordinates are called."""

from pathlib import Path

import numpy as np
import pyproj
import xarray as xr

from nowcast.errors import InputError
from nowcast.geo.axes import LONLAT, Axes
from nowcast.geo.grid import Grid
from nowcast.io.names import time_in_name
from nowcast.io.reader import ReadOptions
from nowcast.io.units import MissingOptions

PLACEHOLDER_START = np.datetime64("1970-01-01", "ns")

_NAMES = {
    "x": {"x", "xc", "x0", "easting", "projection_x_coordinate", "nx", "col", "cols", "column"},
    "y": {"y", "yc", "y0", "northing", "projection_y_coordinate", "ny", "row", "rows"},
    "lon": {"lon", "lons", "long", "longitude", "degrees_east", "degree_east", "xlong", "lon0"},
    "lat": {"lat", "lats", "latitude", "degrees_north", "degree_north", "xlat", "lat0"},
    "height": {"height", "z", "z0", "alt", "altitude", "level"},
    "time": {"time", "t", "times", "valid_time", "frame", "frames"},
}
_SMALLEST_PIXEL_M = 20
_METRES = dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1.0)
_METRES |= dict.fromkeys(("km", "kilometer", "kilometers", "kilometre", "kilometres"), 1000.0)


def plays(role: str, variable: xr.DataArray) -> bool:
    told = (variable.name, variable.attrs.get("standard_name"), variable.attrs.get("units"))
    return any(str(word).lower() in _NAMES[role] for word in told)


def map_dims(field: xr.DataArray) -> tuple[str, str]:
    """The names of the (y, x) dimensions: by their meaning, else the last two, as CF advises."""
    y, x = (
        next((dim for dim in field.dims if any(plays(r, field[dim]) for r in roles)), default)
        for roles, default in ((("y", "lat"), field.dims[-2]), (("x", "lon"), field.dims[-1]))
    )
    return str(y), str(x)


def in_metres(axis: xr.DataArray) -> np.ndarray | None:
    factor = _METRES.get(str(axis.attrs.get("units")).strip().lower())
    return axis.values.astype(float) * factor if factor else None


def projection(dataset: xr.Dataset, field: xr.DataArray) -> pyproj.CRS | None:
    for name in (field.attrs.get("grid_mapping"), "crs", "spatial_ref", *dataset.variables):
        described = dataset[name].attrs if name in dataset.variables else {}
        if {"grid_mapping_name", "crs_wkt", "spatial_ref"} & described.keys():
            return _crs(described.get("crs_wkt") or described.get("spatial_ref") or described)
    text = next(filter(None, map(dataset.attrs.get, ("crs", "proj4", "projection"))), "")
    return _crs(text) if str(text).upper().startswith(("+PROJ", "EPSG:")) else None


def _crs(described: str | dict[str, object]) -> pyproj.CRS:
    try:
        if isinstance(described, str):
            return pyproj.CRS(described)
        # Without a prime meridian, pyproj searches its database for one, which takes 0.3 s.
        return pyproj.CRS.from_cf({"longitude_of_prime_meridian": 0.0} | described)
    except (pyproj.exceptions.CRSError, KeyError) as error:
        raise InputError("Its map projection is incomplete or unknown.") from error


def axes_of(dataset: xr.Dataset, field: xr.DataArray, options: ReadOptions) -> Axes:
    y_dim, x_dim = map_dims(field)
    crs = projection(dataset, field)
    x, y = in_metres(field[x_dim]), in_metres(field[y_dim])
    has_axes = x_dim in field.coords and y_dim in field.coords
    if crs and has_axes:
        return _projected(field[x_dim], field[y_dim], crs)
    if lonlat := _lonlat(dataset, y_dim, x_dim):
        return lonlat
    if x is not None and y is not None:
        site = Grid.centred((2, 2), 1, options.site).crs
        return Axes(x, y, site)
    pixel_km = options.pixel_km or dataset.attrs.get("pixel_km")
    if not pixel_km:
        raise MissingOptions("The file doesn't say how large its pixels are", ("pixel_km",))
    grid = Grid.centred((field.sizes[y_dim], field.sizes[x_dim]), float(pixel_km), options.site)
    south_first = y_dim in field.coords and field[y_dim].values[0] < field[y_dim].values[-1]
    counted = np.array_equal(field[y_dim].values, np.arange(len(grid.y)))
    return Axes(grid.x, grid.y[::-1] if south_first and not counted else grid.y, grid.crs)


def _projected(x: xr.DataArray, y: xr.DataArray, crs: pyproj.CRS) -> Axes:
    if crs.is_geographic:
        return Axes(np.unwrap(x.values.astype(float), period=360), y.values.astype(float), crs)
    unit_m = crs.axis_info[0].unit_conversion_factor
    east, north = in_metres(x), in_metres(y)
    if east is not None and north is not None:
        return Axes(east / unit_m, north / unit_m, crs)
    factor = 1.0
    if str(x.attrs.get("units")).startswith("rad"):  # a satellite's scan angles
        factor = crs.to_cf()["perspective_point_height"]
    elif abs(float(x[1] - x[0])) * unit_m < _SMALLEST_PIXEL_M:
        raise InputError("Its x and y state no units, and are too close together to be metres.")
    return Axes(x.values.astype(float) * factor, y.values.astype(float) * factor, crs)


def _lonlat(dataset: xr.Dataset, y_dim: str, x_dim: str) -> Axes | None:
    on_map = [dataset[n] for n, v in dataset.variables.items() if {y_dim, x_dim} & set(v.dims)]
    lon, lat = (next((v for v in on_map if plays(role, v)), None) for role in ("lon", "lat"))
    if lon is None or lat is None or lon.ndim != lat.ndim or lon.ndim > 2:
        return None
    x, y = (v.transpose(y_dim, x_dim, missing_dims="ignore").values for v in (lon, lat))
    if x.ndim == 2 and not np.ptp(x, axis=0).any() and not np.ptp(y, axis=1).any():
        x, y = x[0], y[:, 0]
    return Axes(np.unwrap(x.astype(float), period=360), y.astype(float), LONLAT)


def time_dim(field: xr.DataArray) -> str | None:
    dims = [d for d in field.dims if field[d].dtype.kind == "M" or plays("time", field[d])]
    others = [d for d in field.dims if d not in map_dims(field) and not plays("height", field[d])]
    return next(map(str, dims or (others if len(others) == 1 else ())), None)


def times_of(
    dataset: xr.Dataset, field: xr.DataArray, path: Path, options: ReadOptions
) -> tuple[np.ndarray, bool]:
    """The scans' times, and whether they are real."""
    dim = time_dim(field)
    count = field.sizes[dim] if dim else 1
    dated = [dataset[n] for n, v in dataset.variables.items() if v.dtype.kind == "M"]
    fitting = [v for v in dated if v.dims == (dim,) or v.size == count == 1]
    if fitting:
        best = max(fitting, key=lambda v: (v.name == "valid_time", plays("time", v)))
        return best.values.reshape(-1).astype("datetime64[ns]"), True
    if count == 1 and (named := time_in_name(path.name)) is not None:
        return np.array([named]), True
    step = options.step_minutes or dataset.attrs.get("step_minutes")
    if not step:
        raise MissingOptions("The file holds no times", ("step_minutes",))
    return placeholder_times(np.arange(count), float(step)), False


def placeholder_times(numbers: np.ndarray, step_minutes: float) -> np.ndarray:
    return PLACEHOLDER_START + (numbers * step_minutes * 60).round().astype("timedelta64[s]")
