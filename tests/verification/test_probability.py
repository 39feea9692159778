import numpy as np
import pytest
import xarray as xr
from scores.probability import crps_for_ensemble

from nowcast.verification.probability import brier_sum, crps_sum, reliability_sums


@pytest.mark.parametrize("size", [1, 2, 7])
def test_crps_agrees_with_the_scores_library(size):
    observed, *members = np.random.default_rng(size).normal(0, 20, (size + 1, 9, 11)).clip(min=0)
    observed[0] = np.nan
    forecast = xr.DataArray(members, dims=("member", "y", "x"))
    expected = crps_for_ensemble(forecast, xr.DataArray(observed, dims=("y", "x")), "member")
    assert crps_sum(forecast.values, observed) / 88 == pytest.approx(float(expected))


def test_reliability_and_brier_by_hand():
    chance, happened = np.array([0.0, 0.04, 0.7, 0.7, 1]), np.array([0, 0, 1, 0, 1], bool)
    classes = reliability_sums(chance, happened)
    assert classes[[0, 7, 10]] == pytest.approx(np.array([[2, 0.04, 0], [2, 1.4, 1], [1, 1, 1]]))
    assert brier_sum(chance, happened) == pytest.approx(0.0016 + 0.09 + 0.49)
