import numpy as np
import pytest
import xarray as xr
from scores.categorical import BinaryContingencyManager
from scores.continuous import mae, mse
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import nowcast
from nowcast.geo.grid import Grid, make_case
from nowcast.verification.tables import by_lead, ranking
from tests.samples import radar_case, satellite_case, times

BASELINES = ["persistence", "extrapolation"]
OUTCOMES = ["hits", "misses", "false_alarms", "correct_negatives"]


def moving_bar(frames=20):
    """A 40 dBZ bar, 4 pixels tall and 6 wide, that moves a pixel a scan over 8 x 32 pixels."""
    values = np.zeros((frames, 8, 32), np.float32)
    for scan in range(frames):
        values[scan, 2:6, scan : scan + 6] = 40
    return values


def persistence_on(values, scan_times=None, **options):
    scan_times = times(len(values)) if scan_times is None else scan_times
    case = make_case({"DBZH": values}, scan_times, Grid.centred(values.shape[1:], 1))
    return nowcast.verify(case, "persistence", thresholds=[40], **options).isel(
        model=0, threshold=0
    )


def counts_at(scores, lead):
    return [int(scores[name].sel(lead=lead)) for name in OUTCOMES]


def test_a_hand_worked_case():
    scores = persistence_on(moving_bar())
    assert counts_at(scores, 10) == [16, 8, 8, 224]
    csi = [5 / 7, 4 / 8, 3 / 9, 2 / 10, 1 / 11, 0, 0, 0, 0, 0]
    assert scores["csi"].values == pytest.approx(csi)
    assert scores["headline_csi"] == pytest.approx(np.mean(csi))
    assert scores["headline_bias"] == 1
    assert scores["mse"].sel(lead=10) == 16 * 40**2 / 256
    assert scores["mae"].sel(lead=10) == 16 * 40 / 256


def test_only_observed_pixels_are_scored():
    values = moving_bar()
    values[11, :, :11] = np.nan  # hides the false alarms
    assert counts_at(persistence_on(values), 10) == [16, 8, 0, 144]


def test_echo_where_the_issue_scan_had_no_data_is_a_miss():
    values = moving_bar()
    values[9, :, 13:] = np.nan
    assert counts_at(persistence_on(values), 10) == [8, 16, 8, 224]


def test_a_gap_and_an_outage_are_never_truth():
    values = moving_bar()
    values[13] = 0
    kept = np.arange(20) != 11
    scores = persistence_on(values[kept], times(20)[kept])
    assert counts_at(scores, 10) == counts_at(scores, 20) == [0, 0, 0, 0]
    assert scores["csi"].sel(lead=15) == pytest.approx(3 / 9)
    assert scores["headline_csi"] == pytest.approx((5 / 7 + 3 / 9 + 1 / 11) / 8)


def test_no_forecast_is_issued_from_an_outage():
    values = moving_bar(25)
    values[9] = 0
    scores = persistence_on(values)
    assert list(scores["issue_time"].values) == [times(25)[14]]
    assert "1 issue time" in scores.attrs["notes"]


def test_jittered_scans_score_like_regular_ones():
    jitter = np.random.default_rng(0).integers(-20, 20, 20).astype("timedelta64[s]")
    jittered, regular = (
        persistence_on(moving_bar(), times(20) + jitter),
        persistence_on(moving_bar()),
    )
    assert (jittered["hits"].values == regular["hits"].values).all()


def test_an_area_limits_the_pixels():
    upper_half = [(-16e3, 0), (16e3, 0), (16e3, 4e3), (-16e3, 4e3)]
    assert counts_at(persistence_on(moving_bar(), area=upper_half), 10) == [8, 4, 4, 112]


def test_longer_leads_leave_the_headline_alone():
    usual, longer = persistence_on(moving_bar(25)), persistence_on(moving_bar(25), lead_minutes=120)
    assert longer["lead"].values.tolist() == list(range(5, 125, 5))
    assert longer["headline_csi"] == usual["headline_csi"]
    assert longer["csi"].notnull().values.tolist() == [True] * 15 + [False] * 9


def assert_agrees_with_the_scores_library(case, model):
    scores = nowcast.verify(case, model).isel(model=0)
    pairs = [nowcast.forecast(case, model, time)["DBZH"] for time in scores["issue_time"].values]
    said, seen = (
        xr.DataArray(np.array(fields, float), dims=("issue", "lead", "y", "x"))
        for fields in (
            [ahead.fillna(0) for ahead in pairs],
            [case["DBZH"].sel(time=ahead["time"]) for ahead in pairs],
        )
    )
    assert scores["mse"].values == pytest.approx(mse(said, seen, preserve_dims="lead"), rel=1e-5)
    assert scores["mae"].values == pytest.approx(mae(said, seen, preserve_dims="lead"), rel=1e-5)
    for threshold in (25, 35, 45):
        events = BinaryContingencyManager(
            said >= threshold, (seen >= threshold).where(seen.notnull())
        )
        table, ours = events.transform(preserve_dims="lead"), scores.sel(threshold=threshold)
        assert ours["csi"].values == pytest.approx(table.critical_success_index())
        assert ours["ets"].values == pytest.approx(table.gilberts_skill_score())
        assert ours["bias"].values == pytest.approx(table.frequency_bias())


def test_scores_agree_with_the_scores_library():
    case = radar_case(25, (64, 64))
    case["DBZH"][:, :10] = np.nan
    assert_agrees_with_the_scores_library(case, "extrapolation")


def test_a_real_case_agrees_with_the_scores_library(real_data):
    case = nowcast.open_case(real_data / "cases/radar/mch-20160711-aqc.nc")
    assert_agrees_with_the_scores_library(case, "persistence")


def test_cloud_scores_agree_with_scikit_image():
    case = satellite_case(10, (48, 48))
    scores = nowcast.verify(case, "persistence").isel(model=0)
    assert scores["threshold"].values.tolist() == [241, 221]
    said, seen = (310 - case["brightness_temperature"].values[[4, 6]].astype(float)) / 125
    at = scores.sel(lead=30)
    assert at["ssim"] == pytest.approx(structural_similarity(said, seen, data_range=1), abs=1e-4)
    assert at["psnr"] == pytest.approx(peak_signal_noise_ratio(seen, said, data_range=1), abs=1e-4)
    assert at["mse_scaled"] == pytest.approx(np.mean((said - seen) ** 2), rel=1e-5)


def test_a_certain_forecast_has_the_probability_scores_of_its_counts():
    scores = persistence_on(moving_bar(), probabilities=True, members=4)
    assert scores["crps"].values == pytest.approx(scores["mae"].values)
    assert scores["brier"].sel(lead=10) == 16 / 256
    assert scores["brier_skill"].sel(lead=10) == pytest.approx(1 - 16 * 256 / (24 * 232))
    assert scores["observed_frequency"].sel(chance=1) == pytest.approx(60 / 240)


def test_a_networks_probabilities_and_members_beat_a_certain_forecast():
    case = radar_case(20, (64, 64))
    scores = nowcast.verify(case, ["steered", "persistence"], probabilities=True, members=4)
    assert (scores["forecasts_in_class"].sel(model="steered") > 0).sum() > 9
    for name in ("headline_brier", "headline_crps"):
        assert (scores[name].sel(model="steered") < scores[name].sel(model="persistence")).all()


def test_the_verdict_names_a_clear_winner_but_none_from_one_forecast():
    case = radar_case(45, (64, 96), velocity=(0.8, 0.3))
    scores = nowcast.verify(case, BASELINES)
    assert scores.attrs["verdict"].startswith("Extrapolation led Persistence on this case, most at")
    assert ranking(scores).index.tolist() == ["extrapolation", "persistence"]
    single = nowcast.verify(case, BASELINES, issue_time=times(45)[14])
    assert single.attrs["verdict"].startswith("No winner is named: one issue time")


def test_equal_models_are_too_close_to_call():
    scores = nowcast.verify(radar_case(40, (48, 48), velocity=(0, 0)), BASELINES)
    assert scores.attrs["verdict"].startswith("Too close to call")


def test_a_short_case_leaves_out_default_models_that_need_more_but_not_chosen_ones():
    case = radar_case(5, (32, 32))
    scores = nowcast.verify(case)
    assert set(scores["model"].values) == set(BASELINES)
    assert "Steered is left out" in scores.attrs["notes"]
    with pytest.raises(nowcast.InputError, match="needs"):
        nowcast.verify(case, ["steered", "persistence"])


def test_resampling_is_noted():
    scores = nowcast.verify(radar_case(20, (64, 64), pixel_km=0.25), "convlstm")
    assert "resampled" in scores.attrs["notes"]


def test_a_dry_case_has_no_scores_and_no_winner():
    case = radar_case(20, (32, 32))
    scores = nowcast.verify(case.assign(DBZH=case["DBZH"] * 0), BASELINES)
    assert scores["csi"].isnull().all()
    assert scores.attrs["verdict"].startswith("No echo reached 25 dBZ")


def test_a_simulated_case_says_so_in_every_row():
    table = by_lead(
        nowcast.verify(radar_case(20, (32, 32)).assign_attrs(simulated=1), "persistence")
    )
    assert len(table) == 30
    assert table["simulated"].all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"thresholds": [241]}, "at most 90 dBZ"),
        ({"thresholds": [float("nan")]}, "Thresholds must"),
        ({"thresholds": []}, "Give 1 to"),
        ({"every": 0}, "every 1 or more"),
        ({"split": "test"}, "folder"),
        ({"issue_time": times(20)[-1]}, "Nothing was observed"),
        ({"lead_minutes": -5}, "lead"),
    ],
)
def test_bad_options_say_why(options, cause):
    with pytest.raises(nowcast.InputError, match=cause):
        nowcast.verify(radar_case(20, (16, 16)), "persistence", **options)
