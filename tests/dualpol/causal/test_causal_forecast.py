import numpy as np
import pytest

from nowcast import InputError, contributions
from nowcast.dualpol.causal.comparison import compare_nowcasts
from nowcast.dualpol.causal.forecast import causal_model
from tests.dualpol_samples import case_of, evolving_case, typical_case
from tests.samples import drifting_cells


def test_steady_cells_are_forecast_where_they_go():
    zh = drifting_cells(20, velocity=(2, 1))
    case = case_of(zh, zdr=0 * zh)
    ahead = contributions(case, "nowcast", issue_time=case["time"].values[9])["full"]
    assert np.array_equal(ahead["time"], case["time"][10:])
    assert np.abs(ahead.values[4] - zh[14]).mean() < 0.3 * np.abs(zh[9] - zh[14]).mean()


@pytest.mark.parametrize("model", ["causal", "causal-extremes"])
def test_later_scans_change_nothing(model):
    case = evolving_case(4)
    issue, poisoned = case["time"].values[9], case.copy(deep=True)
    for field in poisoned.data_vars.values():
        field[10:] = 60
    first, second = (
        contributions(each, "nowcast", model=model, issue_time=issue) for each in (case, poisoned)
    )
    assert first.equals(second)


def test_a_missing_scan_is_not_learnt_from():
    case = evolving_case(4).drop_isel(time=8)
    model = causal_model(case)
    assert np.isnan(model.history.zh[4]).all() and model.is_fitted
    assert np.isfinite(contributions(case, "nowcast")["full"]).all()


def test_no_data_stays_no_data_and_a_dry_case_stays_dry():
    zh = np.zeros((6, 40, 50), np.float32)
    zh[:, :10] = np.nan
    parts = contributions(case_of(zh, zh), "nowcast", model="causal-extremes")
    assert np.array_equal(parts["full"].values[-1], zh[-1], equal_nan=True)
    assert "too little echo" in parts.attrs["assumptions"]


def test_too_few_scans_are_refused():
    with pytest.raises(InputError, match="4 scans in a row"):
        contributions(typical_case(frames=3), "nowcast")


def test_every_rival_is_scored_at_every_height():
    case = evolving_case(4, frames=12, side=64)
    scores = compare_nowcasts(case, case["time"].values[9])
    assert scores.index.unique("height").tolist() == ["1 km", "3 km"]
    rmse = scores.loc["1 km", "rmse"]
    assert {"Kernel regression", "MLP", "LSTM", "Steered"} < set(rmse.index)
    assert rmse["Causal model"] < rmse["Causal model on ZH alone"]
    assert (rmse < 1.5 * rmse["Extrapolation"]).all()
