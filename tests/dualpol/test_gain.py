import numpy as np
import pytest

from nowcast import contributions
from nowcast.dualpol.gain import did_it_help, paired_gain
from nowcast.simulate.catalogue import embedded_case
from tests.dualpol_samples import evolving_case, typical_case


def verdict(saved_by_block):
    """Each block has 100 like points, which must not count as 100 pieces of evidence."""
    saved = np.repeat(saved_by_block, 100)
    truth, block = np.full(len(saved), 20.0), np.arange(len(saved)) // 100
    return paired_gain(truth + 5 - saved, truth + 5, truth, block, "mm/h", "R(Z)").verdict


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        ([1, 2, 1, 1.5, 0.5, 1], "They helped"),
        ([-1, -2, -1, -1.5, -0.5, -1], "They hurt"),
        ([3, -2, 1, -1.5, 2, -1], "No detectable gain"),
        ([1, 1], "No detectable gain"),
        ([], "Nothing to score"),
    ],
)
def test_the_verdict_follows_the_blocks(saved, said):
    assert verdict(saved) == said


def test_the_planted_gain_in_rain_is_found():
    case = embedded_case("dualpol-storm")
    check = did_it_help(case, contributions(case, issue_time=case["time"].values[15], scans=2))
    assert check.gain.verdict == "They helped"
    assert check.error_saved.mean() > 0 > check.error_saved.min()


@pytest.mark.parametrize(("growth", "said"), [(4, "They helped"), (0, "No detectable gain")])
def test_the_nowcast_gains_only_where_a_gain_was_planted(growth, said):
    case = evolving_case(growth, frames=12)
    parts = contributions(case, "nowcast", issue_time=case["time"].values[9])
    assert did_it_help(case, parts).gain.verdict == said


@pytest.mark.parametrize("target", ["rain", "nowcast"])
def test_without_truth_there_is_no_answer(target):
    case = typical_case(frames=5, noise=0.2)
    assert did_it_help(case, contributions(case, target)) is None
