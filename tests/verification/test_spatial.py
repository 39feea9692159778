import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter, uniform_filter
from scores.spatial import fss_2d_single_field

from nowcast.verification.spatial import WINDOWS, fraction_sums, power_spectrum, wavelengths_px


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(2, 130), st.integers(2, 130), st.sampled_from([0, 0.0005, 0.1, 1]))
def test_fractions_match_a_moving_average(rows, columns, density):
    events = np.random.default_rng(rows).random((2, rows, columns)) < density
    for window, sums in zip(WINDOWS, fraction_sums(*events), strict=True):
        said, seen = uniform_filter(events.astype(float), (1, window, window), mode="constant")
        expected = [2 * (said * seen).sum(), (said**2 + seen**2).sum()]
        assert sums == pytest.approx(expected, rel=1e-4, abs=1e-12)


def test_fss_agrees_with_the_scores_library():
    fields = np.pad(np.random.default_rng(1).random((2, 40, 40)), [(0, 0), (81, 81), (81, 81)])
    for window, (agreement, reference) in zip(WINDOWS, fraction_sums(*fields > 0.8), strict=True):
        expected = fss_2d_single_field(*fields, event_threshold=0.8, window_size=(window, window))
        assert agreement / reference == pytest.approx(expected, abs=1e-5)


def test_a_wave_peaks_at_its_wavelength_on_an_oblong_grid():
    wave = np.sin(2 * np.pi * np.arange(201) / 16) * np.ones((97, 1))
    assert wavelengths_px(wave.shape)[power_spectrum(wave).argmax()] == pytest.approx(16)


def test_blur_loses_short_waves_and_keeps_long_ones():
    noise = np.random.default_rng(0).normal(0, 3, (256, 256))
    sharp, blurred = power_spectrum(noise), power_spectrum(gaussian_filter(noise, 1))
    assert sharp[:6] == pytest.approx(9, rel=0.1)
    assert blurred[0] / sharp[0] < 0.01 < 0.85 < blurred[-1] / sharp[-1]
