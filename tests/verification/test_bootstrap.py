import numpy as np
import pytest

from nowcast.verification.bootstrap import interval


def total(pooled):
    return pooled


@pytest.mark.parametrize(("samples", "block"), [(3, 1), (7, 1), (5, 2), (9, 2), (30, 2)])
def test_noise_is_seldom_called_a_difference(samples, block):
    """A thousand contests between equals, whose neighbouring samples share half their luck."""
    luck = np.random.default_rng(0).normal(size=(samples + block - 1, 1000))
    differences = sum(luck[shift : shift + samples] for shift in range(block))
    assert 0.02 < interval(total, differences, block).excludes_zero.mean() < 0.11


def test_a_steady_difference_is_found():
    assert interval(total, np.array([[1.0], [1.2], [0.9], [1.1], [0.8]]), 2).excludes_zero.all()


@pytest.mark.parametrize(("samples", "block"), [(1, 1), (2, 1), (3, 2), (19, 10)])
def test_too_few_samples_give_no_interval(samples, block):
    found = interval(total, np.ones((samples, 1)), block)
    assert found.estimate == samples
    assert np.isnan(found.low).all()
    assert not found.excludes_zero.any()
