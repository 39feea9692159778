from itertools import groupby

import numpy as np
import pytest
import xarray as xr

import nowcast
from nowcast.case import MINUTE
from nowcast.errors import InputError
from nowcast.simulate.catalogue import embedded_case
from nowcast.squall.detect import survey_lines
from tests.samples import radar_case, satellite_case
from tests.storms import case_of, marching_line, straight


def test_the_simulated_line_is_followed_through_its_life():
    survey = survey_lines(embedded_case("squall-line"))
    timeline = survey.timeline
    ((onset, end),) = survey.periods()
    assert timeline["time"][5] < onset and end < timeline["time"][-1]
    life = timeline.sel(time=slice(onset, end))
    life = life.isel(time=life["line_count"].values > 0)
    assert [stage for stage, _ in groupby(life["stage"].values)] == [
        "forming",
        "mature",
        "decaying",
    ]
    mature = life.isel(time=life["stage"].values == "mature")
    assert len(set(mature["track"].values)) == 1
    assert mature["heading_deg"].median() == pytest.approx(118, abs=10)
    assert mature["speed_kmh"].median() == pytest.approx(50, abs=10)
    assert mature["bowing"][-1] > mature["bowing"][0]
    assert timeline.attrs["simulated"] == 1


@pytest.mark.parametrize("name", ["scattered-convection", "afternoon-cells"])
def test_cells_are_no_line(name):
    assert not nowcast.detect_squall_lines(embedded_case(name))["is_squall_line"].any()


@pytest.mark.parametrize("pixel_km", [0.8, 2.5, 4])
def test_one_scan_at_any_pixel_size_gives_kilometres(pixel_km):
    found = nowcast.detect_squall_lines(case_of([straight(220, 30, pixel_km=pixel_km)]))
    assert found["is_squall_line"].item() and found["probability"].item() > 0.8
    assert found["length_km"].item() == pytest.approx(220, abs=8)
    assert found["orientation_deg"].item() == pytest.approx(30, abs=2)
    assert np.isnan(found["speed_kmh"].item())


def test_the_axis_lies_on_the_line_in_the_grids_metres():
    (line,) = survey_lines(case_of([straight(200, 0, 60 - 40j, pixel_km=1)])).lines_at()
    assert (line.x.mean(), line.y.mean()) == pytest.approx((60_000, -40_000), abs=1500)


def test_later_scans_change_nothing():
    case = marching_line(8)
    poisoned = case.copy(deep=True)
    poisoned["DBZH"][5:] = straight(300, 70)
    early = nowcast.detect_squall_lines(case.isel(time=slice(5)))
    xr.testing.assert_equal(nowcast.detect_squall_lines(poisoned).isel(time=slice(5)), early)


def test_an_outage_is_no_data_and_does_not_end_the_line():
    case = marching_line(6).copy(deep=True)
    case["DBZH"][3] = np.nan
    found = nowcast.detect_squall_lines(case)
    assert np.isnan(found["probability"][3]) and found["is_squall_line"].all()
    assert found["track"].values.tolist() == [1, 1, 1, 0, 1, 1]


@pytest.mark.parametrize("shape", [(2, 2), (3, 200), (40, 40)])
def test_tiny_and_placeless_cases_hold_no_line(shape):
    found = nowcast.detect_squall_lines(radar_case(2, shape, place=None))
    assert not found["is_squall_line"].any()


def test_a_satellite_case_is_refused():
    with pytest.raises(InputError, match="radar"):
        nowcast.detect_squall_lines(satellite_case())


def test_a_real_line_holds_for_hours(real_data):
    case = nowcast.open_case(real_data / "cases/radar/mrms-undated-wave017t1.nc")
    assert max(end - onset for onset, end in survey_lines(case).periods()) >= 120 * MINUTE
