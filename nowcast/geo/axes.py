"""Any grid that a file brings: its axes, its size limit and its pixels on the ground."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyproj

from nowcast.caching import digest, kept_property
from nowcast.errors import InputError
from nowcast.geo.grid import EARTH, Grid

Window = tuple[slice, slice]  # rows, columns

LONLAT = pyproj.CRS("EPSG:4326")
MAX_PIXELS = 150_000_000  # a 0.005 degree mosaic of the United States has 98 million
OFF_EARTH = "The grid doesn't lie on the Earth; check its projection."


@dataclass(frozen=True, eq=False)
class Axes:
    """Pixel centres as a file has them: either direction, metres or degrees, 1-D or 2-D lon/lat."""

    x: np.ndarray
    y: np.ndarray
    crs: pyproj.CRS | None = None

    def __post_init__(self) -> None:
        check_shape(self.shape)
        if not (np.isfinite(self.x).all() and np.isfinite(self.y).all()):
            raise InputError("The grid's coordinates have missing values.")
        for steps in map(np.diff, (self.x, self.y) if self.x.ndim == 1 else ()):
            if not ((steps > 0).all() or (steps < 0).all()):
                raise InputError("The grid's coordinates are not in order.")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.y), self.x.shape[-1]

    @kept_property
    def key(self) -> tuple[str, str]:
        """Equal for equal axes; the first part is equal for equal projections."""
        return self.crs.srs if self.crs else "", digest(self.x, self.y)

    @property
    def is_square(self) -> bool:
        """Whether these are a case's pixels already."""
        if self.crs and self.crs.axis_info[0].unit_name != "metre":
            return False
        steps = np.abs(np.concatenate([np.diff(self.x), np.diff(self.y)]))
        return bool(steps.max() < 1.01 * steps.min())

    @property
    def is_geostationary(self) -> bool:
        return self.crs is not None and "Geostationary" in self.crs.to_wkt()

    def lonlat_at(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.x.ndim == 2:
            return self.x[rows, columns], self.y[rows, columns]
        return Grid(self.x, self.y, self.crs).to_lonlat(self.x[columns], self.y[rows])

    def locate(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fractional (row, column) of points in these axes' units, continued past the edges."""
        if self.crs and self.crs.is_geographic:
            middle = float(self.x.mean())
            x = (x - middle + 180) % 360 - 180 + middle
        return _index_along(self.y, y), _index_along(self.x, x)


def check_shape(shape: tuple[int, ...]) -> None:
    """Call before allocating a grid whose size a file states."""
    if min(shape) < 2:
        raise InputError("The grid must be at least 2 pixels each way.")
    if int(shape[0]) * int(shape[1]) > MAX_PIXELS:
        raise InputError(
            f"A grid of {shape[0]} x {shape[1]} pixels is over the limit of "
            f"{MAX_PIXELS // 10**6} million; choose a smaller region or larger pixels."
        )


def edge_axes(edges: Sequence[float], shape: tuple[int, int], crs: pyproj.CRS | None) -> Axes:
    """The axes of a raster, first row on top, from its outer (left, bottom, right, top)."""
    check_shape(shape)
    if not np.isfinite(edges).all():
        raise InputError(OFF_EARTH)
    in_metres = crs is not None and crs.axis_info[0].unit_name == "metre"
    left, bottom, right, top = np.round(edges, 2 if in_metres else 7)
    y, x = ((np.arange(size) + 0.5) / size for size in shape)
    return Axes(left + x * (right - left), top - y * (top - bottom), crs)


def _index_along(axis: np.ndarray, values: np.ndarray) -> np.ndarray:
    far = 1e6
    ends = axis[0] - far * (axis[1] - axis[0]), axis[-1] + far * (axis[-1] - axis[-2])
    known = np.r_[ends[0], axis, ends[1]]
    indices = np.r_[-far, np.arange(len(axis)), len(axis) - 1 + far]
    order = slice(None, None, 1 if axis[1] > axis[0] else -1)
    return np.interp(np.where(np.isfinite(values), values, np.nan), known[order], indices[order])


def ground_pixel_km(axes: Axes) -> tuple[float, float]:
    """Width and height of the middle pixel; a satellite's count as they are below it."""
    row, column = ((size - 1) // 2 for size in axes.shape)
    if axes.crs is None or axes.is_geostationary:
        return abs(np.diff(axes.x)[column]) / 1000, abs(np.diff(axes.y)[row]) / 1000
    lon, lat = axes.lonlat_at(row + np.array([0, 0, 1]), column + np.array([1, 0, 0]))
    width, height = EARTH.line_lengths(lon, lat)
    return width / 1000, height / 1000
