import pytest

from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.verification.area import area_mask


def test_a_polygon_in_metres():
    inside = area_mask(Grid.centred((10, 10), 1), [(0, 0), (3000, 0), (3000, 2000), (0, 2000)])
    assert inside[3:5, 5:8].all()
    assert inside.sum() == 6


def test_a_box_in_degrees_may_cross_the_date_line():
    grid = Grid.centred((10, 10), 10, (180, 0))
    assert area_mask(grid, (179.8, 0, -179.8, 5)).sum() == 5 * 4
    assert area_mask(grid, (-180, -90, 180, 90)).all()


@pytest.mark.parametrize(
    ("place", "area", "cause"),
    [
        ((8, 47), (100, 0, 101, 1), "no pixel"),
        ((8, 47), [(0, 0), (1, 1)], "corners"),
        (None, (7, 46, 9, 48), "place is unknown"),
    ],
)
def test_an_unusable_area_says_why(place, area, cause):
    with pytest.raises(InputError, match=cause):
        area_mask(Grid.centred((10, 10), 1, place), area)
