import numpy as np
import pytest

from nowcast.dualpol.estimators.errors import error_sums, error_table


def test_a_worked_example_counts_false_heavy_rain_as_heavy():
    estimate, truth = np.array([[0, 2, 14, 8, np.nan], [0, 3, 2, 12, 50]])
    table = error_table({"one": error_sums(estimate, truth)}).loc["one"]
    assert table["count"].tolist() == [3, 1, 2]
    assert table.loc["heavy", ["mae", "mse", "bias"]].tolist() == [8, 80, 4]
    assert table.loc["all", "rmse"] == pytest.approx(np.sqrt(161 / 3))
