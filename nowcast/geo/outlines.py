"""Coasts, borders and cities on a grid, from the Natural Earth file that ships with the app."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely

from nowcast.geo.borders import borders_file, read_borders
from nowcast.geo.grid import Grid
from nowcast.settings import ASSETS_DIR

OUTLINES_FILE = ASSETS_DIR / "outlines.npz"
UNITS_PER_DEGREE = 1000
_MARGIN = 0.6  # of the grid's size: a wide panel shows the map beyond the grid's edge

Box = tuple[float, float, float, float]  # west, south, east, north


@dataclass(frozen=True)
class City:
    name: str
    x: float
    y: float
    lon: float
    lat: float
    population: int


def cities(grid: Grid, limit: int = 200) -> list[City]:
    """The largest cities on the grid, largest first."""
    if grid.crs is None:
        return []
    names, lonlat, population = _world_cities()
    x, y = grid.from_lonlat(*lonlat.T)
    inside = (x >= grid.x[0]) & (x <= grid.x[-1]) & (y <= grid.y[0]) & (y >= grid.y[-1])
    return [
        City(
            str(names[i]),
            float(x[i]),
            float(y[i]),
            float(lonlat[i, 0]),
            float(lonlat[i, 1]),
            int(population[i]),
        )
        for i in np.flatnonzero(inside)[:limit]
    ]


def outlines(grid: Grid) -> dict[str, list[np.ndarray]]:
    """Each layer's parts on and around the grid, as (n, 2) arrays of x and y in metres.

    "land" and "lakes" are rings to fill; "coast", "rivers", "provinces" and "borders" are lines.
    The user's own borders replace both borders and provinces.
    """
    if grid.crs is None:
        return {}
    layers = {name: _world(name) for name in ("land", "lakes", "rivers")}
    layers["coast"] = shapely.get_exterior_ring(layers["land"])
    if own := borders_file():
        layers["borders"] = read_borders(own)
    else:
        layers |= {name: _world(name) for name in ("provinces", "borders")}
    boxes = _surroundings(grid)
    return {
        name: [part for box in boxes for part in _projected(_clipped(shapes, box, name), grid)]
        for name, shapes in layers.items()
    }


def _surroundings(grid: Grid) -> list[Box]:
    """Boxes of longitude and latitude around the grid: two where it spans the 180th meridian."""
    rows, columns = (np.linspace(-_MARGIN, 1 + _MARGIN, 41) * size for size in grid.shape)
    lon, lat = grid.to_lonlat(*grid.from_pixel(*np.meshgrid(rows, columns)))
    on_earth = np.isfinite(lon) & np.isfinite(lat)
    if not on_earth.any():
        return []
    lon, lat = lon[on_earth], lat[on_earth]
    centre = np.degrees(np.angle(np.exp(1j * np.radians(lon)).mean()))
    offsets = (lon - centre + 180) % 360 - 180
    west, east = centre + offsets.min(), centre + offsets.max()
    south, north = lat.min(), lat.max()
    if east - west > 300:  # a pole is in sight
        return [(-180, south, 180, 90) if lat.mean() > 0 else (-180, -90, 180, north)]
    shifted = [(west + turn, east + turn) for turn in (-360, 0, 360)]
    return [(max(w, -180), south, min(e, 180), north) for w, e in shifted if w < 180 and e > -180]


def _clipped(shapes: np.ndarray, box: Box, layer: str) -> np.ndarray:
    west, south, east, north = box
    if layer == "coast":  # land is cut at the 180th meridian, where there is no coast
        west, east = max(west, -179.99), min(east, 179.99)
    left, bottom, right, top = shapely.bounds(shapes).T
    near = shapes[(left < east) & (right > west) & (bottom < north) & (top > south)]
    parts = shapely.get_parts(shapely.clip_by_rect(near, west, south, east, north))
    lines = np.concatenate([parts[shapely.get_dimensions(parts) == 1], shapely.get_rings(parts)])
    # A straight edge in degrees is a curve on the map.
    return shapely.segmentize(lines[shapely.length(lines) > 0], 0.5)


def _projected(parts: np.ndarray, grid: Grid) -> Iterator[np.ndarray]:
    """Without points off the map, and without detail that is finer than the grid."""
    lonlat, owner = shapely.get_coordinates(parts, return_index=True)
    points = np.stack(grid.from_lonlat(*lonlat.T), axis=1)
    finite = np.isfinite(points).all(axis=1)
    keep = finite & (np.bincount(owner, finite)[owner] > 1)
    if keep.any():
        lines = shapely.linestrings(
            points[keep], indices=np.unique(owner[keep], return_inverse=True)[1]
        )
        detail_m = grid.spacing_m * max(0.15, max(grid.shape) / 3000)
        lines = shapely.simplify(lines, detail_m, preserve_topology=False)
        yield from map(shapely.get_coordinates, lines[shapely.length(lines) > 3 * detail_m])


@cache
def _world(layer: str) -> np.ndarray:
    with np.load(OUTLINES_FILE) as stored:
        lonlat = stored[f"{layer}_steps"].cumsum(axis=1).T / UNITS_PER_DEGREE
        lengths = stored[f"{layer}_lengths"]
    owner = np.repeat(np.arange(len(lengths)), lengths)
    if layer not in ("land", "lakes"):
        return shapely.linestrings(lonlat, indices=owner)
    return shapely.polygons(shapely.linearrings(lonlat, indices=owner))


@cache
def _world_cities() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    with np.load(OUTLINES_FILE) as stored:
        lonlat = stored["city_lonlat"] / UNITS_PER_DEGREE
        return stored["city_names"], lonlat, stored["city_population"]
