"""The pixels that one radar covers, in polar terms, and sampling a sweep at them."""

from dataclasses import dataclass

import numpy as np

from nowcast.caching import BoundedCache, digest
from nowcast.geo.beam import slant_range_km
from nowcast.geo.grid import EARTH, Grid
from nowcast.io.volumes.polar import Sweep
from nowcast.io.volumes.tilts import azimuth_bins, ray_table


@dataclass(frozen=True)
class Footprint:
    """Pixels from the nearest outward, so that each tilt covers a leading run of them."""

    pixels: np.ndarray  # flat indices into the grid
    distance_km: np.ndarray
    azimuth_bin: np.ndarray

    @property
    def nbytes(self) -> int:
        return self.pixels.nbytes + self.distance_km.nbytes + self.azimuth_bin.nbytes

    def only(self, chosen: np.ndarray) -> "Footprint":
        return Footprint(self.pixels[chosen], self.distance_km[chosen], self.azimuth_bin[chosen])


_footprints: BoundedCache[Footprint] = BoundedCache(256)


def footprint_of(grid: Grid, lonlat: tuple[float, float] | None, range_km: float) -> Footprint:
    """`lonlat` is None for a radar at the grid's origin. Later scans reuse the result."""
    key = digest(grid.x, grid.y), lonlat and grid.crs and (lonlat, grid.crs.srs), range_km
    return _footprints.get(key, lambda: _footprint(grid, lonlat, range_km))


def forget_footprints() -> None:
    _footprints.clear()


def _footprint(grid: Grid, lonlat: tuple[float, float] | None, range_km: float) -> Footprint:
    east, north = grid.from_lonlat(*lonlat) if lonlat else (0.0, 0.0)
    rows = np.flatnonzero(np.abs(grid.y - north) < 1050 * range_km)
    columns = np.flatnonzero(np.abs(grid.x - east) < 1050 * range_km)
    x, y = (axis.ravel() for axis in np.meshgrid(grid.x[columns], grid.y[rows]))
    if lonlat:
        site_lon, site_lat = (np.full(x.shape, angle) for angle in lonlat)
        lon, lat = grid.to_lonlat(x, y)
        azimuth, _, metres = EARTH.inv(site_lon, site_lat, lon, lat)
    else:
        x, y = x.astype(np.float32), y.astype(np.float32)
        azimuth, metres = np.degrees(np.arctan2(x, y)), np.sqrt(x * x + y * y)
    inside = np.flatnonzero(metres <= 1000 * range_km)
    inside = inside[np.argsort(metres[inside])]
    pixels = (rows[:, None] * len(grid.x) + columns).ravel()
    distance_km = (metres[inside] / 1000).astype(np.float32)
    return Footprint(pixels[inside], distance_km, azimuth_bins(azimuth[inside]))


class Sampler:
    """Where a footprint's pixels fall among one sweep's rays and gates."""

    def __init__(self, sweep: Sweep, footprint: Footprint) -> None:
        gates = sweep.shape[1]
        along_km = slant_range_km(footprint.distance_km, np.float32(sweep.elevation_deg))
        start_km = np.float32(sweep.first_gate_km - sweep.gate_km / 2 - 0.5)
        first, last = np.searchsorted(along_km, [start_km, np.float32(sweep.reach_km)])
        self._covered, self._count = slice(first, last), len(along_km)
        position = ((along_km[first:last] - sweep.first_gate_km) / sweep.gate_km).clip(0, gates - 1)
        inner = np.minimum(np.floor(position), gates - 2)
        self._outward = position - inner
        bins, gate = footprint.azimuth_bin[first:last], inner.astype(np.intp)
        before, after, weight = ray_table(sweep)
        self._before = (before * gates).take(bins) + gate
        self._after = (after * gates).take(bins) + gate
        self._sideways = weight.take(bins)

    def nearest(self, values: np.ndarray) -> np.ndarray:
        return self._padded(self._nearest(values.ravel(), slice(None)))

    def bilinear(self, values: np.ndarray) -> np.ndarray:
        """In range and azimuth. Beside a gate with no value, the nearest gate's value."""
        line = values.ravel()
        left, right = line.take(self._before), line.take(self._after)
        left += (line[1:].take(self._before) - left) * self._outward
        right += (line[1:].take(self._after) - right) * self._outward
        left += (right - left) * self._sideways
        edges = np.flatnonzero(np.isnan(left))
        left[edges] = self._nearest(line, edges)
        return self._padded(left)

    def _nearest(self, line: np.ndarray, chosen: np.ndarray | slice) -> np.ndarray:
        sideways = self._sideways[chosen]
        ray = np.where(sideways > 0.5, self._after[chosen], self._before[chosen])
        return line.take(ray + (self._outward[chosen] > 0.5)) + 0 * sideways  # NaN in a gap

    def _padded(self, covered: np.ndarray) -> np.ndarray:
        values = np.full(self._count, np.nan, np.float32)
        values[self._covered] = covered
        return values
