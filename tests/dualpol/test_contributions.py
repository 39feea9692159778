import numpy as np
import pytest

from nowcast import InputError, contributions, estimate_rain
from nowcast.dualpol import story
from tests.dualpol_samples import evolving_case, typical_case
from tests.samples import radar_case, satellite_case


def assert_adds_up(parts):
    change = parts["full"] - parts["conventional"]
    assert abs(change).max() > 1
    for name, dim in (("contribution", "variable"), ("contribution_by_height", "height")):
        np.testing.assert_allclose(parts[name].sum(dim, skipna=False), change, atol=1e-3)


@pytest.mark.parametrize("model", ["causal-graph", "stack", "blend"])
def test_shares_of_rain_add_up(model):
    case = typical_case(noise=0.4)
    for field in case.data_vars.values():
        field[:, 0, :, :30] = np.nan
    parts = contributions(case, model=model, scans=2)
    assert_adds_up(parts)
    assert parts.attrs["model"] == model
    assert (abs(parts["contribution_by_height"]).max(["time", "y", "x"]) > 0).all()
    np.testing.assert_allclose(
        parts["full"], estimate_rain(case, model)["rain_rate"][-2:], atol=1e-4
    )


@pytest.mark.parametrize("model", ["causal", "causal-extremes"])
def test_shares_of_the_nowcast_add_up_and_go_to_the_planted_cause(model):
    parts = contributions(evolving_case(4), "nowcast", model=model)
    assert_adds_up(parts)
    assert not parts["contribution"].sel(variable="KDP").any()
    assert not parts["contribution_by_height"].sel(height=1000).any()


@pytest.mark.parametrize(("model", "ignored"), [("z-zdr", "KDP"), ("kdp", "ZDR")])
def test_a_variable_that_the_model_ignores_gets_zero(model, ignored):
    shares = contributions(typical_case(noise=0.4), model=model)["contribution"]
    assert not shares.sel(variable=ignored).any()
    assert shares.drop_sel(variable=ignored).any()


@pytest.mark.parametrize("band", ["S", "C", "X"])
def test_data_equal_to_its_counterfactual_gets_zero(band):
    parts = contributions(typical_case(band=band))
    assert parts["full"].max() > 20
    assert not parts["contribution"].any()


def test_the_nowcast_gets_nothing_from_fields_that_only_follow_zh():
    parts = contributions(evolving_case(), "nowcast")
    assert not parts["contribution"].any()
    assert "neither was found to drive ZH" in story.summary(parts)


def test_a_missing_variable_gets_zero():
    shares = contributions(typical_case(noise=0.4).drop_vars("KDP"))["contribution"]
    assert shares.sel(variable="ZDR").any() and not shares.sel(variable="KDP").any()


def test_large_drops_take_rain_away_and_the_sentence_says_so():
    case = typical_case()
    case["ZDR"] += 1.0 * (case["DBZH"] > 35)
    parts = contributions(case, model="z-zdr")
    assert parts["contribution"].max() <= 0
    sentence = story.pixel_sentence(case, parts, *story.strongest_point(parts))
    assert "ZDR takes away" in sentence and "KDP changes nothing" in sentence
    assert "R(Z, ZDR)" in sentence and "large" in sentence
    by_intensity = story.profile(parts, "intensity")["mean", "ZDR"]
    assert by_intensity.iloc[0] == 0 > by_intensity.iloc[-1]


@pytest.mark.parametrize(
    ("case", "options", "message"),
    [
        (radar_case, {}, "neither ZDR nor KDP"),
        (satellite_case, {}, "radar case"),
        (typical_case, {"target": "hail"}, "'rain' or 'nowcast'"),
        (typical_case, {"target": "nowcast", "model": "steered"}, "choose causal"),
        (typical_case, {"scans": 0}, "1 or more"),
    ],
)
def test_what_cannot_be_explained_is_refused(case, options, message):
    with pytest.raises(InputError, match=message):
        contributions(case(), **options)
