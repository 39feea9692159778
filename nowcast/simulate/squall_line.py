"""A squall line through its life: cells, a line, a bow, trailing stratiform rain, decay.

Cells are born on a gust front that outruns them, so the line's front is sharp and its rear soft,
and their debris falls behind as stratiform rain beyond a band of weaker echo.
"""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from nowcast.geo.grid import Grid
from nowcast.simulate.cells import Cells, cores, debris
from nowcast.simulate.convection import showers
from nowcast.simulate.radar import Weather, observe, weather_of
from nowcast.simulate.scene import Scene, scatter, toward

LIFE_MINUTES = 360


@dataclass(frozen=True)
class GustFront:
    origin: complex
    heading_deg: float
    speed_kmh: float
    length_km: float
    bow_km: float

    def point(self, along: np.ndarray, minute: np.ndarray) -> np.ndarray:
        """`along` runs from -1 at the right-hand end to 1 at the left."""
        hours = minute / 60
        travelled = self.speed_kmh * (hours - 0.7 * (1 - np.exp(-np.maximum(hours, 0) / 1.5)))
        surge = 0.5 + 0.5 * np.tanh((minute - 160) / 70)
        bow = self.bow_km * surge * (np.exp(-(((along - 0.1) / 0.62) ** 2)) - 0.45)
        waves = 4 * np.sin(7 * along + hours / 2) + 2 * np.sin(17 * along - hours)
        sideways = along * self.length_km / 2 * (0.85 + 0.04 * hours)
        return self.origin + toward(self.heading_deg) * (travelled + bow + waves + 1j * sideways)


def line_weather(scene: Scene, rng: np.random.Generator, front: GustFront) -> Weather:
    ahead = toward(front.heading_deg)
    wind = ahead * front.speed_kmh * (0.68 + 0.2j)
    line = _front_cells(rng, front, wind)
    feeding = line[(line.birth_minute > 25) & (rng.random(len(line)) < 0.5)]
    aloft = ahead * front.speed_kmh * (0.3 + 0.2j)
    cells = (
        line
        + debris(rng, line, wind * 0.9, share=0.012, radius_km=4.5, life_minutes=60)
        + debris(rng, feeding, aloft, share=0.0095, radius_km=10, life_minutes=250)
        + showers(rng, scene, wind, clusters=44, minutes=(-40, LIFE_MINUTES), dbz=32)
    )
    return weather_of(scene, rng, cells, wind, shear=ahead * (-0.3 + 0.5j))


def _front_cells(rng: np.random.Generator, front: GustFront, wind_kmh: complex) -> Cells:
    count = round(front.length_km * 6.5)
    birth = rng.triangular(-50, 190, LIFE_MINUTES + 90, count)
    # Storms start at a few places on the front, and spread along it until they meet.
    seeds = np.linspace(-0.8, 0.8, 6) + rng.normal(0, 0.06, 6)
    spread = np.interp(birth, [0, 40, 110, 260, 340], [0.03, 0.05, 0.15, 0.15, 0.08])
    along = rng.choice(seeds, count) + spread * rng.normal(size=count)
    dbz = np.interp(birth, [-50, 0, 60, 220, 270, 320, 400], [38, 46, 50, 50, 46, 38, 26])
    dbz += 2 * np.sin(9 * along + birth / 45) - 7 * along**4
    depth_km = np.interp(birth, [0, 120, 240, 360], [5, 2.2, 2, 7])
    origin = front.point(along, birth) + depth_km * scatter(rng, count)
    return cores(rng, birth, origin, wind_kmh, dbz)


def squall_line() -> xr.Dataset:
    """Across Anhui and southern Jiangsu towards Shanghai."""
    scene, rng = Scene(Grid.centred((320, 320), 1.25, (119.7, 31.9))), np.random.default_rng(11)
    front = GustFront(scene.at(118.45, 32.45), 118, speed_kmh=52, length_km=250, bow_km=52)
    weather = line_weather(scene, rng, front)
    sites = [(118.7, 32.2), (120.95, 31.1)]
    return observe(scene, rng, weather, start="2024-07-12T05:00", scans=60, sites=sites)
