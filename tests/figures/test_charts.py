import pytest

import nowcast
from nowcast.figures import charts
from nowcast.figures.charts_models import leaderboard, learning_curves
from tests.samples import radar_case


@pytest.fixture(scope="module")
def scores():
    found = nowcast.verify(radar_case(35, (48, 48)), ["persistence", "extrapolation"])
    return found.assign_coords(title=("model", ["<b>Mine</b>", "Extrapolation"]))


def test_csi_has_its_bias_and_each_model_one_colour(scores):
    lines = [line for line in charts.csi_by_lead(scores).data if line.legendgroup == "persistence"]
    expected = [scores[name].values[0, at] for at in range(3) for name in ("csi", "bias")]
    for line, values in zip(lines, expected, strict=True):
        assert line.y == pytest.approx(values, nan_ok=True)
    assert {line.line.color for line in lines} == {scores["colour"].values[0]}
    assert {line.name for line in lines} == {"&lt;b&gt;Mine&lt;/b&gt;"}


def test_the_performance_diagram_plots_pod_against_success_ratio(scores):
    track = next(line for line in charts.performance_diagram(scores).data if line.legendgroup)
    assert track.x == pytest.approx(1 - scores["far"].values[0, 0])
    assert track.y == pytest.approx(scores["pod"].values[0, 0])


def test_the_leaderboard_puts_the_best_first_with_its_interval(scores):
    best = scores.sel(model="extrapolation", threshold=25)
    expected = [float(best[f"headline_csi{end}"]) for end in ("_low", "", "_high")]
    assert leaderboard(scores).data[0].x == pytest.approx(expected)


def test_learning_curves_have_a_panel_for_each_figure():
    curve = [{"step": 9 * n, "epoch": n, "mse": 3 - n, "ssim": n / 4} for n in range(3)]
    figure = learning_curves({"Mine": (curve, "#123456")})
    assert [title.text for title in figure.layout.annotations] == ["MSE", "SSIM"]
    assert (figure.data[0].x, figure.data[0].y) == ((0, 1, 2), (3, 2, 1))
