"""Build assets/outlines.npz from Natural Earth's 1:10m shapefiles (public domain).

    python tools/build_outlines.py FOLDER...

Each shapefile is taken from the first folder that holds it, at any depth.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapefile
import shapely

from nowcast.geo.outlines import OUTLINES_FILE, UNITS_PER_DEGREE

# layer: (shapefile, tolerance in degrees)
LAYERS = {
    "land": ("ne_10m_land", 0.005),
    "lakes": ("ne_10m_lakes", 0.006),
    "rivers": ("ne_10m_rivers_lake_centerlines", 0.01),
    "provinces": ("ne_10m_admin_1_states_provinces_lines", 0.008),
    "borders": ("ne_10m_admin_0_boundary_lines_land", 0.005),
}


def open_shapefile(name: str, folders: list[Path]) -> shapefile.Reader:
    for folder in folders:
        for path in folder.rglob(f"{name}.shp"):
            return shapefile.Reader(path, encodingErrors="surrogateescape")
    raise SystemExit(f"{name}.shp is in none of the folders.")


def simplified_parts(reader: shapefile.Reader, tolerance: float) -> Iterator[np.ndarray]:
    for shape in reader.iterShapes():
        for part in np.split(np.array(shape.points), shape.parts[1:]) if shape.points else []:
            if len(part) > 1:
                line = shapely.simplify(shapely.linestrings(part), tolerance)
                yield np.round(shapely.get_coordinates(line) * UNITS_PER_DEGREE).astype(np.int32)


def city_table(reader: shapefile.Reader) -> dict[str, np.ndarray]:
    places = sorted(reader.iterShapeRecords(), key=lambda place: -place.record["pop_max"])
    # The older releases are in Windows-1252, and lost the letters that it lacks.
    names = [
        place.record["name"].encode(errors="surrogateescape").decode("cp1252") for place in places
    ]
    plain = [place.record["nameascii"] for place in places]
    lonlat = np.array([place.shape.points[0] for place in places])
    return {
        "city_names": np.array([b if "?" in a else a for a, b in zip(names, plain, strict=True)]),
        "city_lonlat": np.round(lonlat * UNITS_PER_DEGREE).astype(np.int32),
        "city_population": np.array([max(0, p.record["pop_max"]) for p in places], np.int32),
    }


def main(folders: list[Path]) -> None:
    arrays = city_table(open_shapefile("ne_10m_populated_places_simple", folders))
    for layer, (name, tolerance) in LAYERS.items():
        parts = list(simplified_parts(open_shapefile(name, folders), tolerance))
        arrays[f"{layer}_lengths"] = np.array([len(part) for part in parts], np.int32)
        arrays[f"{layer}_steps"] = np.diff(
            np.concatenate(parts), axis=0, prepend=np.int32(0)
        ).T.copy()
    np.savez_compressed(OUTLINES_FILE, allow_pickle=False, **arrays)
    print(f"{OUTLINES_FILE.name}: {OUTLINES_FILE.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
