import gzip
import shutil

import numpy as np
import pandas as pd
import pytest

from nowcast.case import assumptions
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.io.opening import open_case
from tests.sample_files import write_fmi, write_knmi, write_meteoswiss, write_mrms, write_odim


@pytest.mark.parametrize(
    ("write", "no_echo", "name"),
    [(write_odim, 254, "ODIM composite"), (write_knmi, 0, "KNMI HDF5"), (write_fmi, 0, "FMI PGM")],
)
def test_no_echo_and_no_data_stay_apart_whatever_the_name(tmp_path, write, no_echo, name):
    codes = np.array([[no_echo, 255, 144], [40, 64, 164]])
    case = open_case(write(tmp_path / "Z_RADR_I_Z9250.bin", codes))
    np.testing.assert_array_equal(case.DBZH[0], [[0, np.nan, 40], [0, 0, 50]])
    assert case.format == name


def test_odim_depth_becomes_a_rate_over_its_own_period(tmp_path):
    codes = np.array([[25, 254], [255, 0]])  # 2.5 mm in 15 minutes is 10 mm/h
    case = open_case(write_odim(tmp_path / "a.h5", codes, quantity="ACRR", gain=0.1, offset=0))
    np.testing.assert_allclose(case.DBZH[0], [[39.01, 0], [np.nan, 0]], atol=0.01)
    assert "Z = 200 R^1.6" in assumptions(case)[0]


def test_meteoswiss_uses_its_own_relation(tmp_path):
    case = open_case(write_meteoswiss(tmp_path / "a.gif", code=100))
    assert case.DBZH.max() == pytest.approx((100 - 71.5) / 2 + 15 * np.log10(12), abs=1e-3)
    assert case.time[0] == np.datetime64("2016-07-11T20:45")
    assert case.DBZH[0, :10].isnull().all()
    with pytest.raises(InputError, match="for RZC, use its HDF5"):
        open_case(write_meteoswiss(tmp_path / "b.gif", product="RZC"))


def test_mrms_flags_and_place(tmp_path):
    dbz = np.full((60, 80), -99.0)
    dbz[:, :20], dbz[29:32, 49:52] = -999, 52.5
    packed = tmp_path / "scan.grib2.gz"
    packed.write_bytes(gzip.compress(write_mrms(tmp_path / "scan", dbz).read_bytes()))
    case = open_case(packed, region=(-99.9, 34.5, -99.3, 34.9))
    x, y = Grid.of(case).from_lonlat([-99.5, -99.7, -99.85], [34.7] * 3)
    found = [case.DBZH.sel(x=e, y=n, method="nearest").item() for e, n in zip(x, y, strict=True)]
    np.testing.assert_array_equal(found, [52.5, 0, np.nan])
    assert Grid.of(case).pixel_km == 1


# file: (Z of a value of 1, dB for each factor of ten), or None where it holds dBZ
REAL = {
    "fmi_pgm": None,
    "mch_gif": (316 * 12**1.5, 15),
    "knmi_hdf5/RAD": (200 * 12**1.6, 16),
    "knmi_hdf5/2021": None,
    "odim_composite": (200, 16),
    "bom_rainfields": (200 * 6**1.6, 16),
    "mrms_grib2": (200, 16),
}


@pytest.mark.parametrize("name", REAL)
def test_real_composites_match_another_reader(real_data, name):
    rows = pd.read_csv(real_data / "native/radar_reference.csv")
    row = rows[rows.file.str.startswith(name)].iloc[0]
    case = open_case(
        real_data / "native" / row.file, region=(-88, 32, -85, 34) if "mrms" in name else None
    )
    peak = (
        10 * np.log10(REAL[name][0]) + REAL[name][1] * np.log10(row["max"])
        if REAL[name]
        else row["max"]
    )
    assert case.time[0] == np.datetime64(row.time_utc)
    assert case.DBZH.max() == pytest.approx(peak, abs=0.01)
    if "mrms" in name:
        return
    values, grid = case.DBZH.values[0], Grid.of(case)
    assert np.isnan(values).sum() == row.count_nodata
    assert divmod(np.nanargmax(values), row.nx) == (row.first_max_row_from_north, row.first_max_col)
    corners = grid.to_lonlat(*grid.from_pixel([row.ny - 0.5, -0.5], [-0.5, row.nx - 0.5]))
    expected = [[row.ll_lon, row.ur_lon], [row.ll_lat, row.ur_lat]]
    np.testing.assert_allclose(corners, expected, atol=0.01)


@pytest.mark.parametrize("zipped", [False, True])
def test_the_swiss_sequence_is_the_swiss_case(real_data, tmp_path, zipped):
    folder = real_data / "native/mch_sequence"
    case = open_case(shutil.make_archive(tmp_path / "all", "zip", folder) if zipped else folder)
    expected = open_case(real_data / "cases/radar/mch-20160711-aqc.nc").DBZH
    found = case.DBZH.sel(time=expected.time, y=expected.y, x=expected.x)
    assert np.array_equal(found.isnull(), expected.isnull())
    assert np.nanmax(np.abs(found.values - expected.values)) <= 0.25
