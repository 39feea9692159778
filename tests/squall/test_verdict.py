import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast.errors import InputError
from nowcast.squall.verdict import Detector, runs_of, steady_verdict
from tests.samples import times
from tests.storms import cells, straight


def verdict(chances, step_minutes=5):
    said = steady_verdict(times(len(chances), step_minutes), np.array(chances, float))
    return "".join(".#"[int(each)] for each in said)


def test_the_verdict_waits_a_scan_at_onset_and_a_quarter_hour_at_the_end():
    assert verdict([0, 1, 1, 1, 0, 0, 0, 0, 0]) == "..#####.."


def test_the_delay_is_in_minutes_and_not_in_scans():
    assert verdict([0, 1, 1, 1, 1, 1], step_minutes=2) == "....##"


def test_lone_scans_and_doubt_change_nothing():
    assert verdict([0, 1, 0, 1, 0, 1, 0]) == "......."
    assert verdict([1, 0, 1, 0.45, 0.45, 0.45, 0.45, 0.45]) == "########"


def test_a_scan_without_recent_company_is_judged_alone():
    assert verdict([1]) == "#"
    assert verdict([0, 1, 0], step_minutes=60) == ".#."


def test_an_outage_holds_the_verdict_but_not_for_ever():
    assert verdict([1, *[np.nan] * 9]) == "########.."


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=2, max_size=40))
def test_the_verdict_is_causal_and_no_spell_is_short(chances):
    whole = verdict(chances)
    assert verdict(chances[:-1]) == whole[:-1]
    spells = runs_of(np.array(list(whole)) == "#")
    assert all(last - first >= 3 for first, last in spells if last < len(whole) - 1)


@pytest.mark.parametrize("model", ["blend", "rule", "vgg"])
def test_shape_decides_and_not_the_amount_of_rain(model):
    detector, line = Detector.named(model), straight(260, 40, width_km=18)
    rng = np.random.default_rng(0)
    lattice = np.add.outer(np.arange(-135, 136, 54), 1j * np.arange(-135, 136, 54)).ravel()
    blob = cells([0], width_km=77)
    scattered = cells(lattice + rng.normal(0, 6, 36) + 6j * rng.normal(size=36), width_km=13)
    for other in (blob, scattered):
        assert (other >= 40).sum() == pytest.approx((line >= 40).sum(), rel=0.1)
        evidence = detector.examine(other)
        assert max(detector.probability(evidence), evidence.network_probability) < 0.3
    assert detector.probability(detector.examine(line)) > 0.8


def test_a_line_is_found_anywhere_in_a_domain_larger_than_the_network():
    mosaic = np.zeros((500, 900), np.float32)
    mosaic[:160, :160] = mosaic[-160:, -160:] = cells([0])
    detector = Detector.named("vgg")
    assert detector.examine(mosaic).network_probability < 0.3
    mosaic[200:360, 270:430] = straight(220, 90)
    assert detector.examine(mosaic).network_probability > 0.7


def test_an_unknown_model_lists_the_known():
    with pytest.raises(InputError, match="blend, rule, vgg"):
        Detector.named("../steered")
