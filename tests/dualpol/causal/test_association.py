import numpy as np
import pytest

from nowcast.dualpol.causal.association import RegionRadius, maximal_information, region_radius
from tests.dualpol_samples import smooth_noise


def test_mic_is_one_for_any_noiseless_function_and_small_for_none():
    x, other = np.random.default_rng(0).uniform(-1, 1, (2, 500))
    assert maximal_information(x, x**3) == pytest.approx(1)
    assert maximal_information(x, x**2) > 0.9 > 0.1 > abs(np.corrcoef(x, x**2)[0, 1])
    assert maximal_information(x, other) < 0.2


def test_ties_do_not_look_like_dependence():
    x, y = np.maximum(np.random.default_rng(0).normal(-1, 1, (2, 500)), 0)
    assert maximal_information(x, y) < 0.15


def test_a_smoother_field_has_a_wider_region():
    rough, smooth = (
        region_radius(30 + 5 * smooth_noise(np.random.default_rng(0), (96, 96), sigma))
        for sigma in (1, 6)
    )
    assert rough.linked_pixels <= 1 < 3 <= smooth.linked_pixels
    assert (np.diff(smooth.pearson) < 0).all()


def test_the_search_stops_where_either_measure_first_fails():
    radius = RegionRadius(np.array([0.9, 0.7, 0.9]), np.array([0.99, 0.95, 0.9]))
    assert radius.linked_pixels == 1


def test_a_dry_field_has_no_curve():
    radius = region_radius(np.zeros((40, 40)))
    assert np.isnan(radius.mic).all() and radius.pixels == 1
