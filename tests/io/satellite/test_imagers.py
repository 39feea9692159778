from itertools import product

import numpy as np
import pandas as pd
import pytest
from skimage.draw import polygon

from nowcast.case import assumptions, step_minutes
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.geo.outlines import outlines
from nowcast.io.opening import open_case
from nowcast.io.summary import summarise
from tests.sample_files import write_fy4, write_goes

COUNTS = np.random.default_rng(0).integers(600, 2000, (20, 30))


@pytest.mark.parametrize(
    ("satellite", "wavelength_um", "channel"),
    [("FY4A", None, 12), ("FY4B", None, 13), ("FY4A", 7.4, 10), ("FY4B", 7.4, 11)],
)
def test_fy4_channels_are_chosen_by_wavelength(tmp_path, satellite, wavelength_um, channel):
    case = open_case(write_fy4(tmp_path, COUNTS, satellite), wavelength_um=wavelength_um)
    np.testing.assert_allclose(case.brightness_temperature[0], 330 - COUNTS / 20 - channel, 1e-6)


def test_fy4_fill_is_no_data_and_a_known_pixel_is_in_its_place(tmp_path):
    counts = COUNTS.copy()
    counts[0, 1:4] = 65535, 65534, 4096
    case = open_case(write_fy4(tmp_path, counts, line=583, column=1700))
    assert np.flatnonzero(case.brightness_temperature.isnull()).tolist() == [1, 2, 3]
    place = Grid.of(case).to_lonlat(case.x[0], case.y[0])
    assert place == pytest.approx((118.94093, 31.01896), abs=1e-4)


@pytest.mark.parametrize(("satellite", "channel"), [("FY4A", "C12"), ("FY4B", "C13")])
def test_fy4_agrees_with_satpy(tmp_path, satellite, channel):
    satpy = pytest.importorskip("satpy")
    path = write_fy4(tmp_path, COUNTS, satellite)
    scene = satpy.Scene([str(path)], f"agri_{satellite.lower()}_l1")
    scene.load([channel])
    case = open_case(path)
    np.testing.assert_allclose(case.brightness_temperature[0], scene[channel], atol=1e-4)
    ours = Grid.of(case).to_lonlat(*np.meshgrid(case.x, case.y))
    np.testing.assert_allclose(ours, scene[channel].area.get_lonlats(), atol=1e-3)


def test_strips_of_two_shapes_are_cropped_to_eastern_china_alike(tmp_path):
    for start, line, rows in (("04:00:00", 400, 400), ("04:15:00", 450, 300)):
        counts = np.broadcast_to(np.arange(line, line + rows)[:, None], (rows, 320))
        write_fy4(tmp_path, counts, start=start, line=line, column=1540)
    case = open_case(tmp_path)
    first, second = case.brightness_temperature.values
    np.testing.assert_allclose(first, second, atol=1e-3)
    assert np.isfinite(first).all()
    assert summarise(case).region == pytest.approx((115.2, 26.6, 123.5, 35.2), abs=0.5)
    assert (Grid.of(case).pixel_km, step_minutes(case)) == (4, 15)
    assert "No region was given" in assumptions(case)[-1]


def test_among_goes_bands_the_window_is_the_default(tmp_path):
    for um, kelvin in ((0.64, 0.3), (6.19, 230), (10.33, 280), (11.19, 279)):
        write_goes(tmp_path / f"{um}.nc", np.full((8, 8), float(kelvin)), um)
    case = open_case(tmp_path)
    assert case.brightness_temperature.mean() == 280
    assert len(case.skipped.splitlines()) == 3
    assert open_case(tmp_path, wavelength_um=6.2).brightness_temperature.mean() == 230
    with pytest.raises(InputError, match=r"no channel near 13\.3"):
        open_case(tmp_path, wavelength_um=13.3)


def test_without_satpy_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("nowcast.io.satellite.through_satpy.find_spec", lambda name: None)
    (tmp_path / "HS_H09_20240101_0000_B13_FLDK_R20_S0410.DAT").write_bytes(
        b"\1\x1a\1\x0b\0\0Himawari"
    )
    with pytest.raises(InputError, match=r"\.\[satpy\]"):
        open_case(tmp_path)


@pytest.mark.parametrize("name", ["goes", "himawari"])
def test_real_images_match_another_reader(real_data, name):
    if name == "himawari":
        pytest.importorskip("satpy")
    rows = pd.read_csv(real_data / "native/satellite_reference.csv")
    row = rows[rows.file.str.startswith(name)].iloc[0]
    case = open_case(real_data / "native" / row.file)
    kelvin = case.brightness_temperature.values[0].astype(float)
    middle = len(case.y) // 2, len(case.x) // 2
    found = np.nanmin(kelvin), np.nanmax(kelvin), np.nanmean(kelvin), kelvin[middle]
    assert found == pytest.approx((row.min_K, row.max_K, row.mean_K, row.centre_K), abs=0.002)
    assert (np.isnan(kelvin).sum(), case.wavelength_um) == (row.n_missing, row.channel_um)
    assert case.time[0] == np.datetime64(row.time[:-1])
    place = Grid.of(case).to_lonlat(case.x[middle[1]], case.y[middle[0]])
    assert place == pytest.approx((row.centre_lon, row.centre_lat), abs=0.001)


def test_himawaris_sunlit_islands_are_warm_inside_their_coastlines(real_data):
    pytest.importorskip("satpy")
    case = open_case(real_data / "native/himawari_hsd")
    grid, kelvin = Grid.of(case), case.brightness_temperature.values[0]
    miyako = np.array(grid.from_lonlat(125.3, 24.77))
    coasts = [line for line in outlines(grid)["coast"] if np.hypot(*(line[0] - miyako)) < 25_000]
    land = np.hstack([polygon(*grid.to_pixel(*coast.T)) for coast in coasts])
    warmth = {
        shift: kelvin[land[0] + shift[0], land[1] + shift[1]].mean()
        for shift in product(range(-3, 4), repeat=2)
    }
    assert np.abs(max(warmth, key=warmth.get)).max() <= 1


def test_goes_ends_at_the_limb_of_the_earth(real_data):
    """Its water-vapour channel can't see a coast."""
    case = open_case(real_data / "native/goes_abi_l1b")
    longitudes, _ = Grid.of(case).to_lonlat(*np.meshgrid(case.x, case.y))
    in_space = ~np.isfinite(longitudes)
    assert in_space.any() and (in_space == case.brightness_temperature[0].isnull()).all()
