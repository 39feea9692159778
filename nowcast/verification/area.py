"""The part of the grid that is scored."""

from collections.abc import Sequence

import numpy as np

from nowcast.errors import InputError
from nowcast.geo.grid import Grid

# (west, south, east, north) in degrees, or a polygon's (x, y) corners in the grid's metres.
Area = Sequence[float] | Sequence[Sequence[float]]


def area_mask(grid: Grid, area: Area) -> np.ndarray:
    """True at the pixels whose centres lie inside."""
    import shapely

    try:
        corners = np.asarray(area, float)
    except (TypeError, ValueError):
        corners = np.empty(0)
    x, y = np.meshgrid(grid.x, grid.y)
    if corners.shape == (4,):
        west, south, east, north = corners
        lon, lat = grid.to_lonlat(x, y)
        width = (east - west) % 360 or east - west
        inside = ((lon - west) % 360 <= width) & (south <= lat) & (lat <= north)
    elif corners.shape[1:] == (2,) and len(corners) >= 3 and np.isfinite(corners).all():
        inside = shapely.intersects_xy(shapely.Polygon(corners), x, y)
    else:
        raise InputError("An area is west, south, east and north, or three or more x, y corners.")
    if not inside.any():
        raise InputError("The area holds no pixel of this case.")
    return inside
