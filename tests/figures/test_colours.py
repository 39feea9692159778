import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast.case import VARIABLES
from nowcast.figures import colours
from tests.samples import radar_case, satellite_case

SCALES = {name: each for name, each in vars(colours).items() if isinstance(each, colours.Scale)}
SCALES["diverging"] = colours.diverging(7.5, "mm/h", "Gain")


@pytest.mark.parametrize("scale", SCALES.values(), ids=SCALES)
def test_a_scale_fits_a_byte_and_its_tables_are_whole(scale):
    assert len(scale.levels) <= colours.NO_DATA_CODE
    assert scale.encode(scale.levels).tolist() == list(range(len(scale.levels)))
    for table in scale.tables:
        assert len(table.bounds) == len(table.colours)
        assert (np.diff(table.bounds) > 0).all()


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(list(SCALES)), st.floats(-0.2, 1.2))
def test_a_value_is_stored_as_its_nearest_level(name, share):
    levels = SCALES[name].levels
    value = levels[0] + share * np.ptp(levels)
    stored = levels[SCALES[name].encode(np.array([value]))[0]]
    assert abs(stored - value) <= np.abs(levels - value).min() + np.ptp(levels) / 30_000


def test_no_echo_is_clear_and_no_data_is_not():
    dry, missing, echo = colours.colourise(np.array([0, np.nan, 35]), colours.REFLECTIVITY)
    assert (dry[3], missing[3], echo[3]) == (0, 255, 255)
    assert missing.tolist() != echo.tolist()


def test_a_class_starts_at_its_bound_on_the_screen_and_on_paper():
    values = np.array([34.5, 35, 39.5, 80])
    drawn = colours.colourise(values, colours.REFLECTIVITY)
    assert drawn[0].tolist() != drawn[1].tolist() == drawn[2].tolist()
    table, norm = colours.matplotlib_colours(colours.REFLECTIVITY)
    np.testing.assert_allclose(table(norm(values), bytes=True).astype(int), drawn, atol=1)


def test_every_variable_has_a_scale_and_water_vapour_its_own():
    assert all(colours.scale_for(radar_case(1), name).tables for name in VARIABLES)
    cloud = satellite_case(1)
    assert colours.scale_for(cloud) is colours.INFRARED
    assert colours.scale_for(cloud.assign_attrs(wavelength_um=6.9)) is colours.WATER_VAPOUR
