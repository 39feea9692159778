import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast.squall.geometry import find_bands, rule_margin
from tests.storms import bow, cells, points, straight


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.floats(70, 300), st.floats(0, 180))
def test_a_band_is_measured_alike_at_every_angle(length_km, angle_deg):
    (band,) = find_bands(straight(length_km, angle_deg))
    assert band.length_km == pytest.approx(length_km, abs=5)
    assert band.width_km == pytest.approx(12, abs=2.6)
    assert band.bowing < 0.03 and band.peak_dbz > 53 and not band.is_cut


@pytest.mark.parametrize(
    ("shape", "is_line"),
    [
        ({"length_km": 110}, True),
        ({"length_km": 90}, False),
        ({"length_km": 200, "width_km": 30, "peak_dbz": 46}, True),
        ({"length_km": 120, "width_km": 50}, False),
        ({"length_km": 250, "peak_dbz": 43}, False),
    ],
)
def test_the_rule_needs_length_narrowness_and_a_core(shape, is_line):
    assert (rule_margin(find_bands(straight(**shape))) > 1) == is_line


def test_a_bow_counts_by_its_arc_and_not_by_its_chord():
    (band,) = find_bands(bow(radius_km=58, arc_deg=110))
    assert abs(band.chord) < 100 < band.length_km
    assert band.length_km == pytest.approx(58 * np.radians(110), rel=0.08)
    assert band.bowing == pytest.approx(np.tan(np.radians(110) / 4) / 2, abs=0.07)


@pytest.mark.parametrize(("gap_km", "is_line"), [(10, True), (30, False)])
def test_small_gaps_are_bridged(gap_km, is_line):
    broken = straight(170) * (np.abs(points().imag) > gap_km / 2)
    assert (rule_margin(find_bands(broken)) > 1) == is_line


def test_a_line_is_found_inside_wide_heavy_rain():
    frame = np.maximum(straight(160), 42 * (np.abs(points()) < 110))
    band = find_bands(frame)[0]
    assert band.margin > 1 and band.width_km < 15


def test_both_arms_of_an_l_are_found():
    frame = np.maximum(straight(220, 0, -100), straight(220, 90, 10 + 110j))
    assert sum(band.length_km for band in find_bands(frame)) > 380


def test_a_ring_is_no_band():
    assert rule_margin(find_bands(bow(radius_km=30, arc_deg=360))) < 1


def test_a_blob_has_no_band():
    assert not find_bands(cells([0], width_km=150))


@pytest.mark.parametrize("edge", ["grid", "coverage"])
def test_a_band_that_leaves_the_picture_is_cut(edge):
    frame = straight(300, centre=100j) if edge == "grid" else straight(300)
    frame[:30] = np.nan if edge == "coverage" else frame[:30]
    assert find_bands(frame)[0].is_cut


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 999), st.integers(2, 60), st.integers(2, 90), st.floats(20, 70))
def test_any_noise_gives_finite_measures(seed, rows, columns, mean_dbz):
    rng = np.random.default_rng(seed)
    frame = rng.normal(mean_dbz, 8, (rows, columns))
    frame[rng.random(frame.shape) < 0.05] = np.nan
    for band in find_bands(frame):
        assert np.isfinite([band.length_km, band.width_km, band.bowing, band.peak_dbz]).all()
