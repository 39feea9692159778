"""Simulated storms and shuffled scans, which set a line's shape against its amount of rain."""

from collections.abc import Iterator, Sequence

import numpy as np

from nowcast.geo.grid import Grid
from nowcast.simulate.cells import cores, debris
from nowcast.simulate.convection import clusters_at, scattered_weather, showers
from nowcast.simulate.radar import Weather, weather_of
from nowcast.simulate.scene import Scene, scatter, toward
from nowcast.simulate.squall_line import LIFE_MINUTES, GustFront, line_weather
from nowcast.squall.classifier import FLOOR_DBZ, SPAN_DBZ
from nowcast.squall.examples import LINE_MARGIN, NO_LINE_MARGIN, Example, shuffled
from nowcast.squall.geometry import find_bands, rule_margin
from nowcast.squall.scans import PIXEL_KM

_SCANS_PER_STORM = 4
# Cells that fall in a row by chance pass the rule narrowly; they are still no line.
_CHANCE_MARGIN = 1.5


def simulated_examples(storms: int, rng: np.random.Generator) -> Iterator[Example]:
    """Solid lines at any stage, broken lines, scattered cells and round clusters."""
    scene = Scene(Grid.centred((192, 192), PIXEL_KM))
    for number in range(storms):
        make = (_line, _broken_line, _line, _scattered, _cluster)[number % 5]
        is_linear, source = make in (_line, _broken_line), f"simulated{make.__name__}"
        weather = make(scene, rng)
        for minute in rng.uniform(0, 0.9 * LIFE_MINUTES, _SCANS_PER_STORM):
            frame = weather(minute) + rng.uniform(-5, 6)
            margin = rule_margin(find_bands(frame))
            if margin < (NO_LINE_MARGIN if is_linear else _CHANCE_MARGIN):
                yield Example.of(frame, False, source, "simulated")
            elif is_linear and margin > LINE_MARGIN:
                yield Example.of(frame, True, source, "simulated")


def _line(scene: Scene, rng: np.random.Generator) -> Weather:
    heading_deg, speed_kmh = rng.uniform(0, 360), rng.uniform(25, 70)
    length_km = np.exp(rng.uniform(np.log(50), np.log(420)))
    origin = -2.2 * speed_kmh * toward(heading_deg)
    bow_km = length_km * rng.uniform(0, 0.32)
    return line_weather(scene, rng, GustFront(origin, heading_deg, speed_kmh, length_km, bow_km))


def _broken_line(scene: Scene, rng: np.random.Generator) -> Weather:
    """Multicell storms side by side on a front, among showers."""
    length_km, axis = rng.uniform(120, 440), toward(rng.uniform(0, 360))
    count = round(length_km / rng.uniform(3, 13))
    along = rng.uniform(-0.5, 0.5, count)
    place = length_km * axis * (along + 1j * rng.uniform(-0.4, 0.4) * along**2)
    place += rng.uniform(1, 9) * scatter(rng, count)
    start, life = rng.uniform(-150, LIFE_MINUTES, count), rng.uniform(120, 220, count)
    cells = clusters_at(
        rng, place, start, life, rng.normal(rng.uniform(43, 51), 3, count), 4 * axis
    )
    clusters = int(rng.integers(5, 120))
    cells += showers(rng, scene, 4 * axis, clusters=clusters, minutes=(-100, LIFE_MINUTES), dbz=38)
    return weather_of(
        scene, rng, cells, 4 * axis, shear=rng.uniform(0.3, 1.2) * axis * (0.8 + 0.6j)
    )


def _scattered(scene: Scene, rng: np.random.Generator) -> Weather:
    wind_kmh = rng.uniform(10, 50) * toward(rng.uniform(0, 360))
    return scattered_weather(scene, rng, wind_kmh, int(rng.integers(80, 700)))


def _cluster(scene: Scene, rng: np.random.Generator) -> Weather:
    """From one large cell to a convective complex, at most about twice as long as wide."""
    radius_km, axis = rng.uniform(12, 85), toward(rng.uniform(0, 360))
    count = round(radius_km**2 * rng.uniform(0.15, 1.2))
    disc = np.sqrt(rng.random(count)) * np.exp(2j * np.pi * rng.random(count))
    place = radius_km * axis * (disc.real * rng.uniform(1, 1.9) + 1j * disc.imag)
    cells = cores(rng, rng.uniform(-60, LIFE_MINUTES, count), place, 0j, rng.uniform(42, 52))
    cells += debris(rng, cells, 8 * axis, share=0.015, radius_km=8, life_minutes=120)
    return weather_of(scene, rng, cells, 0j, shear=0.5 * axis)


def shuffled_twins(examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    """For each line, its own pixels in an order that makes none."""
    for example in examples:
        if example.is_line:
            twin = shuffled(example.echo, rng)
            if rule_margin(find_bands(twin.astype(np.float32) * SPAN_DBZ + FLOOR_DBZ)) < 1:
                yield Example(twin, False, "shuffled", example.event)
