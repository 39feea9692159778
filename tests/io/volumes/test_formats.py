import bz2
import csv
import struct
from functools import partial

import numpy as np
import pytest

from nowcast import InputError, open_case
from nowcast.case import assumptions
from nowcast.geo.grid import Grid
from nowcast.io.unpacking import Unpacker
from nowcast.io.volumes.formats import read_volume
from nowcast.io.volumes.stations import station_in, stations
from tests.io.volumes import synthetic as made

WRITERS = {
    "CINRAD SA/SB": made.sa_bytes,
    "CINRAD CB": partial(made.sa_bytes, 4132),
    "CINRAD SC": partial(made.sa_bytes, 3132, time=made.START + 8 * 3600),
    "CINRAD SC/CD": made.sc_bytes,
    "CINRAD CC": made.cc_bytes,
    "CINRAD standard format": made.standard_bytes,
    "CINRAD PPI product": made.product_bytes,
    "CINRAD CAPPI product": partial(made.product_bytes, 3),
    "CINRAD composite reflectivity product": partial(made.product_bytes, 18),
    "NEXRAD Level II": made.legacy_nexrad_bytes,
    "Furuno": made.furuno_bytes,
    "UF": made.uf_bytes,
}


def opened(folder, content, name="scan", **options):
    (folder / name).write_bytes(content)
    return open_case(folder / name, **options)


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_puts_the_storm_in_its_place_at_its_time(tmp_path, name):
    case = opened(tmp_path, WRITERS[name]())
    field = case.get("composite_reflectivity", case["DBZH"])
    assert case.attrs["format"] == name
    assert abs(case["time"].values[0] - made.START) <= np.timedelta64(1, "s")
    assert made.peak_of(field) == pytest.approx((*made.STORM, 55), abs=0.6)
    assert field.sel(x=-50_000, y=0) == 0
    assert field[0, 0, 0].isnull()


def test_a_swan_mosaic(tmp_path):
    case = opened(tmp_path, made.swan_bytes())
    east, north, peak = made.peak_of(case["DBZH"])
    assert Grid.of(case).to_lonlat(1000 * east, 1000 * north) == pytest.approx(
        (111.5, 30.8), abs=0.01
    )
    assert peak == pytest.approx(50) and case["time"].values[0] == made.START


def test_legacy_velocity_keeps_its_own_gates(tmp_path):
    case = opened(tmp_path, made.legacy_nexrad_bytes(), "Z_RADR_I_Z9577_SA_CAP.bin")
    assert case["VRADH"].sel(x=40_000, y=30_000) == 10
    assert case["VRADH"].attrs["nyquist_m_s"] == 27
    assert "±27 m/s" in case["VRADH"].attrs["folding"]
    assert case.attrs["site_lon"] == pytest.approx(-86.083, abs=0.005)


def test_compressed_blocks_of_a_nexrad_volume_are_expanded(tmp_path):
    plain = made.legacy_nexrad_bytes()
    blocks = [bz2.compress(plain[at : at + 120 * 2432]) for at in range(24, len(plain), 120 * 2432)]
    packed = plain[:24] + b"".join(struct.pack(">i", len(block)) + block for block in blocks)
    assert opened(tmp_path, packed, "packed").equals(opened(tmp_path, plain))


def test_rays_of_uneven_length(tmp_path):
    case = opened(tmp_path, made.standard_bytes(ragged=True))
    assert case["ZDR"].sel(x=40_000, y=30_000, height=3000) == 2
    assert made.peak_of(case["composite_reflectivity"])[:2] == pytest.approx(made.STORM, abs=0.5)


@pytest.mark.parametrize(
    ("size", "header_hour", "name"),
    [
        (2432, 12, "Z_RADR_I_Z9577_20240601200000_O_DOR_SA_CAP.bin"),
        (2432, 20, "Z_RADR_I_Z9577_20240601120000_O_DOR_SA_CAP.bin"),
        (3132, 12, "Z_RADR_I_Z9240_20240601120000_O_DOR_SC_CAP.bin"),
        (3132, 20, "Z_RADR_I_Z9240_20240601120700_O_DOR_SC_CAP.bin"),
        (3132, 20, "Z9240_20240601200000.bin"),
    ],
)
def test_beijing_time_becomes_utc(tmp_path, size, header_hour, name):
    (tmp_path / name).write_bytes(made.sa_bytes(size, time=made.START + 3600 * (header_hour - 12)))
    assert read_volume(tmp_path / name).sweeps[0].time == made.START


def test_a_site_comes_from_the_user_or_the_table_or_stays_unknown(tmp_path):
    content = made.sa_bytes(tilts=(0.5,))
    unknown = opened(tmp_path, content)
    assert "crs" not in unknown.coords and "site_lon" not in unknown.attrs
    assert any("place is unknown" in note for note in assumptions(unknown))
    assert opened(tmp_path, content, "Z9250_a.bin").attrs["site_lat"] == 32.19
    assert opened(tmp_path, content, "Z9250_a.bin", site=(100, 30)).attrs["site_lat"] == 30


def test_station_codes():
    assert station_in("", "ktlx19990503_235621") == "KTLX"
    assert station_in("Z_RADR_I_Z0001_20190809162900") == "Z0001"
    assert station_in("20199250.05A") == station_in("DATA20190809") == ""
    for code, site in stations().items():
        if code.startswith("Z"):
            assert 73 < site.lonlat[0] < 135 and 16 < site.lonlat[1] < 54


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"SDUS54 KBMX 020205\r\r\nN0QBMX\r\r\n" + bytes(200), "Level III.*Level II "),
        (b"\0\x25" + bytes(16) + b"\xff\xff" + bytes(10) + b"\0\x25" + bytes(99), "PUP"),
        (bytes(8) + b"\x10" + bytes(23) + b"ZGZ01" + bytes(200), "phased-array"),
        (made.product_bytes(23), "product"),
        (made.product_bytes(1, moment=3), "no reflectivity"),
        (made.sa_bytes(tilts=(0.5,))[:500_000], "cut off"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        opened(tmp_path, content)


def test_real_volumes_agree_with_other_readers(real_data, tmp_path):
    with (real_data / "native/volume_reference.csv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["format"] != "nju_cpol"]
    unpacker = Unpacker(tmp_path, print)
    for row in rows:
        (path,) = unpacker.files(real_data / "native" / row["file"])
        if row["reader"] == "none" or row["format"] == "nexrad_level3":
            with pytest.raises(InputError, match=r"Level III|phased-array"):
                open_case(path)
            continue
        recorded = [s.moments["DBZH"] for s in read_volume(path).sweeps if "DBZH" in s.moments]
        assert max(map(np.nanmax, recorded)) == pytest.approx(float(row["max_dbz"]), abs=0.5)
        case = open_case(path)
        hours = 8 * (row["format"] in ("cinrad_sc", "cinrad_cc"))
        expected = np.datetime64(row["time_as_read"]) - np.timedelta64(hours, "h")
        assert abs(case["time"].values[0] - expected) < np.timedelta64(60, "s")
        site = float(row["site_lon"]) or -86.083, float(row["site_lat"]) or 34.931
        assert (case.attrs["site_lon"], case.attrs["site_lat"]) == pytest.approx(site, abs=0.02)
        assert case.attrs["band"] in ("S", "C", "X")
