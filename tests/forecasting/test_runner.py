from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import xarray as xr

import nowcast
from nowcast import InputError
from nowcast.case import assumptions, check_case, main_variable
from nowcast.forecasting import bands, run
from nowcast.forecasting.registry import list_models
from nowcast.forecasting.run import clear_caches
from nowcast.geo.grid import Grid, make_case
from nowcast.networks import steered
from tests.samples import radar_case, satellite_case, times

RADAR = [model.name for model in list_models("radar")]
SATELLITE = [model.name for model in list_models("satellite")]


def csi(ahead, case, threshold=25):
    said, seen = threshold <= ahead.DBZH, case.DBZH.sel(time=ahead.time) >= threshold
    return float((said & seen).sum() / (said | seen).sum())


def from_scan(case, model, index=9, **options):
    return nowcast.forecast(case, model, case.time.values[index], **options)


@pytest.mark.parametrize("model", [name for name in RADAR if name != "persistence"])
def test_every_radar_model_follows_moving_cells(model):
    case = radar_case(15, (91, 110), velocity=(2, 1))
    ahead = from_scan(case, model, lead_minutes=25)
    assert ahead.DBZH.shape == (5, 91, 110)
    assert csi(ahead, case) > csi(from_scan(case, "persistence", lead_minutes=25), case) + 0.1


@pytest.mark.parametrize("model", [name for name in SATELLITE if name != "persistence"])
def test_every_satellite_model_follows_moving_cloud(model):
    case = satellite_case(10, (70, 90), velocity=(2, 1))

    def error(name):
        return float(((from_scan(case, name, 4) - case).brightness_temperature ** 2).mean())

    assert error(model) < 0.7 * error("persistence")


@pytest.mark.parametrize("model", RADAR)
def test_a_dry_case_stays_dry_and_no_data_stays_no_data(model):
    case = radar_case(10, (59, 59))
    case.DBZH[:] = 0
    case.DBZH[:, :10] = np.nan
    ahead = nowcast.forecast(case, model).DBZH.values
    assert np.isnan(ahead[:, :10]).all()
    assert (ahead[:, 10:] == 0).all()


@pytest.mark.parametrize("model", ["steered", "convlstm", "extrapolation", "trec"])
def test_a_forecast_sees_no_future(model):
    case = radar_case(20, (64, 64)).drop_isel(time=8)
    poisoned = case.copy(deep=True)
    poisoned.DBZH[11:] = 60
    poisoned["time"] = np.r_[
        case.time.values[:11], case.time.values[10] + (times(9, 1) - times(1))[1:]
    ]
    expected = from_scan(case, model, 10)
    clear_caches()
    xr.testing.assert_equal(from_scan(poisoned, model, 10), expected)


def test_changing_a_result_or_a_case_does_not_fool_the_cache():
    case = radar_case(10, (64, 64))
    first = nowcast.forecast(case, "persistence")
    first.DBZH[:] = -1
    np.testing.assert_array_equal(nowcast.forecast(case, "persistence").DBZH[3], case.DBZH[-1])
    case.DBZH[-1, 0, 0] = 33
    assert nowcast.forecast(case, "persistence").DBZH[0, 0, 0] == 33


@pytest.mark.parametrize("model", ["steered", "convlstm", "extrapolation"])
@pytest.mark.parametrize("spoil", ["gap", "outage", "outage at the issue time"])
def test_a_missing_scan_is_filled_and_said(model, spoil):
    whole = radar_case(18, velocity=(2, 1))
    case = whole.drop_isel(time=10) if spoil == "gap" else whole.copy(deep=True)
    if spoil != "gap":
        case.DBZH[10 if spoil == "outage" else 12] = 0
    ahead = nowcast.forecast(case, model, whole.time.values[12], lead_minutes=25)
    assert "filled in" in assumptions(ahead)[-1]
    assert csi(ahead, whole) > csi(from_scan(whole, model, 12, lead_minutes=25), whole) - 0.06


@pytest.mark.parametrize("model", ["steered", "convlstm"])
@pytest.mark.parametrize(("step", "pixel_km"), [(1, 1), (30, 1), (5, 0.5), (5, 5)])
def test_other_steps_and_pixels_are_resampled_and_said(model, step, pixel_km):
    case = radar_case(25, (96, 112), step, pixel_km, velocity=(1.5, 0.5))
    ahead = from_scan(case, model, 19, lead_minutes=5 * step)
    assert "resampled" in " ".join(assumptions(ahead))
    np.testing.assert_array_equal(ahead.time, case.time[20:])
    assert csi(ahead, case) > csi(from_scan(case, "persistence", 19, lead_minutes=5 * step), case)


@pytest.mark.parametrize("model", ["steered", "smaat-unet", "extrapolation"])
def test_two_hours_begin_as_the_usual_forecast(model):
    case = radar_case(10, (64, 64))
    long = nowcast.forecast(case, model, lead_minutes=120)
    assert long.lead.values.tolist() == list(range(5, 121, 5))
    np.testing.assert_allclose(long.DBZH[:10], nowcast.forecast(case, model).DBZH, atol=1e-4)


@pytest.mark.parametrize(
    ("make", "threshold"), [(partial(radar_case, velocity=(3, 0)), 25), (satellite_case, 241)]
)
def test_tiles_give_what_one_pass_gives(monkeypatch, make, threshold):
    case = make(8, (96, 1024))
    whole = nowcast.forecast(case, thresholds=[threshold], lead_minutes=15)
    clear_caches()
    for name in ("_ENCODING", "_DECODING"):
        monkeypatch.setattr(steered, name, replace(getattr(steered, name), tile_px=384))
    in_tiles = nowcast.forecast(case, thresholds=[threshold], lead_minutes=15)
    clear_caches()
    assert abs(in_tiles.probability - whole.probability).max() < 0.06


def test_a_continents_shortcuts_give_the_same_forecast(monkeypatch):
    case = radar_case(10, (70, 90))
    case.DBZH[:, :9, :20] = np.nan
    usual = nowcast.forecast(case, members=2)
    clear_caches()
    monkeypatch.setattr(bands, "_BAND_PIXELS", 1000)
    monkeypatch.setattr(run, "_KEPT_OUTLOOK_PIXELS", 0)
    xr.testing.assert_allclose(nowcast.forecast(case).DBZH, usual.DBZH, atol=0.1)
    xr.testing.assert_allclose(nowcast.forecast(case, members=2).members, usual.members, atol=0.1)


def test_an_untidy_dataset_gives_the_tidy_forecast():
    case = radar_case(10, (64, 64))
    untidy = xr.Dataset({"DBZH": case.DBZH.where(case.DBZH > 0, -32)[:, ::-1]})
    xr.testing.assert_equal(nowcast.forecast(untidy), nowcast.forecast(case))


def test_heights_are_forecast_as_the_column_maximum():
    flat = radar_case(10, (64, 64))
    levels = np.stack([flat.DBZH / 2, flat.DBZH], 1)
    case = make_case({"DBZH": levels}, flat.time, Grid.of(flat), heights_m=[1000, 3000])
    xr.testing.assert_equal(nowcast.forecast(case), nowcast.forecast(flat))


def test_a_forecast_is_a_case_and_keeps_its_labels():
    event = list_models("radar")[0].card.training_events[0]["event"]
    case = radar_case(10, (64, 64)).assign_attrs(simulated=1, event_group=event)
    ahead = check_case(nowcast.forecast(case, members=2, thresholds=[35]))
    assert (ahead.attrs["simulated"], ahead.attrs["trained_on_this_case"]) == (1, 1)
    assert Grid.of(ahead).crs == Grid.of(case).crs


def test_water_vapour_keeps_its_own_range():
    case = satellite_case(5, (64, 64)).assign_attrs(wavelength_um=6.2)
    name = main_variable(case)
    case[name] = 205 + (case[name] - 203) * 0.4
    ahead = nowcast.forecast(case)
    assert abs(ahead[name][0] - case[name][-1]).mean() < 1.5
    assert "unmeasured" in assumptions(ahead)[-1]


@pytest.mark.parametrize(
    ("scans", "options", "cause"),
    [
        (1, {"model": "persistence"}, "needs 2 scans"),
        (5, {}, "needs 6 scans"),
        (10, {"model": "crevnet"}, "no radar model 'crevnet'; choose from steered"),
        (10, {"model": "../x"}, "no radar model"),
        (10, {"lead_minutes": 500}, "between 0 and 120"),
        (10, {"lead_minutes": float("nan")}, "between 0 and 120"),
        (10, {"members": -1}, "0 to 100"),
        (10, {"members": 3, "model": "trec"}, "no members"),
        (10, {"thresholds": ["wet"]}, "numbers"),
    ],
)
def test_what_cannot_be_forecast_says_why(scans, options, cause):
    with pytest.raises(InputError, match=cause):
        nowcast.forecast(radar_case(scans, (32, 32)), **options)
