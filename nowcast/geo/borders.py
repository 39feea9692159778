"""The user's own borders, for where Natural Earth's are not the accepted ones."""

import os
import struct
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyproj
import shapely

from nowcast.errors import InputError

_MAX_MEGABYTES = 200


def borders_file() -> Path | None:
    value = os.environ.get("NOWCAST_BORDERS")
    return Path(value).expanduser() if value else None


@lru_cache(maxsize=2)
def read_borders(path: Path) -> np.ndarray:
    """Shapely lines in longitude and latitude, from GeoJSON or a shapefile."""
    import shapefile

    try:
        if path.stat().st_size > _MAX_MEGABYTES * 1e6:
            raise ValueError(f"it is over {_MAX_MEGABYTES} MB")
        is_shapefile = path.suffix.lower() == ".shp"
        shapes = (
            _read_shapefile(path)
            if is_shapefile
            else shapely.from_geojson(path.read_text("utf-8-sig"))
        )
    except (
        OSError,
        ValueError,
        struct.error,
        shapefile.ShapefileException,
        shapely.errors.ShapelyError,
        pyproj.exceptions.ProjError,
    ) as error:
        raise InputError(
            f"Can't read borders from {path.name} as GeoJSON or a shapefile: {error}."
        ) from error
    parts = shapely.get_parts(shapely.get_parts(shapes))
    lines = np.concatenate([parts[shapely.get_dimensions(parts) == 1], shapely.get_rings(parts)])
    if not len(lines):
        raise InputError(f"{path.name} holds no lines or polygons.")
    if (np.abs(shapely.total_bounds(lines)) > [180.1, 90.1, 180.1, 90.1]).any():
        raise InputError(f"{path.name} is not in longitude and latitude, and names no projection.")
    return lines


def _read_shapefile(path: Path) -> np.ndarray:
    import shapefile

    with path.open("rb") as file:
        found = [
            shapely.geometry.shape(s) for s in shapefile.Reader(shp=file).iterShapes() if s.points
        ]
    shapes = np.array(found, dtype=object)
    projection = path.with_suffix(".prj")
    if not projection.is_file():
        return shapes
    to_lonlat = pyproj.Transformer.from_crs(projection.read_text(), "EPSG:4326", always_xy=True)
    return shapely.transform(shapes, to_lonlat.transform, interleaved=False)
