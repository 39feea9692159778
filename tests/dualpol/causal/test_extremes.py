import numpy as np
import pytest
from scipy import stats

from nowcast.dualpol.causal.comparison import extremes_scores, with_and_without_extremes
from nowcast.dualpol.causal.forecast import extremes_of
from nowcast.dualpol.causal.history import history_of
from nowcast.dualpol.causal.interventions import follow_effect
from nowcast.dualpol.causal.peaks import Tail, find_extremes, fit_tail
from nowcast.simulate.catalogue import embedded_case
from tests.dualpol_samples import case_of


def cells(peaks):
    """One scan (1, y, x) with a cone for each peak."""
    side = int(np.ceil(np.sqrt(len(peaks))))
    tops = np.pad(peaks, (0, side**2 - len(peaks))).reshape(side, side)
    cone = 2.5 * np.hypot(*np.ogrid[-6:6, -6:6])
    return np.maximum(np.kron(tops, np.ones((12, 12))) - np.tile(cone, (side, side)), 0)[None]


@pytest.mark.parametrize("shape", [-0.4, 0.0, 0.2])
def test_the_fit_recovers_known_parameters(shape):
    peaks = stats.genpareto.rvs(shape, 40, 5, size=4000, random_state=0)
    tail = fit_tail(peaks, 40)
    assert tail.shape == pytest.approx(shape, abs=0.05)
    assert tail.scale_db == pytest.approx(5, rel=0.06)


def test_chance_and_size_follow_the_formula():
    tail = Tail(40, -0.25, 5)
    assert tail.chance_over(50) == pytest.approx(0.5**4)
    assert tail.size_dbz(16) == pytest.approx(50)
    assert tail.chance_over(61) == 0


def test_rounded_peaks_of_cells_give_their_law_back():
    peaks = stats.genpareto.ppf((np.arange(200) + 0.5) / 200, -0.3, 44.75, 5)
    found = find_extremes(np.round(2 * cells(peaks)) / 2, 1, 60)
    assert len(found.peaks) == 200
    assert (found.tail.shape, found.tail.scale_db) == pytest.approx((-0.3, 5), rel=0.15)


def test_a_moving_cell_counts_once_and_too_few_decline_the_fit():
    scan = np.pad(cells(np.linspace(40, 55, 9))[0], 30)
    case = case_of(np.stack([np.roll(scan, 2 * step, axis=1) for step in range(10)]))
    found = extremes_of(history_of(case))
    assert len(found.peaks) == 9
    assert found.tail is None and "Only 9 cells" in found.declined


def test_capped_data_decline_the_fit():
    found = find_extremes(np.minimum(np.round(cells(np.linspace(40, 62, 100))), 54), 1, 60)
    assert found.tail is None and "capped at 54" in found.declined


def test_the_filter_matches_a_worked_example_and_fades_unobserved():
    # Variance 0.5 and noise 0.5 give a gain of a half; then the effect halves.
    assert follow_effect(np.array([[4.0]]), 0.5, 0.5) == pytest.approx(2)
    assert follow_effect(np.array([[4.0], [np.nan]]), 0.5, 0.5) == pytest.approx(1)
    assert follow_effect(np.full((200, 1), 3.0), 1.0) == pytest.approx(3, abs=0.05)


def test_interventions_keep_cores_that_the_model_would_smooth_away():
    case = embedded_case("dualpol-storm")
    forecasts = with_and_without_extremes(case, case["time"].values[15])
    without, with_extremes = extremes_scores(forecasts)["bias_45"]
    assert without < with_extremes and abs(with_extremes - 1) < abs(without - 1)
