import numpy as np
import pytest

from nowcast.errors import InputError
from nowcast.verification.schedule import issue_times, matching_scans
from tests.samples import radar_case, satellite_case, times


def indices(case, **options):
    return np.searchsorted(case["time"].values, issue_times(case, **options)).tolist()


@pytest.mark.parametrize(
    ("frames", "expected"),
    [(40, [9, 14, 19, 24, 29]), (24, [9]), (25, [9, 14]), (12, [9]), (10, [5]), (3, [1])],
)
def test_radar_issue_times(frames, expected):
    assert indices(radar_case(frames, (8, 8))) == expected


def test_satellite_issue_times():
    assert indices(satellite_case(24, (8, 8))) == [4, 9, 14]


def test_a_period_keeps_the_usual_times_or_else_its_first_scan():
    case = radar_case(40, (8, 8))
    assert indices(case, period=("2024-06-01T13:00", "2024-06-01T14:00")) == [14, 19, 24]
    assert indices(case, period=("2024-06-01T12:50", "2024-06-01T13:00")) == [10]
    with pytest.raises(InputError, match="from 2024-06-01T12:45"):
        issue_times(case, period=("2025-01-01", None))


def test_one_scan_cannot_be_scored():
    with pytest.raises(InputError, match="single scan"):
        issue_times(radar_case(1, (8, 8)))


def test_jitter_is_tolerated_but_a_gap_is_not_filled():
    scans = times(5)[[0, 1, 3, 4]] + np.array([0, 70, -50, 0], "timedelta64[s]")
    assert matching_scans(scans, times(6), 5).tolist() == [0, 1, -1, 2, 3, -1]
