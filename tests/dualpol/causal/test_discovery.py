import numpy as np
import pytest
from scipy import signal

from nowcast.dualpol.causal.discovery import find_parents
from nowcast.dualpol.causal.forecast import causal_model
from nowcast.dualpol.causal.history import Node
from tests.dualpol_samples import evolving_case


def graph_of(series):
    """{(source, lag, target)} of series (time, variable), over two lags."""
    count = series.shape[1]
    past = np.hstack([series[1:-1], series[:-2]])
    return {
        (parent.candidate % count, parent.candidate // count + 1, target)
        for target in range(count)
        for parent in find_parents(series[2:, target], past)
    }


def test_a_planted_graph_is_recovered_without_its_indirect_links():
    series = np.random.default_rng(0).normal(size=(5000, 4))
    for t in range(2, len(series)):
        series[t, 0] += 0.6 * series[t - 1, 0]
        series[t, 1] += 0.7 * series[t - 1, 0]
        series[t, 2] += 0.5 * series[t - 1, 1] - 0.4 * series[t - 2, 3]
    assert graph_of(series) == {(0, 1, 0), (0, 1, 1), (1, 1, 2), (3, 2, 2)}


def test_transfer_entropy_has_its_known_value():
    source, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    (parent,) = find_parents(source + noise, source[:, None])
    assert parent.entropy_nats == pytest.approx(np.log(2) / 2, abs=0.01)


def test_independent_series_have_no_links_between_them():
    white = np.random.default_rng(0).normal(size=(2000, 4))
    assert graph_of(white) == set()
    slow = signal.lfilter([1], [1, -0.9], white, axis=0)
    assert graph_of(slow) == {(index, 1, index) for index in range(4)}


def test_chance_links_are_as_rare_as_the_significance_level_says():
    trials = np.random.default_rng(0).normal(size=(300, 500, 9))
    assert sum(bool(find_parents(trial[:, 0], trial[:, 1:])) for trial in trials) <= 5


def test_shared_bursts_and_repeated_samples_are_not_causes():
    rng = np.random.default_rng(1)
    bursts = np.repeat(rng.lognormal(0, 1.2, 60), 10)[:, None]
    series = np.repeat(bursts * rng.normal(size=(600, 21)), 10, axis=0)
    assert find_parents(series[:, 0], series[:, 1:]) == []


def polarimetric_links(case):
    links = causal_model(case).links
    return [link for link in links if {link.source.variable, link.target.variable} != {"ZH"}]


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_found_in_a_drifting_field_whose_zdr_and_kdp_only_follow_zh(seed):
    assert polarimetric_links(evolving_case(seed=seed)) == []


def test_nor_do_they_drive_zh_when_zh_itself_is_noisy():
    drivers = causal_model(evolving_case(zh_noise=1.0)).drivers_of_zh()
    assert {node.variable for node in drivers} == {"ZH"}


def test_a_planted_zdr_column_is_found_at_its_height_and_lag():
    links = polarimetric_links(evolving_case(growth_per_db=4))
    into_zh = [link for link in links if link.target.variable == "ZH"]
    assert {link.source for link in into_zh} == {Node("ZDR", 3.0)}
    strongest = max(into_zh, key=lambda link: link.entropy_nats)
    assert strongest.lag_steps == 1 and strongest.coefficient > 0
