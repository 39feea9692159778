"""The loop's map and shapes, in pixels from the grid's top left corner."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from nowcast.caching import BoundedCache, digest
from nowcast.case import TEMPERATURE, TimeLike, as_utc
from nowcast.figures.loop import Shape
from nowcast.geo.beam import beam_height_km
from nowcast.geo.borders import borders_file
from nowcast.geo.grid import Grid
from nowcast.geo.outlines import cities, outlines

_MESH = 17  # nodes each way, between which the player interpolates longitude and latitude
_BEAM_STEP_KM = 5
_maps: BoundedCache[dict[str, Any]] = BoundedCache(8, lambda value: len(json.dumps(value)))


def milliseconds(time: TimeLike) -> int:
    stamp = time if isinstance(time, np.datetime64) else as_utc(time)
    return int(stamp.astype("datetime64[ms]").astype(np.int64))


def describe_map(case: xr.Dataset) -> dict[str, Any]:
    grid = Grid.of(case)
    key = (digest(grid.x, grid.y), grid.crs and grid.crs.srs, borders_file())
    own = {"site": _describe_site(case, grid), "overCloud": TEMPERATURE in case}
    return _maps.get(key, lambda: _describe_grid(grid)) | own


def _describe_grid(grid: Grid) -> dict[str, Any]:
    rows, columns = grid.shape
    return {
        "rows": rows,
        "columns": columns,
        "pixelKm": grid.pixel_km,
        "corner": [float(metres) for metres in grid.from_pixel(-0.5, -0.5)],
        "spacing": grid.spacing_m,
        "mesh": None if grid.crs is None else _lonlat_mesh(grid),
        "lines": {
            layer: [_points(grid, *line.T) for line in lines]
            for layer, lines in outlines(grid).items()
        },
        "cities": [[city.name, *_points(grid, city.x, city.y)] for city in cities(grid)],
    }


def _lonlat_mesh(grid: Grid) -> dict[str, Any]:
    rows, columns = (np.linspace(-0.5, size - 0.5, _MESH) for size in grid.shape)
    x, y = grid.from_pixel(*np.meshgrid(rows, columns, indexing="ij"))
    lon, lat = (np.where(np.isfinite(part), part, np.nan) for part in grid.to_lonlat(x, y))
    centre = lon[_MESH // 2, _MESH // 2]
    lon = centre + (lon - centre + 180) % 360 - 180  # no jump at the 180th meridian
    nodes = {
        name: [None if np.isnan(node) else round(float(node), 4) for node in part.flat]
        for name, part in (("lon", lon), ("lat", lat))
    }
    return {"size": _MESH, **nodes}


def _describe_site(case: xr.Dataset, grid: Grid) -> dict[str, Any] | None:
    """A single radar's position, and its lowest beam's height at each step of range."""
    attrs = case.attrs
    if "site_lon" in attrs and grid.crs is not None:
        at = _points(grid, *grid.from_lonlat(attrs["site_lon"], attrs["site_lat"]))
    elif "lowest_elevation_deg" in attrs:
        at = _points(grid, 0, 0)
    else:
        return None
    site: dict[str, Any] = {"at": at}
    if "lowest_elevation_deg" in attrs:
        elevation, altitude_m = float(attrs["lowest_elevation_deg"]), attrs.get("site_altitude_m")
        heights = beam_height_km(
            np.arange(0, 700, _BEAM_STEP_KM), elevation, float(altitude_m or 0)
        )
        site["beam"] = {
            "elevation": round(elevation, 1),
            "stepKm": _BEAM_STEP_KM,
            "heights": np.round(heights, 3).tolist(),
            "above": "the radar" if altitude_m is None else "sea level",
        }
    return site if at else None


def describe_shapes(
    shapes: Sequence[Shape], grid: Grid, times: np.ndarray, step_minutes: float
) -> list[dict[str, Any]]:
    """Each shape with the frames it is on. One that is on none is not sent at all."""
    tolerance = np.timedelta64(round(20_000 * step_minutes), "ms")  # a third of a step
    described = []
    for shape in shapes:
        first = 0 if shape.start is None else _frame(times, as_utc(shape.start) - tolerance)
        stop = len(times) if shape.end is None else _frame(times, as_utc(shape.end) + tolerance)
        points = _points(grid, shape.x, shape.y)
        if first < stop and points:
            looks = {
                name: getattr(shape, name)
                for name in ("kind", "colour", "label", "layer", "dashed")
            }
            described.append(looks | {"points": points, "first": first, "last": stop - 1})
    return described


def _frame(times: np.ndarray, time: np.datetime64) -> int:
    return int(np.searchsorted(times, time))


def _points(grid: Grid, x: ArrayLike, y: ArrayLike) -> list[float]:
    """Column, row, column, row... without the points, or the arrows, that are not finite."""
    row, column = grid.to_pixel(
        np.atleast_1d(np.asarray(x, float)), np.atleast_1d(np.asarray(y, float))
    )
    pairs = np.stack([column, row], axis=-1) + 0.5
    finite = np.isfinite(pairs).all(axis=tuple(range(1, pairs.ndim)))
    return pairs[finite].round(2).ravel().tolist()
