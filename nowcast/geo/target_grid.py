"""Choosing the square-pixel grid that a file's data are put on."""

import numpy as np
import pyproj

from nowcast.errors import InputError
from nowcast.geo.axes import OFF_EARTH, Axes, check_shape, ground_pixel_km
from nowcast.geo.grid import Grid
from nowcast.geo.regions import (
    Region,
    extent,
    outside_error,
    region_points,
    region_window,
    sample_lonlat,
)

_ROUND_SIZES = np.array([1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])


def _round_size(size: float) -> float:
    choices = _ROUND_SIZES * 10.0 ** np.floor(np.log10(size))
    return float(choices[np.abs(np.log(choices / size)).argmin()])


def target_grid(axes: Axes, region: Region | None = None, pixel_km: float | None = None) -> Grid:
    """The file's own pixels where they will serve, else an equidistant grid around the region."""
    own_km = float(np.sqrt(np.prod(ground_pixel_km(axes))))
    if not (np.isfinite(own_km) and own_km > 0):
        raise InputError(OFF_EARTH)
    if pixel_km and abs(pixel_km / own_km - 1) < 0.02 and axes.is_square:
        pixel_km = None
    if axes.is_square and not (axes.is_geostationary and region):
        grid = _covering(axes.x, axes.y, pixel_km / own_km, axes.crs) if pixel_km else _own(axes)
    elif axes.crs is None:
        grid = _spanning(axes.x, axes.y, 1000 * (pixel_km or _round_size(own_km)), None)
    else:
        return _equidistant(axes, region, pixel_km or _round_size(own_km))
    if region is None:
        return grid
    rows, columns = region_window(grid, region)
    return Grid(grid.x[columns], grid.y[rows], grid.crs)


def _own(axes: Axes) -> Grid:
    return Grid(np.sort(axes.x), np.sort(axes.y)[::-1], axes.crs)


def _covering(x: np.ndarray, y: np.ndarray, factor: float, crs: pyproj.CRS | None) -> Grid:
    return _spanning(x, y, factor * abs(x[1] - x[0]), crs)


def _spanning(x: np.ndarray, y: np.ndarray, spacing_m: float, crs: pyproj.CRS | None) -> Grid:
    rows, columns = (int(np.ptp(axis) / spacing_m + 1e-6) + 1 for axis in (y, x))
    check_shape((rows, columns))
    grid = Grid.centred((rows, columns), spacing_m / 1000)
    return Grid(grid.x + (x.min() + x.max()) / 2, grid.y + (y.min() + y.max()) / 2, crs)


def _equidistant(axes: Axes, region: Region | None, pixel_km: float) -> Grid:
    lon, lat = region_points(region or extent(axes))
    if np.ptp(lon) > 150:
        raise InputError("These data span too much of the globe for one map; choose a region.")
    around = Grid.centred((2, 2), pixel_km, ((lon.mean() + 180) % 360 - 180, lat.mean()))
    x, y = around.from_lonlat(*sample_lonlat(axes))
    if region:
        wanted = around.from_lonlat(lon, lat)
        x, y = (np.clip(w, own.min(), own.max()) for w, own in zip(wanted, (x, y), strict=True))
        if min(np.ptp(x), np.ptp(y)) < 1000 * pixel_km:
            raise outside_error(axes)
    return _spanning(x, y, 1000 * pixel_km, around.crs)
