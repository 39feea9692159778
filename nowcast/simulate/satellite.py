"""Deep convection in the infrared window: new towers, spreading anvils, cirrus and low cloud."""

from dataclasses import replace

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, TEMPERATURE
from nowcast.geo.grid import Grid, make_case
from nowcast.simulate.cells import Cells, debris
from nowcast.simulate.scene import Brush, Scene, Texture, scatter, toward

_STEP_MINUTES, _SCANS = 15, 40
_LOW_WIND_KMH, _STEERING_KMH, _HIGH_WIND_KMH = 22 * toward(40), 34 * toward(80), 62 * toward(100)


def _towers(rng: np.random.Generator, scene: Scene) -> Cells:
    """Three systems along a Meiyu front, and afternoon storms to its south."""
    systems = [scene.at(115.6, 32.6), scene.at(118.2, 33.4), scene.at(116.2, 30.6)]
    lone = scene.at(118.2, 28.6) + 150 * scatter(rng, 46)
    origin = np.concatenate([systems, lone])
    start = np.concatenate([[-200, 30, 170], rng.uniform(-40, 520, len(lone))])
    life = np.concatenate([[560, 480, 460], rng.uniform(40, 170, len(lone))])
    parent = np.repeat(np.arange(len(origin)), (life**1.7 / 260).astype(int))
    count, stage = len(parent), rng.random(len(parent))
    elapsed = stage * life[parent]
    track = origin[parent] + _STEERING_KMH * (0.8 - 0.25j) * elapsed / 60
    return Cells(
        birth_minute=start[parent] + elapsed,
        life_minutes=rng.uniform(60, 100, count),
        origin=track + (5 + elapsed / 9) * scatter(rng, count),
        velocity_kmh=_STEERING_KMH + 4 * scatter(rng, count),
        peak=rng.lognormal(0.7, 0.4, count) * (0.4 + np.sin(np.pi * stage)),
        radius_km=rng.uniform(5, 10, count),
    )


def _covered(below_k: np.ndarray, top_k: np.ndarray | float, depth: np.ndarray) -> np.ndarray:
    """What a satellite sees of a layer of this optical depth over a warmer scene."""
    return top_k + (below_k - top_k) * np.exp(-np.maximum(depth, 0))


def satellite_convection() -> xr.Dataset:
    """The lower Yangtze, from late morning into the evening."""
    scene, rng = Scene(Grid.centred((240, 208), 4, (119.35, 30.9))), np.random.default_rng(5)
    towers = _towers(rng, scene)
    anvils = debris(rng, towers, _HIGH_WIND_KMH, share=0.27, radius_km=24, life_minutes=260)
    outflow = anvils.velocity_kmh + 14 * scatter(rng, len(anvils))
    cells = towers + replace(anvils, velocity_kmh=outflow)
    brush = Brush(scene, shear=0.5 * toward(100))
    low, middle, high, east, north = (
        Texture(
            scene, rng, size_km=size, slope=slope, life_minutes=life, drift_kmh=wind, stretch=long
        )
        for size, slope, life, wind, long in (
            (300, 2.6, 400, _LOW_WIND_KMH, 1.4 * toward(40)),
            (500, 3.1, 500, _STEERING_KMH, 1.8 * toward(70)),
            (350, 3.1, 500, _HIGH_WIND_KMH, 3.5 * toward(100)),
            (130, 3.6, 200, _HIGH_WIND_KMH, 1.5 * toward(100)),
            (130, 3.6, 200, _HIGH_WIND_KMH, 1.5 * toward(100)),
        )
    )
    from_front_km = ((scene.points - scene.at(119, 32.8)) / toward(75)).imag
    front = np.exp(-((from_front_km / 170) ** 2))
    frames = []
    for minute in range(0, _SCANS * _STEP_MINUTES, _STEP_MINUTES):
        cumulus, layer, fibres = low.at(minute), middle.at(minute), high.at(minute)
        tear = 6.5 * east.at(minute), 6.5 * north.at(minute)
        ground = 296 + 4 * np.cos((minute - 180) / 200) - scene.points.imag / 150 - 0.6 * cumulus
        seen = _covered(ground, 281 - 2 * cumulus, 0.6 * (cumulus + front + 0.1))
        seen = _covered(seen, 263 - 3 * layer - cumulus, 0.6 * (layer + 2.2 * front - 0.7))
        cirrus = scene.displaced(0.3 * (fibres + 1.5 * front - 0.9), *tear)
        ice = scene.displaced(brush.paint(*cells.blobs(minute)), *tear) * np.exp(0.22 * fibres)
        top = 231 - 42 * ice / (ice + 6)
        frames.append(_covered(_covered(seen, 229, cirrus), top, 1.3 * ice))
    kelvin = np.round(np.stack(frames) + rng.normal(0, 0.15, (_SCANS, *scene.grid.shape)), 1)
    times = np.datetime64("2024-06-28T03:00") + np.arange(_SCANS) * _STEP_MINUTES * MINUTE
    return make_case({TEMPERATURE: kelvin}, times, scene.grid, wavelength_um=10.8)
