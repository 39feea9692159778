"""A case's grid: where its pixels lie and how large they are on the ground."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pyproj
import xarray as xr
from numpy.typing import ArrayLike

from nowcast.case import check_case
from nowcast.errors import InputError

EARTH = pyproj.Geod(ellps="WGS84")


@dataclass(frozen=True, eq=False)
class Grid:
    """Pixel centres in metres, `y` decreasing. `crs` is None where the place is unknown."""

    x: np.ndarray
    y: np.ndarray
    crs: pyproj.CRS | None = None

    @classmethod
    def of(cls, case: xr.Dataset | xr.DataArray) -> "Grid":
        crs = None
        if "crs" in case.coords:
            described = case["crs"].attrs
            wkt = described.get("crs_wkt")
            crs = _crs_from_wkt(wkt) if wkt else pyproj.CRS.from_cf(described)
        return cls(case["x"].values, case["y"].values, crs)

    @classmethod
    def centred(
        cls, shape: tuple[int, int], pixel_km: float, lonlat: tuple[float, float] | None = None
    ) -> "Grid":
        """An azimuthal equidistant grid around a point, or bare axes without one."""
        y, x = ((np.arange(n) - (n - 1) / 2) * pixel_km * 1000 for n in shape)
        if lonlat is None:
            return cls(x, -y)
        lon, lat = map(float, lonlat)
        return cls(x, -y, pyproj.CRS(proj="aeqd", lon_0=lon, lat_0=lat, datum="WGS84"))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.y), len(self.x)

    @property
    def spacing_m(self) -> float:
        """In the projection's metres, which may differ from the ground's."""
        return float(self.x[-1] - self.x[0]) / (len(self.x) - 1)

    @property
    def pixel_km(self) -> float:
        """On the ground at the grid's centre; projection scales within 1 % of 1 count as 1."""
        scale = self._ground_scales()[0]
        return self.spacing_m / 1000 * (round(scale, 3) if abs(scale - 1) > 0.01 else 1)

    @property
    def pixel_sides_km(self) -> list[float]:
        """Width and height at the centre. A satellite's own pixels aren't square on the ground."""
        return [self.spacing_m / 1000 * scale for scale in self._ground_scales()]

    def _ground_scales(self) -> list[float]:
        if self.crs is None:
            return [1, 1]
        x, y = self.x.mean(), self.y.mean()
        lengths_m = EARTH.line_lengths(*self.to_lonlat([x + 1000, x, x], [y, y, y + 1000]))
        return [float(length) / 1000 for length in lengths_m]

    def to_lonlat(self, x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        return self._transform(x, y, "INVERSE")

    def from_lonlat(self, lon: ArrayLike, lat: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        return self._transform(lon, lat, "FORWARD")

    def to_pixel(self, x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Fractional (row, column) of points in metres; whole numbers are pixel centres."""
        spacing = self.spacing_m
        return (self.y[0] - np.asarray(y)) / spacing, (np.asarray(x) - self.x[0]) / spacing

    def from_pixel(self, row: ArrayLike, column: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """(x, y) in metres."""
        spacing = self.spacing_m
        return self.x[0] + np.asarray(column) * spacing, self.y[0] - np.asarray(row) * spacing

    def _transform(
        self, east: ArrayLike, north: ArrayLike, direction: str
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.crs is None:
            raise InputError("This case's place is unknown, so it has no longitudes or latitudes.")
        first, second = _projector(self.crs.srs).transform(
            np.asarray(east, float), np.asarray(north, float), direction=direction
        )
        return np.asarray(first), np.asarray(second)

    def coords(self) -> dict[str, Any]:
        """Coordinates for a dataset on this grid."""
        axes = {"y": self.y, "x": self.x}
        if self.crs is None:
            return axes
        with warnings.catch_warnings():
            # CF has no name for some parameters of oblique grids; `crs_wkt` keeps them all.
            warnings.filterwarnings("ignore", "angle from rectified to skew grid")
            return axes | {"crs": ((), 0, self.crs.to_cf())}


@lru_cache(maxsize=64)
def _crs_from_wkt(wkt: str) -> pyproj.CRS:
    return pyproj.CRS(wkt)


@lru_cache(maxsize=64)
def _projector(srs: str) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs("EPSG:4326", srs, always_xy=True)


def make_case(
    fields: Mapping[str, np.ndarray],
    times: ArrayLike,
    grid: Grid,
    *,
    heights_m: ArrayLike | None = None,
    **attrs: str | float,
) -> xr.Dataset:
    """A checked case from arrays shaped (time, y, x) or (time, height, y, x)."""
    dims = {3: ("time", "y", "x"), 4: ("time", "height", "y", "x")}
    coords = {"time": np.asarray(times, "datetime64[ns]"), **grid.coords()}
    if heights_m is not None:
        coords["height"] = ("height", np.asarray(heights_m, float), {"units": "m"})
    variables = {name: (dims[values.ndim], values) for name, values in fields.items()}
    return check_case(xr.Dataset(variables, coords, attrs))
