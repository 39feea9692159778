import gc
import gzip
import tracemalloc

import cloudpickle
import h5py
import numpy as np
import pytest
import xarray as xr

from nowcast.case import assumptions, has_real_times, read_frames
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.io.opening import open_case
from nowcast.io.saving import save_case
from nowcast.io.units import MissingOptions
from tests.samples import radar_case, times


@pytest.fixture(scope="module")
def tidy():
    case = radar_case(4, (59, 59))
    case.DBZH[:, :3] = np.nan
    return case


def reopened(dataset, tmp_path, **options):
    dataset.to_netcdf(tmp_path / "foreign.nc", engine="netcdf4")
    return open_case(tmp_path / "foreign.nc", **options)


def as_rain(case, per_hour, units):
    rain = ((10 ** (case.DBZH / 10) / 200) ** (1 / 1.6)).where(case.DBZH != 0, 0) / per_hour
    return case.drop_vars("DBZH").assign(precip=rain.assign_attrs(units=units))


def in_kilometres(case):
    return case.assign_coords({a: (a, case[a].values / 1000, {"units": "km"}) for a in "xy"})


DIALECTS = {
    "south first": lambda c: c.sortby("y"),
    "kilometres": in_kilometres,
    "other names": lambda c: c.rename(DBZH="refl", x="xc", y="yc", time="t", crs="proj"),
    "transposed": lambda c: c.rename(DBZH="MAXDBZ").transpose("x", "y", "time"),
    "shuffled times": lambda c: c.isel(time=[2, 0, 3, 1, 1]),
    "negative no echo": lambda c: c.assign(DBZH=c.DBZH.where(c.DBZH != 0, -32)),
    "rain rate": lambda c: as_rain(c, 1, "mm h-1"),
    "rain flux": lambda c: as_rain(c, 3600, "kg m-2 s-1"),
    "rain depth": lambda c: as_rain(c, 12, "mm"),
    "named rain_rate": lambda c: as_rain(c, 1, "mm h-1").rename(precip="rain_rate"),
    "named composite": lambda c: c.rename(DBZH="composite_reflectivity"),
    "undeclared fill": lambda c: c.assign(DBZH=c.DBZH.fillna(-9999)),
    "default fill": lambda c: c.assign(DBZH=c.DBZH.fillna(9.97e36)),
    "a spare axis": lambda c: c.assign(DBZH=c.DBZH.expand_dims("band")),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_foreign_file_gives_the_tidy_answer(tidy, tmp_path, dialect):
    case = reopened(DIALECTS[dialect](tidy), tmp_path)
    xr.testing.assert_allclose(case.DBZH, tidy.DBZH, atol=1e-3)
    assert Grid.of(case).crs == Grid.of(tidy).crs


def lonlat_storm(west):
    lon, lat = west + np.arange(60) * 0.02, 40 + np.arange(50) * 0.02
    values = np.zeros((2, 50, 60))
    values[:, 34:37, 14:17] = 45
    field = (("time", "latitude", "longitude"), values, {"units": "dBZ"})
    return xr.Dataset({"z": field}, {"time": times(2), "latitude": lat, "longitude": lon})


@pytest.mark.parametrize("west", [-100, 260, 179.5, -0.5])
def test_longitude_and_latitude_axes_put_the_storm_in_its_place(tmp_path, west):
    case = reopened(lonlat_storm(west), tmp_path)
    grid = Grid.of(case)
    middle = np.argwhere(case.DBZH.values[0] == 45).mean(axis=0)
    expected = grid.to_pixel(*grid.from_lonlat(west + 0.3, 40.7))
    assert middle == pytest.approx(expected, abs=0.5)
    assert grid.pixel_km == 2


def test_two_dimensional_longitudes_place_a_grid_without_a_projection(tidy, tmp_path):
    lon, lat = Grid.of(tidy).to_lonlat(*np.meshgrid(tidy.x, tidy.y))
    bare = xr.Dataset({"DBZH": (tidy.DBZH.dims, tidy.DBZH.values)}, {"time": tidy.time.values})
    case = reopened(bare.assign(lon=(("y", "x"), lon), lat=(("y", "x"), lat)), tmp_path)
    assert case.DBZH.max() == tidy.DBZH.max()
    assert (case.DBZH > 30).sum() == pytest.approx(int((tidy.DBZH > 30).sum()), rel=0.05)


def test_what_a_file_does_not_say_is_asked_for(tidy, tmp_path):
    bare = xr.Dataset({"data": (("a", "b", "c"), tidy.DBZH.values)})
    stated = {}
    for name, value in (("pixel_km", 1), ("step_minutes", 5), ("units", "dBZ")):
        with pytest.raises(MissingOptions, match=name.replace("_", "-")):
            reopened(bare, tmp_path, **stated)
        stated[name] = value
    case = reopened(bare, tmp_path, **stated)
    np.testing.assert_array_equal(case.DBZH, tidy.DBZH)
    assert not has_real_times(case)


def test_gridded_himawari_channels_are_chosen_by_wavelength(tmp_path):
    grid = lonlat_storm(120)
    channels = {
        f"tbb_{n:02}": (grid.z * 0 + 200 + n).assign_attrs(units="K") for n in (7, 8, 13, 14)
    }
    for wavelength_um, kelvin in ((None, 213), (6.2, 208)):
        case = reopened(xr.Dataset(channels), tmp_path, wavelength_um=wavelength_um)
        assert case.brightness_temperature.mean() == pytest.approx(kelvin)


def test_other_quantities_are_not_taken_for_weather(tidy, tmp_path):
    wind = tidy.DBZH.drop_attrs().assign_attrs(units="m s-1")
    with pytest.raises(InputError, match=r"no reflectivity.*only wind"):
        reopened(xr.Dataset({"wind": wind}), tmp_path)


def test_a_file_for_each_scan_makes_one_case(tidy, tmp_path):
    for index in range(4):
        tidy.isel(time=index).to_netcdf(tmp_path / f"{9 - index}.nc", engine="netcdf4")
    save_case(radar_case(1, (59, 59), place=(120, 30)), tmp_path / "elsewhere.nc")
    case = open_case(tmp_path)
    xr.testing.assert_equal(case.DBZH, tidy.DBZH)
    assert case.skipped.startswith("elsewhere.nc: Its grid")


@pytest.mark.parametrize("rename", [{}, {"DBZH": "refl"}])
def test_a_long_case_stays_on_disk_even_when_compressed(tmp_path, rename):

    long = radar_case(2, (128, 128)).isel(time=np.arange(600) % 2).assign_coords(time=times(600))
    packed = tmp_path / "long.nc.gz"
    packed.write_bytes(
        gzip.compress(save_case(long.rename(rename), tmp_path / "a.nc").read_bytes(), 1)
    )
    open_case(packed)  # so that imports aren't counted
    tracemalloc.start()
    tail = open_case(packed).isel(time=slice(-2, None))
    gc.collect()
    frames, (_, peak) = read_frames(tail), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_array_equal(frames, long.DBZH[-2:])
    assert peak < long.nbytes / 4
    sent_to_a_worker = cloudpickle.loads(cloudpickle.dumps(tail))
    np.testing.assert_array_equal(read_frames(sent_to_a_worker), frames)


def test_a_blank_scan_among_wet_ones_is_flagged_but_a_dry_case_is_not(tidy, tmp_path):
    values = tidy.DBZH.where(tidy.time != tidy.time[2], 0)
    assert "Outage at 12:10" in assumptions(reopened(tidy.assign(DBZH=values), tmp_path))[0]
    assert not assumptions(reopened(tidy.assign(DBZH=tidy.DBZH * 0), tmp_path))


def test_a_cut_off_classic_file_is_not_read_as_dry(tidy, tmp_path):
    path = tmp_path / "a.nc"
    tidy.to_netcdf(path, format="NETCDF3_CLASSIC", engine="netcdf4")
    assert open_case(path).DBZH.max() == tidy.DBZH.max()
    path.write_bytes(path.read_bytes()[:30_000])
    with pytest.raises(InputError, match="cut off"):
        open_case(path)


def test_values_in_another_file_are_not_followed(tidy, tmp_path):
    save_case(tidy, tmp_path / "private.nc")
    with h5py.File(tmp_path / "link.nc", "w") as file:
        file["DBZH"] = h5py.ExternalLink(str(tmp_path / "private.nc"), "DBZH")
    with h5py.File(tmp_path / "raw.nc", "w") as file:
        file.create_dataset(
            "DBZH", (1, 8, 8), "u1", external=[(str(tmp_path / "private.nc"), 0, 64)]
        )
    for name in ("link.nc", "raw.nc"):
        with pytest.raises(InputError, match="other files"):
            open_case(tmp_path / name)
