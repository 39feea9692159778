"""Storms of known shape and motion. Positions are east + 1j * north, in km from the centre."""

import numpy as np

from nowcast.geo.grid import Grid, make_case
from tests.samples import times


def points(pixel_km=2.5, side_km=400):
    grid = Grid.centred((round(side_km / pixel_km),) * 2, pixel_km)
    return (grid.x + 1j * grid.y[:, None]) / 1000


def echo(distance_km, width_km=12, peak_dbz=54):
    """40 dBZ at half the width from the spine."""
    dbz = peak_dbz - (peak_dbz - 40) * (2 * distance_km / width_km) ** 2
    return np.maximum(dbz, 0).astype(np.float32)


def straight(length_km=200, angle_deg=0, centre=0j, pixel_km=2.5, **profile):
    """`angle_deg` is clockwise from north."""
    along = (points(pixel_km) - centre) / (1j * np.exp(-1j * np.radians(angle_deg)))
    return echo(np.abs(along.imag), **profile) * (np.abs(along.real) <= length_km / 2)


def bow(radius_km, arc_deg, **profile):
    around = points() + radius_km
    within = np.abs(np.angle(around, deg=True)) <= arc_deg / 2
    return echo(np.abs(np.abs(around) - radius_km), **profile) * within


def cells(centres, **profile):
    return np.max([echo(np.abs(points() - centre), **profile) for centre in centres], axis=0)


def case_of(frames, step_minutes=6, place=(114.0, 34.7)):
    grid = Grid.centred(frames[0].shape, 400 / len(frames[0]), place)
    return make_case({"DBZH": np.stack(frames)}, times(len(frames), step_minutes), grid)


def marching_line(scans=12, speed_kmh=50, start_km=-100, **where):
    """A north-south line that moves east, with cores along it that show its motion."""
    beads = 3 * np.sin(points().imag / 4)
    frames = [straight(centre=start_km + speed_kmh * i / 10) for i in range(scans)]
    return case_of([np.where(frame > 5, frame + beads, 0) for frame in frames], **where)
