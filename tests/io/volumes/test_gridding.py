from dataclasses import replace

import numpy as np
import pytest

from nowcast import InputError, open_case
from nowcast.geo.beam import beam_height_km
from nowcast.geo.grid import Grid
from nowcast.io.volumes.footprint import Sampler, footprint_of
from nowcast.io.volumes.gridding import Radar
from nowcast.io.volumes.mosaic import on_grid
from nowcast.io.volumes.polar import Site
from tests.io.volumes.synthetic import START, TILTS, east_north, storm, sweep, write_odim

GRID = Grid.centred((301, 301), 1)
FOOTPRINT = footprint_of(GRID, None, 150)
STEEP = (0.5, 1.5, 2.4, 3.4, 4.3, 6, 9.9, 14.6, 19.5)


def gridded(sweeps):
    fields = Radar(Site(band="S", altitude_m=500), FOOTPRINT, 150).grid(sweeps)
    return on_grid([(FOOTPRINT, fields)], GRID.shape)


def test_sampling_is_bilinear_whatever_the_order_of_rays():
    east, north = east_north()
    tidy = sweep(0.0, DBZH=east + 2 * north)
    order = np.random.default_rng(0).permutation(360)
    mixed = replace(tidy, azimuth_deg=tidy.azimuth_deg[order] - 360)
    values = Sampler(mixed, FOOTPRINT).bilinear(tidy.moments["DBZH"][order])
    x, y = np.meshgrid(GRID.x / 1000, GRID.y / 1000)
    inside = (FOOTPRINT.distance_km > 1) & (FOOTPRINT.distance_km < 119)
    assert values[inside] == pytest.approx((x + 2 * y).ravel()[FOOTPRINT.pixels][inside], abs=0.1)
    assert np.isnan(values[FOOTPRINT.distance_km > 120.1]).all()


def test_later_scans_reuse_the_geometry():
    assert footprint_of(Grid.centred((301, 301), 1), None, 150) is FOOTPRINT


def test_levels_follow_the_profile_and_are_blank_where_no_beam_goes():
    distance = np.hypot(*east_north(150))
    profile = [
        sweep(t, DBZH=50 - 3 * beam_height_km(distance * np.cos(np.radians(t)), t)) for t in STEEP
    ]
    fields = gridded(profile)
    east = fields["DBZH"][:, 150, 150:]
    assert east[:, 50] == pytest.approx([47, 41, 29], abs=0.2)
    assert np.isnan(east[0, 140]) and np.isfinite(east[1, 140])  # under the lowest beam
    assert np.isnan(east[2, 10]) and np.isfinite(east[0, 10])  # over the steepest
    assert fields["echo_top"][150, 200] == pytest.approx(32 / 3 + 0.5, abs=0.1)


def test_vil_of_a_uniform_column_with_hail_capped():
    vil = gridded([sweep(t, DBZH=np.full((360, 120), 65)) for t in TILTS])["VIL"][150, 200]
    depth_m = 1000 * (beam_height_km(50, TILTS[-1]) - beam_height_km(50, TILTS[0]))
    assert vil == pytest.approx(3.44e-6 * 10 ** (5.6 * 4 / 7) * depth_m, rel=0.01)


def test_a_sector_scan_is_no_data_outside_its_sector():
    whole = sweep(DBZH=storm())
    sector = replace(whole, azimuth_deg=whole.azimuth_deg[:90], moments={"DBZH": storm()[:90]})
    composite = gridded([sector])["composite_reflectivity"]
    assert composite[120, 190] > 54 and composite[60, 160] == 0
    assert np.isnan(composite[155:]).all() and np.isnan(composite[:, :145]).all()


def test_split_and_repeated_sweeps_give_the_same_maps():
    tidy = [sweep(tilt, DBZH=storm(tilt)) for tilt in TILTS]
    doppler = sweep(0.55, time=START - 20, DBZH=storm(gates=40), VRADH=np.ones((360, 40)))
    again = sweep(0.45, time=START + 120, DBZH=storm(at=(-30, 0)))
    messy = gridded([again, *tidy[::-1], doppler, sweep(90.0, DBZH=storm())])
    for name, values in gridded(tidy).items():
        assert np.array_equal(messy[name], values, equal_nan=True)


def test_odim_nodata_and_undetect_stay_apart(tmp_path):
    dbz = storm()
    dbz[170:190] = np.nan
    field = open_case(write_odim(tmp_path / "a", [sweep(DBZH=dbz)]))["DBZH"].squeeze()
    assert field.sel(x=0, y=-50_000).isnull() and field.sel(x=-50_000, y=0) == 0


def test_range_pixel_size_and_region(tmp_path):
    path = write_odim(tmp_path / "a", [sweep(DBZH=storm())])
    wide = open_case(path, range_km=460, pixel_km=4)
    assert wide.sizes["x"] == 231 and wide["DBZH"].sel(x=124_000, y=0).isnull()
    part = open_case(path, region=(8.3, 47.1, 8.8, 47.4))
    assert part.sizes["x"] < 45 and part["DBZH"].sel(x=40_000, y=30_000) > 54
    for options in ({"range_km": 461}, {"pixel_km": 0.001}, {"region": (20, 10, 21, 11)}):
        with pytest.raises(InputError):
            open_case(path, **options)
