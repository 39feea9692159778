"""Lines as tables, JSON and GeoJSON."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from nowcast.case import has_real_times, is_simulated
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.io.tables import to_csv
from nowcast.squall.ahead import CAVEAT, LISTED_CHANCE, LineOutlook
from nowcast.squall.detect import MEASURES, Line, Survey
from nowcast.squall.verdict import OFF_MINUTES, ON_MINUTES
from nowcast.storage import write_text

FORMAT_VERSION = 1
SUFFIXES = (".json", ".csv", ".geojson")
_POINTS = "N NE E SE S SW W NW"


def timeline_table(survey: Survey) -> pd.DataFrame:
    """A row for each scan."""
    table = survey.timeline.to_dataframe().reset_index()
    return table.assign(simulated=is_simulated(survey.timeline))


def document(survey: Survey, outlook: LineOutlook | None = None) -> dict[str, Any]:
    content = _header(survey) | {
        "periods": [{"onset": _iso(a), "end": _iso(b)} for a, b in survey.periods()],
        "scans": _records(survey.timeline.to_dataframe().reset_index()),
        "lines": [
            _properties(line) | {"axis_m": np.column_stack([line.x, line.y]).round().tolist()}
            for line in _tracked_lines(survey)
        ],
    }
    if outlook is None:
        return content
    leads = outlook.timeline.drop_vars("issue_time").to_dataframe().reset_index()
    ahead = {"issue_time": _iso(outlook.issue_time), "note": CAVEAT, "leads": _records(leads)}
    return content | {"ahead": ahead | {"cities": _records(outlook.arrivals())}}


def geojson(survey: Survey, outlook: LineOutlook | None = None) -> dict[str, Any]:
    """Every line's axis, and with an outlook the swept area and the cities in it (RFC 7946)."""
    grid = survey.analysis.grid
    features = [
        _feature(grid, shapely.linestrings(line.x, line.y), "axis", _properties(line))
        for line in _tracked_lines(survey)
    ]
    if outlook is not None and (rings := outlook.outlines()):
        area = shapely.build_area(shapely.MultiLineString(rings))
        about = {"issue_time": _iso(outlook.issue_time), "chance": LISTED_CHANCE, "note": CAVEAT}
        features.append(_feature(grid, area, "swept area", about))
        features += [
            _feature(grid, shapely.Point(city.pop("x"), city.pop("y")), "city", city)
            for city in _records(outlook.arrivals())
        ]
    return {"type": "FeatureCollection", **_header(survey), "features": features}


def check_destination(path: Path, grid: Grid) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Squall lines are written as {', '.join(SUFFIXES)}, not '{path.name}'.")
    if path.suffix.lower() == ".geojson" and grid.crs is None:
        raise InputError("GeoJSON needs a place, and this case's is unknown; write .json instead.")


def as_text(suffix: str, survey: Survey, outlook: LineOutlook | None = None) -> str:
    if suffix == ".csv":
        return to_csv(_rounded(timeline_table(survey)))
    content = (geojson if suffix == ".geojson" else document)(survey, outlook)
    return json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n"


def save_lines(path: Path, survey: Survey, outlook: LineOutlook | None = None) -> None:
    check_destination(path, survey.analysis.grid)
    write_text(path, as_text(path.suffix.lower(), survey, outlook))


def describe_line(line: Line) -> str:
    """As: 210 x 14 km, bowed, peak 58 dBZ, moving SE at 52 km/h."""
    parts = [f"{'at least ' * line.is_cut}{line.length_km:.0f} × {line.width_km:.0f} km"]
    parts += ["bowed"] * (line.bowing >= 0.15) + [f"peak {line.peak_dbz:.0f} dBZ"]
    if line.speed_kmh >= 10:
        towards = _POINTS.split()[round(line.heading_deg / 45) % 8]
        parts.append(f"moving {towards} at {line.speed_kmh:.0f} km/h")
    elif line.speed_kmh < 10:  # NaN is neither: the motion isn't known yet
        parts.append("nearly stationary")
    return ", ".join(parts)


def arrival_window(row: Mapping[Any, Any]) -> str:
    """A row of `LineOutlook.arrivals`, as: 14:05–14:20."""
    return "there now" if row["is_there"] else f"{row['earliest']:%H:%M}–{row['latest']:%H:%M}"


def _header(survey: Survey) -> dict[str, Any]:
    timeline = survey.timeline
    return {
        "format_version": FORMAT_VERSION,
        "title": str(timeline.attrs.get("title", "")),
        "simulated": is_simulated(timeline),
        "time_is_real": has_real_times(timeline),
        "model": timeline.attrs["model"],
        "onset_delay_minutes": ON_MINUTES,
        "end_delay_minutes": OFF_MINUTES,
    }


def _tracked_lines(survey: Survey) -> list[Line]:
    return [line for scan in survey.lines for line in scan if line.is_line]


def _properties(line: Line) -> dict[str, Any]:
    measures = {name: _plain(getattr(line, name)) for name in MEASURES}
    family = {"merged": list(line.merged), "split_from": line.split_from}
    return {"time": _iso(line.time), **measures, **family}


def _feature(
    grid: Grid, shape: shapely.Geometry, kind: str, about: dict[str, Any]
) -> dict[str, Any]:
    placed = shapely.transform(shape, lambda xy: np.column_stack(grid.to_lonlat(*xy.T)).round(4))
    geometry = shapely.orient_polygons(placed).__geo_interface__
    return {"type": "Feature", "geometry": geometry, "properties": {"kind": kind, **about}}


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    return table.round(dict.fromkeys(table.select_dtypes("floating"), 3))


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [{str(k): _plain(v) for k, v in row.items()} for row in table.to_dict("records")]


def _plain(value: Any) -> Any:
    if isinstance(value, pd.Timestamp):
        return _iso(value.to_datetime64())
    if isinstance(value, float):
        return None if np.isnan(value) else round(value, 3)
    return value


def _iso(time: np.datetime64) -> str:
    return str(np.datetime_as_string(time, "s", timezone="UTC"))
