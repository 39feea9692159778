"""Regions of longitude and latitude: where a grid lies, and cropping to one."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from nowcast.errors import InputError
from nowcast.geo.axes import OFF_EARTH, Axes, Window
from nowcast.geo.grid import Grid

Region = tuple[float, float, float, float]  # west, south, east, north, in degrees


def region_points(region: Region, count: int = 33) -> tuple[np.ndarray, np.ndarray]:
    """Longitudes and latitudes that fill a region; east < west crosses the date line."""
    west, south, east, north = region
    east += 360 * (east < west)
    lon, lat = np.meshgrid(np.linspace(west, east, count), np.linspace(south, north, count))
    return lon, lat


def region_window(grid: Grid, region: Region) -> Window:
    """The rows and columns of a grid that hold a region."""
    if grid.crs is None:
        raise InputError("This case's place is unknown, so it can't be cropped to a region.")
    rows, columns = grid.to_pixel(*grid.from_lonlat(*region_points(region)))
    seen = np.isfinite(rows) & np.isfinite(columns)
    spans = [
        slice(max(0, round(along[seen].min())), min(size, round(along[seen].max()) + 1))
        for along, size in zip((rows, columns), grid.shape, strict=True)
        if seen.any()
    ]
    if not spans or any(span.stop - span.start < 2 for span in spans):
        raise outside_error(Axes(grid.x, grid.y, grid.crs))
    return spans[0], spans[1]


def crop(case: xr.Dataset, region: Region) -> xr.Dataset:
    rows, columns = region_window(Grid.of(case), region)
    return case.isel(y=rows, x=columns)


def sample_lonlat(axes: Axes, count: int = 65) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = (np.linspace(0, size - 1, count).round().astype(int) for size in axes.shape)
    lon, lat = axes.lonlat_at(*np.meshgrid(rows, columns))
    on_earth = np.isfinite(lon) & (np.abs(lat) <= 90)
    if not on_earth.any():
        raise InputError(OFF_EARTH)
    return lon[on_earth], lat[on_earth]


def extent(axes: Axes) -> Region:
    """The region that the axes cover."""
    lon, lat = sample_lonlat(axes)
    middle = np.angle(np.exp(1j * np.radians(lon)).mean(), deg=True)
    offsets = (lon - middle + 180) % 360 - 180
    west, east = ((middle + edge + 180) % 360 - 180 for edge in (offsets.min(), offsets.max()))
    return float(west), float(lat.min()), float(east), float(lat.max())


def box_region(grid: Grid, x: Sequence[float], y: Sequence[float]) -> Region:
    """The region of a box on a grid, through the middles of its sides, to 0.01 degrees."""
    (left, right), (bottom, top) = sorted(x), sorted(y)
    middle_x, middle_y = (left + right) / 2, (bottom + top) / 2
    lon, lat = grid.to_lonlat([left, middle_x, right, middle_x], [middle_y, bottom, middle_y, top])
    if not np.isfinite([lon, lat]).all():
        raise InputError("The box reaches beyond the Earth's edge; draw a smaller one.")
    west, south, east, north = np.round([lon[0], lat[1], lon[2], lat[3]], 2).tolist()
    return west, south, east, north


def outside_error(axes: Axes) -> InputError:
    covered = ",".join(f"{edge:.1f}" for edge in extent(axes))
    return InputError(f"The region lies outside the data, which cover {covered} (W,S,E,N).")
