"""Storms without a line: multicell clusters, each a family of cells born on one flank."""

import numpy as np
import xarray as xr

from nowcast.geo.grid import Grid
from nowcast.simulate.cells import Cells, cores, debris
from nowcast.simulate.radar import Weather, observe, weather_of
from nowcast.simulate.scene import Scene, scatter, toward


def clusters_at(
    rng: np.random.Generator,
    origin: np.ndarray,
    start_minute: np.ndarray,
    life_minutes: np.ndarray,
    dbz: np.ndarray,
    wind_kmh: complex,
) -> Cells:
    """One cluster an entry. New cells rise to the right of the old, so clusters turn right."""
    births_an_hour = np.interp(dbz, [30, 52], [5, 14])
    parent = np.repeat(
        np.arange(len(origin)), np.ceil(life_minutes / 60 * births_an_hour).astype(int)
    )
    stage = rng.random(len(parent))
    elapsed = stage * life_minutes[parent]
    motion = wind_kmh * (0.85 - 0.2j) + 4 * scatter(rng, len(origin))
    outflow_km = (3 + 6 * stage) * np.clip(life_minutes[parent] / 120, 0.5, 1.3)
    place = origin[parent] + motion[parent] * elapsed / 60 + outflow_km * scatter(rng, len(parent))
    peak_dbz = dbz[parent] + np.interp(stage, [0, 0.25, 0.65, 1], [-10, 0, 0, -14])
    cells = cores(rng, start_minute[parent] + elapsed, place, wind_kmh, peak_dbz)
    return cells + debris(rng, cells, wind_kmh * 1.3, share=0.022, radius_km=5.5, life_minutes=110)


def showers(
    rng: np.random.Generator,
    scene: Scene,
    wind_kmh: complex,
    *,
    clusters: int,
    minutes: tuple[float, float],
    dbz: float,
) -> Cells:
    """Clusters of mixed strength that favour a few districts and leave the rest clear."""
    districts = rng.choice(scene.points.ravel(), 3 + clusters // 12) * 0.85
    origin = rng.choice(districts, clusters) + 32 * scatter(rng, clusters) - wind_kmh
    peak_dbz = np.minimum(dbz + np.minimum(rng.normal(0, 7, clusters), 13), 53)
    life = np.interp(peak_dbz, [30, 53], [35, 170]) * rng.uniform(0.7, 1.3, clusters)
    return clusters_at(rng, origin, rng.uniform(*minutes, clusters), life, peak_dbz, wind_kmh)


def scattered_weather(
    scene: Scene, rng: np.random.Generator, wind_kmh: complex, clusters: int
) -> Weather:
    cells = showers(rng, scene, wind_kmh, clusters=clusters, minutes=(-130, 300), dbz=39)
    return weather_of(scene, rng, cells, wind_kmh, shear=0.6 * wind_kmh / abs(wind_kmh))


def scattered_convection() -> xr.Dataset:
    """A monsoon afternoon over the Pearl River Delta."""
    site = (113.35, 23.0)
    scene, rng = Scene(Grid.centred((320, 320), 1.25, site)), np.random.default_rng(4)
    weather = scattered_weather(scene, rng, 27 * toward(50), clusters=230)
    return observe(scene, rng, weather, start="2024-06-18T04:00", scans=50, sites=[site])


def afternoon_cells() -> xr.Dataset:
    """Strong cells head for Zhengzhou, Xinxiang and Xuchang, and rain out before they arrive."""
    site = (113.7, 34.7)
    scene, rng = Scene(Grid.centred((320, 320), 1.0, (113.2, 34.7))), np.random.default_rng(2)
    wind = 40 * toward(85)
    targets = [(113.65, 34.75), (113.9, 35.3), (113.82, 34.03), (113.8, 34.42)]
    origin = np.array([scene.at(*city) for city in targets]) - 4.15 * wind * (0.85 - 0.2j)
    start, life = np.array([-25, -10, 0, 10]), np.array([160, 135, 130, 115])
    cells = clusters_at(rng, origin, start, life, np.array([55, 52, 53, 49]), wind)
    cells += showers(rng, scene, wind, clusters=70, minutes=(-60, 200), dbz=29)
    weather = weather_of(scene, rng, cells, wind, shear=0.8 * toward(65))
    return observe(
        scene, rng, weather, start="2024-08-03T06:00", scans=42, sites=[site], range_km=215
    )
