import numpy as np
import pytest
import rasterio
from rasterio.transform import Affine

from nowcast.geo.grid import Grid
from nowcast.io.opening import open_case
from nowcast.io.units import MissingOptions


def write(path, values, crs="EPSG:3067", corner=(300_000, 7_000_000), step=250, nodata=None):
    shape = {"height": values.shape[0], "width": values.shape[1], "count": 1, "dtype": values.dtype}
    place = {"crs": crs, "transform": Affine(step, 0, corner[0], 0, -step, corner[1])}
    with rasterio.open(path, "w", "GTiff", nodata=nodata, **shape, **place) as file:
        file.write(values, 1)
    return path


def test_fmi_codes_are_known_by_the_name(tmp_path):
    name = "202405011200_finland_cappi_600_dbzh_finrad_qc.tif"
    case = open_case(write(tmp_path / name, np.uint8([[0, 255], [144, 164]])))
    np.testing.assert_array_equal(case.DBZH[0], [[0, np.nan], [40, 50]])
    assert (case.x[0], case.y[0]) == (300_125, 6_999_875)
    assert case.time[0] == np.datetime64("2024-05-01T12:00")


def test_a_foreign_file_in_degrees_needs_only_its_units(tmp_path):
    rain = np.full((40, 40), 10, np.float32)
    rain[:20] = -9999
    path = write(tmp_path / "rain_2024-05-01_1200.tif", rain, "EPSG:4326", (10, 50), 0.01, -9999)
    with pytest.raises(MissingOptions, match=r"state --units\.$"):
        open_case(path)
    case = open_case(path, units="mm/h")
    x, y = Grid.of(case).from_lonlat([10.2, 10.2], [49.9, 49.7])
    found = case.DBZH[0].sel(x=x[0], y=y, method="nearest")
    np.testing.assert_allclose(found, [np.nan, 39.01], atol=0.01)
