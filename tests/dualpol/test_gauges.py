import numpy as np
import pandas as pd
import pytest

from nowcast import InputError, estimate_rain
from nowcast.dualpol.assessment import check_on_gauges
from nowcast.dualpol.estimators.registry import ESTIMATORS
from nowcast.dualpol.gauges import read_gauges
from nowcast.dualpol.rain import RainSource
from nowcast.geo.grid import Grid
from tests.dualpol_samples import typical_case

CASE = typical_case(frames=7, noise=0.3, band="X")  # 12:00 to 12:30, around 8 E 47 N


def read(*lines):
    return read_gauges("\n".join(lines).encode(), CASE)


def test_a_rate_goes_with_the_nearest_scan_and_the_rest_are_counted():
    readings = read(
        "Time (UTC);Longitude;Latitude;Rain (mm/h)",
        "2024-06-01 12:11;8,0;47,1;12,5",
        "2024-06-01 14:00;8,0;47,1;3",
        "2024-06-01 12:10;20;47,1;3",
        "2024-06-01 12:15;8,0;47,1;-999",
    )
    assert readings.left_out == 3
    assert readings.table[["gauge", "row", "first", "last"]].to_numpy().tolist() == [
        [12.5, 20, 2, 2]
    ]


def test_totals_become_rates_over_the_scans_of_their_period():
    rows = [f"2024-06-01T12:{minute},8,47,2" for minute in ("30", "00", "15")]
    table = read("time,lon,lat,rain_mm", *rows).table
    assert table[["gauge", "first", "last"]].to_numpy().tolist() == [[8, 4, 6], [8, 1, 3]]
    stated = read("time,x (km),y (km),rain (mm),minutes", "2024-06-01T12:30,10.5,0.5,3,30").table
    assert stated[["gauge", "column", "first", "last"]].to_numpy().tolist() == [[6, 42, 1, 6]]


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("time,lon,lat,rain", "2024-06-01T12:10,8,47,1", "unit"),
        ("time,lon,lat,rain rate (in/h)", "2024-06-01T12:10,8,47,1", "unit"),
        ("time,lon,lat,rain (mm)", "2024-06-01T12:10,8,47,1", "period"),
        ("time,lat,lon,rain_mm_h", "2024-06-01T12:10,8,47,1", "swapped"),
        ("time,lon,lat,rain_mm_h", "2020-01-01T12:10,8,47,1", "2024-06-01T12:00"),
        ("time,station,rain_mm_h", "2024-06-01T12:10,A,1", "lon and lat"),
    ],
)
def test_an_unusable_table_names_the_cause(header, row, message):
    with pytest.raises(InputError, match=message):
        read(header, row)


def test_the_estimator_that_the_gauges_copy_has_no_error():
    rain = estimate_rain(CASE, "z-zdr")["rain_rate"].values
    scan, row, column = (index[::40] for index in np.nonzero(rain > 1))
    lon, lat = Grid.of(CASE).to_lonlat(CASE["x"][column], CASE["y"][row])
    columns = {"time": CASE["time"][scan], "lon": lon, "lat": lat}
    text = pd.DataFrame(columns | {"rain_rate": rain[scan, row, column]}).to_csv(index=False)
    check = check_on_gauges(RainSource(CASE), read(text), ESTIMATORS["z-zdr"])
    mae = check.errors.xs("all", level="rain")["mae"]
    assert mae["R(Z, ZDR)"] < 1e-4 < mae.drop("R(Z, ZDR)").min()
    assert check.used == len(scan) and check.saved["error_saved"].min() > -1e-4
