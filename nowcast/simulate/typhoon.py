"""A typhoon at landfall: an eye, its wall, a rain shield and spiral bands of cells."""

from dataclasses import replace

import numpy as np
import xarray as xr

from nowcast.geo.grid import Grid
from nowcast.simulate.cells import Cells, cores, debris
from nowcast.simulate.radar import Weather, observe, reflectivity_of
from nowcast.simulate.scene import Brush, Scene, Texture, sample, toward

_EYEWALL_KM = 27.0
_BAND_WINDING = 3.2  # radians that a band turns through while its radius grows by a factor e
_BAND_TURN_RATE = 0.004  # radians a minute: the bands turn far more slowly than the rain in them
# Noise would wind up without end in a sheared vortex, so it turns rigidly in overlapping rings.
_RING_RADII_KM = (27.0, 60.0, 110.0, 190.0)


def _turn_rate(radius_km: np.ndarray | float) -> np.ndarray:
    """Radians a minute, in a modified Rankine vortex."""
    radius_km = np.maximum(radius_km, _EYEWALL_KM)
    return 135 / 60 * (_EYEWALL_KM / radius_km) ** 0.45 / radius_km


def _band_cells(rng: np.random.Generator, wet_side: float) -> Cells:
    """Cells around the storm's centre, born in the eyewall and along three spiral arms."""
    count = 6000
    birth, radius_km = rng.uniform(-60, 330, count), rng.uniform(65, 270, count)
    arm = rng.choice([0, 2.3, 4.1], count, p=[0.5, 0.3, 0.2]) + rng.normal(0, 0.13, count)
    angle = wet_side + arm - _BAND_WINDING * np.log(radius_km / 120) + _BAND_TURN_RATE * birth
    stray, in_wall = rng.random(count) < 0.1, rng.random(count) < 0.1
    angle[stray | in_wall] = rng.uniform(0, 2 * np.pi, (stray | in_wall).sum())
    radius_km[in_wall] = rng.normal(_EYEWALL_KM, 2, in_wall.sum())
    dbz = 38 + 6 * np.cos(angle - wet_side) - 11 * stray + 3 * in_wall
    # A cell is at its strongest, and in its band, some 18 minutes after its birth.
    upwind = angle - 18 * _turn_rate(radius_km)
    cells = cores(rng, birth, radius_km * np.exp(1j * upwind), 0j, dbz)
    cells = replace(cells, radius_km=cells.radius_km * rng.uniform(0.9, 1.6, count))
    return cells + debris(rng, cells[~in_wall], 0j, share=0.035, radius_km=5, life_minutes=70)


def _shield(offset: np.ndarray, minute: float, wet_side: float, swirl: np.ndarray) -> np.ndarray:
    """Stratiform rain at these offsets from the centre. It fills the eye as the storm weakens."""
    angle = np.angle(offset)
    radius_km = np.abs(offset) * (1 + 0.035 * swirl) + 1
    spiral = angle - wet_side + _BAND_WINDING * np.log(radius_km / 120) - _BAND_TURN_RATE * minute
    wet, ageing = np.cos(angle - wet_side), minute / 300
    bands = np.exp(2.2 * (np.cos(spiral) - 1)) + 0.5 * np.exp(4 * (np.cos(spiral - 2.4) - 1))
    eyewall = np.exp(-(((radius_km - _EYEWALL_KM) / (4.5 + 3 * ageing)) ** 2))
    outside_eye = 0.5 + 0.5 * np.tanh((radius_km - _EYEWALL_KM + 4 * ageing) / 3.5)
    reach = np.exp(-((radius_km / (118 + 45 * wet)) ** 2.5))
    shield = outside_eye * reach * (24 + 8 * wet + 330 * bands)
    return shield + eyewall * (680 + 400 * wet) * (1 - 0.6 * ageing)


def typhoon_weather(
    scene: Scene, rng: np.random.Generator, origin: complex, motion_kmh: complex
) -> Weather:
    wet_side = float(np.angle(motion_kmh)) + 0.5
    cells, brush = _band_cells(rng, wet_side), Brush(scene)
    noise = Texture(scene, rng, size_km=70, slope=3.1, life_minutes=90, stretch=2)

    def reflectivity(minute: float) -> np.ndarray:
        centre = origin + motion_kmh * minute / 60
        offset = scene.points - centre
        swirl = _swirled(noise.at(minute), offset, minute)
        points, peaks, radii_km = cells.blobs(minute)
        turn = _turn_rate(np.abs(points)) * (minute - cells.alive(minute).birth_minute)
        convective = brush.paint(centre + points * np.exp(1j * turn), peaks, radii_km)
        rain = convective + _shield(offset, minute, wet_side, swirl)
        return reflectivity_of(scene.displaced(rain, swirl, swirl[::-1]), 1.1 * swirl)

    return reflectivity


def _swirled(noise: np.ndarray, offset: np.ndarray, minute: float) -> np.ndarray:
    """Noise wrapped around the centre, its columns along the wind, turning as the vortex does."""
    height, width = noise.shape
    radius_km, angle = np.abs(offset), np.angle(offset)
    ring = np.interp(radius_km, _RING_RADII_KM, range(len(_RING_RADII_KM))).astype(np.float32)
    swirl = np.zeros_like(radius_km)
    for index, ring_km in enumerate(_RING_RADII_KM):
        near = np.abs(ring - index) < 1
        turns = (angle[near] - float(_turn_rate(ring_km)) * minute) / (2 * np.pi)
        # Going there and back along the noise closes it around the circle without a seam.
        column = np.abs(turns % 1 - 0.5) * 2 * min(width, 3 * ring_km)
        row = radius_km[near] * 0.8 + 6 * np.sin(2 * np.pi * turns) + 40 * index
        swirl[near] += sample(noise, row % height, column) * np.cos(
            (ring[near] - index) * np.pi / 2
        )
    return swirl


def typhoon() -> xr.Dataset:
    """Towards the coast of Zhejiang between Wenzhou and Taizhou."""
    scene, rng = Scene(Grid.centred((320, 320), 1.5, (121.4, 28.2))), np.random.default_rng(9)
    weather = typhoon_weather(scene, rng, scene.at(122.05, 27.7), 21 * toward(310))
    sites = [(120.75, 27.9), (121.5, 28.6)]
    return observe(scene, rng, weather, start="2024-08-09T12:00", scans=50, sites=sites)
