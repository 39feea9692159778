"""Scans at the 2.5 km on which both the rule and the network work."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import xarray as xr

from nowcast.case import kind_of, read_frames
from nowcast.errors import InputError
from nowcast.geo.axes import Axes
from nowcast.geo.grid import EARTH, Grid
from nowcast.geo.regrid import Regridder

PIXEL_KM = 2.5
_PIXELS_PER_READ = 2**23


class Analysis:
    """A case's area at 2.5 km. Finer pixels are averaged in linear Z; coarser are interpolated."""

    def __init__(self, case: xr.Dataset) -> None:
        if kind_of(case) != "radar":
            raise InputError(
                "Squall lines are found in radar reflectivity; this is a satellite case."
            )
        own = Grid.of(case)
        self.factor = factor = PIXEL_KM / own.pixel_km
        rows, columns = (max(2, int((size - 1) / factor + 1e-6) + 1) for size in own.shape)
        x, y = own.from_pixel(np.arange(rows) * factor, np.arange(columns) * factor)
        self.grid = Grid(x, y, own.crs)
        self._regridder = Regridder(Axes(own.x, own.y, own.crs), self.grid, smooth=True)

    def resample(self, frame: np.ndarray) -> np.ndarray:
        return self._regridder.apply(frame[self._regridder.window], decibels=True)

    def to_metres(self, points_km: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(x, y) of points given as east + 1j * north, in km from the first pixel."""
        return self.grid.from_pixel(-points_km.imag / PIXEL_KM, points_km.real / PIXEL_KM)

    def bearing_deg(self, point_km: complex, direction: complex) -> float:
        """A direction's compass bearing; from the grid's own north where the place is unknown."""
        if self.grid.crs is None or np.isnan(direction):
            return float(90 - np.angle(direction, deg=True)) % 360
        ends = point_km + np.array([0, np.exp(1j * np.angle(direction))])
        lon, lat = self.grid.to_lonlat(*self.to_metres(ends))
        return float(EARTH.inv(lon[0], lat[0], lon[1], lat[1])[0]) % 360


def each_frame(case: xr.Dataset, indices: Iterable[int] | None = None) -> Iterator[np.ndarray]:
    """The case's scans, read a few at a time so that memory doesn't grow with its length."""
    waiting = iter(range(case.sizes["time"]) if indices is None else indices)
    count = max(1, _PIXELS_PER_READ // (case.sizes["y"] * case.sizes["x"]))
    while batch := list(islice(waiting, count)):
        yield from read_frames(case, batch)
