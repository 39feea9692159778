"""From simulated rain to what a radar would show of it."""

from collections.abc import Callable, Sequence

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, REFLECTIVITY
from nowcast.geo.grid import make_case
from nowcast.simulate.cells import Cells
from nowcast.simulate.scene import Brush, Scene, Texture

STEP_MINUTES = 6
Weather = Callable[[float], np.ndarray]
"""Reflectivity in dBZ at a minute, before any radar has looked at it."""

# Rain this light evaporates on the way down, which is what gives an echo a sharp edge.
_EVAPORATED = 10.0


def weather_of(
    scene: Scene,
    rng: np.random.Generator,
    cells: Cells,
    wind_kmh: complex,
    shear: complex,
) -> Weather:
    """The cells' reflectivity, torn and mottled by turbulence that moves with the wind."""
    brush = Brush(scene, shear)
    east, north, mottle = (
        Texture(scene, rng, size_km=size, slope=slope, life_minutes=60, drift_kmh=wind_kmh)
        for size, slope in ((36, 3.6), (36, 3.6), (60, 3.2))
    )

    def reflectivity(minute: float) -> np.ndarray:
        rain = brush.paint(*cells.blobs(minute))
        torn = scene.displaced(rain, 2.1 * east.at(minute), 2.1 * north.at(minute))
        return reflectivity_of(torn, mottle.at(minute))

    return reflectivity


def reflectivity_of(rain: np.ndarray, mottle: np.ndarray) -> np.ndarray:
    """dBZ. Light rain is the patchiest, and hail keeps the strongest cores from growing forever."""
    patchy = rain * np.exp(mottle * (0.3 + 5 / (rain + 16)))
    limited = patchy / (1 + patchy / 16000)
    return 16 * np.log10(np.maximum(limited - _EVAPORATED, 1))


def observe(
    scene: Scene,
    rng: np.random.Generator,
    weather: Weather,
    *,
    start: str,
    scans: int,
    sites: Sequence[tuple[float, float]],
    range_km: float = 230,
) -> xr.Dataset:
    """The case that radars at these (lon, lat) would record: noisy, and deafer with range."""
    distance_km = np.min([np.abs(scene.points - scene.at(*site)) for site in sites], axis=0)
    faintest_dbz = 4 + 8 * distance_km / range_km
    frames = np.empty((scans, *scene.grid.shape), np.float32)
    for index, frame in enumerate(frames):
        noise = 2 * (rng.random(frame.shape, np.float32) - 0.5)
        measured = np.round(2 * (weather(index * STEP_MINUTES) + noise)) / 2
        frame[:] = measured * (measured >= faintest_dbz)
    frames[:, distance_km > range_km] = np.nan
    times = np.datetime64(start) + np.arange(scans) * STEP_MINUTES * MINUTE
    return make_case({REFLECTIVITY: frames}, times, scene.grid, band="S")
