import numpy as np
import pytest
import xarray as xr

from nowcast.case import is_simulated
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.io.netcdf import open_dataset
from nowcast.io.opening import open_case
from nowcast.io.saving import case_bytes, save_case
from tests.samples import radar_case, satellite_case


@pytest.mark.parametrize("suffix", [".nc", ".zarr"])
def test_a_forecast_comes_back_bit_for_bit(tmp_path, suffix):
    case = radar_case(3, (20, 30))
    case.DBZH[0, 0, :2] = [np.nextafter(np.float32(35), 0), np.nan]
    forecast = case.assign(
        probability=(case.DBZH / 60).expand_dims(threshold=[25.0, 35.0]),
        members=case.DBZH.expand_dims(member=2),
    ).assign_coords(
        lead=("time", [5.0, 10, 15], {"units": "minutes"}), issue_time=case.time.values[0]
    )
    back = open_case(
        save_case(forecast.assign_attrs(model="trec", flag=True), tmp_path / f"风暴{suffix}")
    )
    xr.testing.assert_equal(back, forecast)
    assert (back.model, back.flag) == ("trec", 1)


@pytest.mark.parametrize("suffix", [".nc", ".zarr.zip", ".tif"])
@pytest.mark.parametrize("make", [radar_case, satellite_case])
@pytest.mark.parametrize("place", [(8, 47), None])
def test_a_download_opens_as_the_same_case_with_its_label(tmp_path, suffix, make, place):
    case = make(3, (20, 30), place=place).assign_attrs(simulated=1)
    (tmp_path / "download").write_bytes(case_bytes(case, suffix))
    back = open_case(tmp_path / "download")
    xr.testing.assert_allclose(back, case)
    assert is_simulated(back)
    if place:
        assert Grid.of(back).to_lonlat(0, 0) == pytest.approx(place)


@pytest.mark.parametrize("suffix", [".nc", ".zarr"])
def test_a_product_without_reflectivity_is_saved_too(tmp_path, suffix):
    parts = radar_case(2, (8, 8)).DBZH.expand_dims(variable=["ZDR", "KDP"])
    product = parts.to_dataset(name="contribution")
    xr.testing.assert_equal(open_dataset(save_case(product, tmp_path / f"a{suffix}")), product)


def test_a_lazy_case_can_replace_its_own_file(tmp_path):
    case = radar_case(201, (8, 8))
    path = save_case(case, tmp_path / "a.nc")
    save_case(open_case(path), path)
    xr.testing.assert_equal(open_case(path), case)


def test_what_would_lose_data_is_refused(tmp_path):
    (tmp_path / "mine.zarr").mkdir()
    for name, cause in (("a.csv", "end it in"), ("mine.zarr", "is a folder")):
        with pytest.raises(InputError, match=cause):
            save_case(radar_case(1), tmp_path / name)


def test_a_later_format_is_refused(tmp_path):
    radar_case(1).assign_attrs(nowcast_format_version=2).to_netcdf(
        tmp_path / "a.nc", engine="netcdf4"
    )
    with pytest.raises(InputError, match="later Nowcast Desk"):
        open_case(tmp_path / "a.nc")
