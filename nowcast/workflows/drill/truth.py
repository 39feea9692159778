"""The places at which a drill is scored, and when the threshold was reached at each."""

import math
from dataclasses import dataclass

import numpy as np

from nowcast.caching import BoundedCache
from nowcast.case import MINUTE, read_frames
from nowcast.geo.grid import Grid
from nowcast.geo.outlines import cities
from nowcast.verification.contingency import exceeds
from nowcast.workflows.drill.definition import Exercise

REACH_KM = 5  # a city has a size, and no polygon can trace single pixels
QUIET_MINUTES = 30  # a storm that returns sooner is still the same event
_MAX_AREA_PLACES = 250_000


@dataclass(frozen=True, eq=False)
class Places:
    """The cities, then every `stride`th pixel each way. One set of rules scores them all."""

    grid: Grid
    city_names: tuple[str, ...]
    stride: int
    x: np.ndarray
    y: np.ndarray

    @classmethod
    def on(cls, grid: Grid) -> "Places":
        towns = cities(grid)
        stride = math.ceil(math.sqrt(math.prod(grid.shape) / _MAX_AREA_PLACES))
        x, y = np.meshgrid(grid.x[::stride], grid.y[::stride])
        x, y = np.append([t.x for t in towns], x), np.append([t.y for t in towns], y)
        return cls(grid, tuple(town.name for town in towns), stride, x, y)

    @property
    def cities(self) -> slice:
        return slice(len(self.city_names))

    @property
    def area(self) -> slice:
        return slice(len(self.city_names), None)

    @property
    def km2_each(self) -> float:
        return (self.stride * self.grid.pixel_km) ** 2

    def sample(self, field: np.ndarray) -> np.ndarray:
        at = self.grid.to_pixel(self.x[self.cities], self.y[self.cities])
        rows, columns = np.rint(at).astype(int)
        return np.append(field[rows, columns], field[:: self.stride, :: self.stride])

    def near(self, pixels: np.ndarray) -> np.ndarray:
        """Which places lie within `REACH_KM` of any of these pixels."""
        from scipy.ndimage import distance_transform_edt

        if not pixels.any():
            return np.zeros(len(self.x), bool)
        return self.sample(distance_transform_edt(~pixels)) * self.grid.pixel_km <= REACH_KM

    def as_map(self, values: np.ndarray) -> np.ndarray:
        rows, columns = (np.arange(size) // self.stride for size in self.grid.shape)
        return values[self.area].reshape(rows[-1] + 1, -1)[np.ix_(rows, columns)]


@dataclass(frozen=True, eq=False)
class Truth:
    """Boolean arrays (scan, place) over the drill's scans; `times[0]` is its start."""

    places: Places
    threshold_dbz: float
    times: np.ndarray
    observed: np.ndarray
    reached: np.ndarray
    onset: np.ndarray  # reached, after `QUIET_MINUTES` in which it was not

    @property
    def nbytes(self) -> int:
        return 3 * self.observed.nbytes + 2 * self.places.x.nbytes


_truths: BoundedCache[Truth] = BoundedCache(400)


def truth_of(exercise: Exercise, threshold_dbz: float) -> Truth:
    return _truths.get((exercise.name, threshold_dbz), lambda: _read(exercise, threshold_dbz))


def _read(exercise: Exercise, threshold_dbz: float) -> Truth:
    times, places = exercise.case["time"].values, Places.on(Grid.of(exercise.case))
    minutes = (times - exercise.times[0]) / MINUTE
    first = int(np.searchsorted(minutes, -QUIET_MINUTES))
    observed, reached, onset = np.zeros((3, exercise.scans.stop - first, len(places.x)), bool)
    last_reached = np.full(len(places.x), -np.inf)
    stormy = np.zeros(len(places.x), bool)  # when last observed: a gap doesn't end an event
    for row, scan in enumerate(range(first, exercise.scans.stop)):
        frame = read_frames(exercise.case, [scan])[0]
        observed[row] = ~np.isnan(places.sample(frame))
        reached[row] = places.near(exceeds(frame, threshold_dbz, "radar")) & observed[row]
        onset[row] = reached[row] & ~stormy & (minutes[scan] - last_reached > QUIET_MINUTES)
        last_reached[reached[row]] = minutes[scan]
        stormy = np.where(observed[row], reached[row], stormy)
    own = slice(exercise.scans.start - first, None)
    onset[own.start] = False  # nobody could have warned of it
    return Truth(places, threshold_dbz, exercise.times, observed[own], reached[own], onset[own])
