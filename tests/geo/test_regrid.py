import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast.geo.axes import LONLAT, Axes
from nowcast.geo.grid import Grid
from nowcast.geo.regions import box_region, crop, extent
from nowcast.geo.regrid import Regridder
from nowcast.geo.target_grid import target_grid
from tests.samples import radar_case


def regridded(axes, grid, values, **options):
    regridder = Regridder(axes, grid, smooth=options.pop("smooth", False))
    return regridder.apply(values[regridder.window].astype(np.float32), **options)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.floats(-180, 359), st.floats(-65, 65), st.sampled_from([1, -1]))
def test_each_pixel_gets_the_value_of_its_own_place(west, south, direction):
    axes = Axes(west + np.arange(60) * 0.02, (south + np.arange(50) * 0.02)[::direction], LONLAT)
    grid = target_grid(axes)
    lon, lat = grid.to_lonlat(*np.meshgrid(grid.x, grid.y))
    plane = (axes.x - west)[None] + 3 * (axes.y - south)[:, None]
    found = regridded(axes, grid, plane, smooth=True)
    assert np.isfinite(found).mean() > 0.9
    assert np.nanmax(np.abs(found - ((lon - west + 180) % 360 - 180) - 3 * (lat - south))) < 0.04


def test_larger_pixels_average_in_linear_z_and_keep_no_data():
    fine = Grid.centred((9, 9), 1)
    axes, dbz = Axes(fine.x, fine.y), np.zeros((9, 9))
    dbz[4, 4], dbz[:3, :3] = 50, np.nan
    coarse = regridded(axes, target_grid(axes, pixel_km=3), dbz, decibels=True)
    expected = [[np.nan, 0, 0], [0, 50 - 10 * np.log10(9), 0], [0, 0, 0]]
    np.testing.assert_allclose(coarse, expected, atol=1e-4)


def test_square_pixels_are_cropped_and_never_resampled():
    case = radar_case(1)
    region = box_region(Grid.of(case), [20_000, -10_000], [0, 30_000])
    part = crop(case, region)
    assert (part.x[0], part.x[-1], part.y[0], part.y[-1]) == pytest.approx(
        (-1e4, 2e4, 3e4, 0), abs=1100
    )
    axes = Axes(case.x.values, case.y.values, Grid.of(case).crs)
    found = regridded(axes, target_grid(axes, region), case.DBZH.values[0])
    np.testing.assert_array_equal(found, part.DBZH[0])


def test_an_extent_may_cross_the_date_line():
    axes = Axes(np.linspace(178, 183, 6), np.linspace(-20, -15, 6), LONLAT)
    assert extent(axes) == pytest.approx((178, -20, -177, -15))
    assert target_grid(axes, (179, -19, -179, -17), 10).shape == (23, 22)
