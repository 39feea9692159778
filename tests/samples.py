"""Small cases whose motion is known."""

import numpy as np

from nowcast.geo.grid import Grid, make_case

START = np.datetime64("2024-06-01T12:00", "ns")


def times(count, step_minutes=5):
    return START + np.arange(count) * np.timedelta64(round(step_minutes * 60), "s")


def drifting_cells(frames=20, shape=(96, 96), velocity=(1.0, 0.5), seed=0):
    """Reflectivity (time, y, x) of round cells that move `velocity` (columns, rows) a frame."""
    rng = np.random.default_rng(seed)
    t, y, x = np.ogrid[:frames, : shape[0], : shape[1]]
    field = np.zeros((frames, *shape))
    for _ in range(max(3, shape[0] * shape[1] // 1500)):
        row, column = rng.uniform(0.1, 0.9, 2) * shape
        age = t - frames / 2
        distance = np.hypot(x - column - velocity[0] * age, y - row - velocity[1] * age)
        field = np.maximum(field, rng.uniform(45, 58) - 0.35 * distance**2 / rng.uniform(1, 2))
    return np.where(field >= 6, field, 0).astype(np.float32)


def radar_case(frames=20, shape=(96, 96), step_minutes=5, pixel_km=1, place=(8.0, 47.0), **cells):
    values = drifting_cells(frames, shape, **cells)
    grid = Grid.centred(shape, pixel_km, place)
    return make_case({"DBZH": values}, times(frames, step_minutes), grid)


def satellite_case(frames=12, shape=(96, 96), step_minutes=15, place=(119.0, 31.0), **cells):
    kelvin = 290 - 1.5 * drifting_cells(frames, shape, **cells)
    fields, grid = {"brightness_temperature": kelvin}, Grid.centred(shape, 4, place)
    return make_case(fields, times(frames, step_minutes), grid, wavelength_um=10.8)
