import numpy as np
import pytest

from nowcast import InputError, estimate_rain, open_case
from nowcast.dualpol.estimators import learned
from nowcast.dualpol.estimators.registry import ESTIMATORS, estimators_for
from tests.dualpol_samples import case_of, typical_case
from tests.samples import radar_case


def uniform(zh, zdr, kdp, **attrs):
    return case_of(*(np.full((1, 12, 12), v, np.float32) for v in (zh, zdr, kdp)), **attrs)


def rate(case, model=None, **options):
    return estimate_rain(case, model, **options)["rain_rate"].values


@pytest.mark.parametrize(
    ("band", "model", "expected"),
    [
        ("C", "z", (10**4.5 / 300) ** (1 / 1.4)),
        ("C", "z-zdr", 0.0086 * 10 ** (4.5 * 0.9088 - 0.42059)),
        ("S", "kdp", 50.7 * 2**0.85),
        ("C", "blend", 29.7 * 2**0.85),
        ("X", None, 15.81 * 2**0.7992),
    ],
)
def test_relations_give_their_published_values(band, model, expected):
    assert rate(uniform(45, 1, 2, band=band), model) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("model", ESTIMATORS)
def test_every_model_keeps_no_echo_and_no_data_apart_and_is_near_the_relations(model):
    case = typical_case(noise=0.1)
    for field in case.data_vars.values():
        field[..., :8] = np.nan
    rain, zh = rate(case, model), case["DBZH"].values[:, 0]
    assert np.array_equal(np.isnan(rain), np.isnan(zh)) and not rain[zh == 0].any()
    assert 0.6 < np.nanmean(rain) / np.nanmean(rate(case, "blend")) < 1.4


@pytest.mark.parametrize("band", ["S", "C", "X"])
def test_hail_does_not_become_a_deluge(band):
    for estimator in estimators_for(band):
        for kdp in (0.8, np.nan):
            assert rate(uniform(68, 0.1, kdp, band=band), estimator.name).max() < 150, estimator


def test_rain_comes_from_the_lowest_level_with_data_below_the_melting_level():
    case = typical_case(frames=1)
    for field in case.data_vars.values():
        field[:, 0, :, :20] = np.nan
        field[:, 1, :, :10] = np.nan
    heights = estimate_rain(case, "z")["source_height"].values[0, 30]
    assert np.array_equal(heights[[5, 15, 40]], [np.nan, 3000, 1000], equal_nan=True)
    assert np.isnan(rate(case, "z", melting_level_km=2.5)[..., :20]).all()
    with pytest.raises(InputError, match="melting level"):
        estimate_rain(case, melting_level_km=0.5)


@pytest.mark.parametrize(
    "reduced",
    [
        lambda case: case.isel(time=[-1]),
        lambda case: case.isel(height=[0]),
        lambda case: case.isel(height=0, drop=True),
        lambda case: case.drop_vars("KDP"),
        lambda case: case.drop_vars("ZDR"),
    ],
)
def test_less_data_still_gives_a_like_estimate(reduced):
    case = typical_case(noise=0.1)
    assert rate(reduced(case))[-1].mean() == pytest.approx(rate(case)[-1].mean(), rel=0.3)


def test_an_unknown_band_is_not_guessed():
    case = uniform(45, 1, 2, band="")
    rain = estimate_rain(case)
    assert "band is unknown" in rain.attrs["assumptions"] and not rain.attrs["band"]
    assert np.array_equal(rain["rain_rate"], rate(uniform(45, 1, 6, band="")))
    assert estimate_rain(case, band="c").attrs["model"] == "causal-graph"
    with pytest.raises(InputError, match="needs the radar's band"):
        estimate_rain(case, "kdp")
    with pytest.raises(InputError, match="wasn't trained at X band"):
        estimate_rain(case, "lstm", band="X")


def test_a_conventional_radar_gets_z_r_and_an_outage_no_data():
    case = radar_case(frames=3)
    case["DBZH"][2] = 0
    rain = rate(case)
    assert np.array_equal(rain[0], rate(case, "z")[0]) and np.isnan(rain[2]).all()


def test_a_zdr_offset_is_removed_and_reported():
    case = typical_case(frames=1, shape=(160, 160))
    rain = estimate_rain(case.assign(ZDR=case["ZDR"] + 1.5), "z-zdr")
    np.testing.assert_allclose(rain["rain_rate"], rate(case, "z-zdr"), rtol=1e-3)
    assert "+1.50 dB" in rain.attrs["assumptions"]


def test_kdp_that_was_never_estimated_is_not_believed():
    assert np.array_equal(rate(uniform(45, 1, 0)), rate(uniform(45, 1, np.nan)))


def test_a_scans_rain_sees_no_later_scan():
    case = typical_case(frames=4, noise=0.3)
    assert np.array_equal(rate(case)[:3], rate(case.isel(time=slice(3))))


def test_strips_leave_no_seam(monkeypatch):
    case = typical_case(frames=1, shape=(96, 64), noise=0.3)
    whole = rate(case)
    monkeypatch.setattr(learned, "_STRIP_PIXELS", 1)
    np.testing.assert_allclose(rate(case), whole, atol=1e-3)


@pytest.mark.parametrize("name", ["meteoswiss-20220628-lema", "nexrad-20160601-klbb"])
def test_real_cores_are_sensible_beside_r_kdp(real_data, name):
    case = open_case(real_data / "cases" / "dualpol" / f"{name}.nc")
    rain, cores = rate(case), case["DBZH"].values[:, 0] >= 45
    assert 0.6 < rain[cores].mean() / rate(case, "kdp")[cores].mean() < 1.6
    assert np.nanmax(rain) < 170
