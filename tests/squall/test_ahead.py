import json

import numpy as np
import pytest
import shapely
import xarray as xr

from nowcast.case import read_frames
from nowcast.squall import export
from nowcast.squall.ahead import follow_lines, look_ahead
from nowcast.squall.detect import survey_lines
from tests.storms import case_of, cells, marching_line, points

CASE = marching_line(20)
ISSUE = CASE["time"].values[9]  # the line is then at x = -55 km, and its front at -49
PLACES = {"under": -55, "near": -30, "far": 120, "behind": -110, "off the grid": 900}


@pytest.fixture(scope="module")
def outlook():
    return look_ahead(CASE, ISSUE, members=6)


def test_places_in_the_path_get_windows_and_others_none(outlook):
    table = outlook.arrivals([(name, 1000 * x, 0) for name, x in PLACES.items()])
    assert table["place"].tolist() == ["under", "near"]
    assert table["is_there"].tolist() == [True, False]
    near = table.iloc[1]
    assert near["likely_minutes"] == pytest.approx(19 / 50 * 60, abs=9)
    assert ISSUE < near["earliest"] < near["likely"] < near["latest"]
    assert outlook.timeline["chance"][0] == 1


def test_the_outlook_sees_no_later_scan(outlook):
    poisoned = CASE.copy(deep=True)
    poisoned["DBZH"][10:] = 60
    xr.testing.assert_equal(look_ahead(poisoned, ISSUE, members=6).swept, outlook.swept)


def test_a_fast_line_skips_no_ground_and_other_storms_sweep_none():
    fast = marching_line(6, speed_kmh=105).isel(time=slice(None, None, 2))
    frames = np.maximum(read_frames(fast), cells([150], width_km=20))
    survey = survey_lines(fast.isel(time=[0]))
    swept = follow_lines(survey, fast["time"].values[1:], frames[1:])[2].any(0)
    east_km = points().real[80]
    assert swept[80, (east_km > -100) & (east_km < -58)].all()
    assert not swept[80, east_km > -40].any()


def test_heavy_rain_that_trails_a_line_is_no_arrival():
    case = marching_line(5)
    survey, later = survey_lines(case.isel(time=slice(4))), read_frames(case, [4])
    trailed = np.maximum(later, cells([-110], width_km=50))
    swept = follow_lines(survey, case["time"].values[4:], trailed)[2][0]
    assert swept[80, np.abs(points().real[80] + 75).argmin()]
    assert not swept[points().real < -100].any()


def test_a_dry_case_has_an_empty_outlook():
    dry = look_ahead(case_of([np.zeros((40, 40))] * 10), members=2)
    assert not dry.timeline["chance"].any() and dry.arrivals().empty and not dry.outlines()


def test_geojson_holds_axes_a_valid_area_and_the_cities_inside_it(outlook):
    survey = survey_lines(CASE).until(ISSUE)
    features = json.loads(export.as_text(".geojson", survey, outlook))["features"]
    shapes = {kind: [] for kind in ("axis", "swept area", "city")}
    for feature in features:
        shapes[feature["properties"]["kind"]].append(shapely.geometry.shape(feature["geometry"]))
    (area,) = shapes["swept area"]
    assert len(shapes["axis"]) == 10 and area.is_valid
    assert shapes["axis"][-1].centroid.coords[0] == pytest.approx((113.4, 34.7), abs=0.03)
    assert area.contains(shapes["axis"][-1].centroid)
    assert "Zhengzhou" in [feature["properties"].get("place") for feature in features]
    assert all(area.distance(city) < 0.05 for city in shapes["city"])
