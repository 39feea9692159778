import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast.verification.contingency import categorical_scores, count

NAN = np.nan


def test_a_hand_worked_table():
    observed = np.array([40, 35, 36, 50, 38, 0, 34.9, 0, 0, 0, NAN, NAN])
    forecast = np.array([45, 35, 60, 20, NAN, 35, 0, 0, NAN, 34.9, 50, 0])
    counts = count(forecast, observed, [35])[0]
    assert counts.tolist() == [3, 2, 1, 4]
    # Chance gives 5 x 4 / 10 = 2 hits, and 5 correct pixels.
    expected = {"csi": 3 / 6, "pod": 3 / 5, "far": 1 / 4, "bias": 4 / 5, "ets": 1 / 4, "hss": 2 / 5}
    assert categorical_scores(counts) == pytest.approx(expected)


def test_cloud_events_are_cold():
    counts = count(np.array([220.0, 241, 250]), np.array([241.0, 242, 200]), [241], "satellite")
    assert counts.tolist() == [[1, 1, 1, 0]]


def test_dividing_by_zero_is_undefined():
    assert all(np.isnan(score) for score in categorical_scores(np.array([0, 0, 0, 9])).values())
    only_false_alarms = categorical_scores(np.array([0, 0, 3, 9]))
    assert only_false_alarms["csi"] == 0
    assert np.isnan(only_false_alarms["bias"])


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 2**16), st.integers(0, 50))
def test_counts_add_up_over_any_cut(seed, cut):
    fields = np.random.default_rng(seed).choice([0, 25, 30, 45, NAN], (2, 50))
    whole = count(*fields, [25, 45])
    assert (whole == count(*fields[:, :cut], [25, 45]) + count(*fields[:, cut:], [25, 45])).all()
    assert (whole.sum(1) == np.isfinite(fields[1]).sum()).all()
