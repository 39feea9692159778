import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from nowcast.verification.continuous import error_sums, psnr_db, similarity_sum
from tests.samples import satellite_case


@pytest.fixture(scope="module")
def clouds():
    frames = satellite_case(4, (60, 75))["brightness_temperature"].values[[0, 3]]
    return frames + np.random.default_rng(0).normal(0, 2, frames.shape).astype(np.float32)


def scaled(kelvin):
    return (310 - kelvin.astype(float)) / 125


def test_errors_leave_out_what_was_not_observed():
    assert error_sums(np.array([[1.0, 5, 9]]), np.array([[3.0, 4, np.nan]])) == (3, 5)


def test_psnr_and_ssim_agree_with_scikit_image(clouds):
    total, windows = similarity_sum(*clouds)
    expected = structural_similarity(*scaled(clouds), data_range=1)
    assert total / windows == pytest.approx(expected, abs=1e-5)
    mse = np.array(error_sums(*clouds)[1] / clouds[0].size)
    assert psnr_db(mse) == pytest.approx(peak_signal_noise_ratio(*scaled(clouds), data_range=1))


def test_ssim_uses_whole_windows_only(clouds):
    observed = clouds[1].copy()
    observed[:, 40:] = np.nan
    assert similarity_sum(clouds[0], observed) == pytest.approx(similarity_sum(*clouds[..., :40]))
    assert similarity_sum(*clouds[:, :5]) == (0, 0)
