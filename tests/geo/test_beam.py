import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast.geo import beam


def test_height_agrees_with_the_textbook_formula():
    radius, along, tilt = 6371 * 4 / 3, 230.0, 0.5
    expected = (
        np.sqrt(along**2 + radius**2 + 2 * along * radius * np.sin(np.radians(tilt))) - radius
    )
    distance = beam.ground_distance_km(along, tilt)
    assert beam.beam_height_km(distance, tilt, 500) == pytest.approx(expected + 0.5)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.floats(1, 460), st.floats(-1, 45))
def test_the_inverses_undo_each_other(distance, tilt):
    height, along = beam.beam_height_km(distance, tilt), beam.slant_range_km(distance, tilt)
    assert beam.elevation_to_reach_deg(distance, height) == pytest.approx(tilt, abs=1e-6)
    assert beam.ground_distance_km(along, tilt) == pytest.approx(distance)
