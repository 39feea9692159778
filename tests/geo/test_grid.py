import numpy as np
import pyproj
import pytest

from nowcast import InputError
from nowcast.geo.grid import Grid


def test_kilometres_are_those_on_the_ground():
    axis = np.arange(4) * 1000.0
    at_60_north = Grid(axis, 8_399_738 - axis, pyproj.CRS.from_epsg(3857))
    assert at_60_north.pixel_km == pytest.approx(0.5, abs=0.01)


def test_places_and_pixels_agree():
    grid = Grid.centred((11, 21), 2, (120, 30))
    assert grid.to_pixel(*grid.from_lonlat(120, 30)) == pytest.approx((5, 10))
    assert grid.to_lonlat(*grid.from_pixel(0, 10))[1] == pytest.approx(30.09, abs=0.001)


def test_an_unknown_place_has_no_longitude():
    with pytest.raises(InputError, match="unknown"):
        Grid.centred((4, 4), 1).to_lonlat(0, 0)
