import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast import InputError
from nowcast.case import (
    as_case,
    as_utc,
    assumptions,
    check_case,
    event_of,
    gaps,
    has_real_times,
    read_frames,
    step_minutes,
    until,
)
from nowcast.geo.grid import Grid, make_case
from tests.samples import START, radar_case, times


def test_no_echo_and_no_data_stay_apart():
    dbz = np.array([[[-32.0, np.nan], [20.0, np.inf]]])
    case = make_case({"DBZH": dbz, "ZDR": np.ones_like(dbz)}, times(1), Grid.centred((2, 2), 1))
    np.testing.assert_array_equal(case.DBZH[0], [[0, np.nan], [20, np.nan]])
    np.testing.assert_array_equal(case.ZDR[0], [[np.nan, np.nan], [1, np.nan]])


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.permutations(range(4)), st.booleans(), st.booleans(), st.permutations(["time", "y", "x"]))
def test_any_order_gives_the_tidy_case(scans, south_up, east_first, dims):
    tidy = radar_case(4, (8, 12))
    flips = {
        "y": slice(None, None, -1 if south_up else 1),
        "x": slice(None, None, -1 if east_first else 1),
    }
    xr.testing.assert_identical(
        check_case(tidy.isel(time=list(scans), **flips).transpose(*dims)), tidy
    )


def test_a_repeated_time_is_dropped_and_said():
    case = as_case(radar_case(3).isel(time=[0, 1, 1, 2]))
    assert case.sizes["time"] == 3
    assert "repeat" in assumptions(case)[0]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda case: case.rename(DBZH="wind"), "needs DBZH"),
        (lambda case: case.isel(time=0), "must lie on time"),
        (lambda case: case.isel(time=[]), "no scans"),
        (lambda case: case.assign_coords(time=[0, 1]), "not dates"),
        (lambda case: case.assign_coords(x=case.x * 2), "square"),
    ],
)
def test_what_is_no_case_is_refused(spoil, cause):
    with pytest.raises(InputError, match=cause):
        check_case(spoil(radar_case(2, (8, 8))))


def test_step_and_gaps_come_from_the_times():
    case = radar_case(8, (8, 8), step_minutes=6).isel(time=[0, 1, 3, 4, 7])
    assert step_minutes(case) == 6
    assert gaps(case) == [tuple(case.time.values[[1, 2]]), tuple(case.time.values[[3, 4]])]
    assert step_minutes(case.isel(time=[0])) is None


def test_a_blank_scan_among_wet_ones_is_no_data_but_a_dry_case_is_dry():
    case = radar_case(4)
    case.DBZH[2] = 0
    assert np.isnan(read_frames(case)).all((1, 2)).tolist() == [False, False, True, False]
    case.DBZH[:] = 0
    assert (read_frames(case) == 0).all()


def test_heights_give_the_column_maximum():
    dbz = np.array([np.nan, 30, 10.0]).reshape(1, 3, 1, 1) * np.ones((1, 3, 2, 2))
    case = make_case({"DBZH": dbz}, times(1), Grid.centred((2, 2), 1), heights_m=[1e3, 3e3, 7e3])
    assert (read_frames(case) == 30).all()


def test_times_are_utc_and_ambiguous_ones_are_refused():
    assert as_utc("2024-06-01 20:00+08:00") == START
    assert until(radar_case(5, (8, 8)), "2024-06-01T12:07").sizes["time"] == 2
    for text in ("01/02/2024", "", "2020-01-01"):
        with pytest.raises(InputError):
            until(radar_case(2, (8, 8)), text)


def test_placeholder_dates_name_no_event():
    case = radar_case(2, (8, 8))
    assert event_of(case).startswith("2024-06-01")
    assert not has_real_times(case.assign_attrs(time_is_nominal=1))
    assert event_of(case.assign_attrs(time_is_real=0)) is None
