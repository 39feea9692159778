import gzip
import hashlib
import socket

import numpy as np
import pytest

from nowcast.errors import InputError
from nowcast.io.opening import open_case
from nowcast.io.remote.archives import fetch_archive
from nowcast.io.remote.download import RemoteFile, download
from nowcast.io.remote.gallery import GALLERY, downloaded, fetch_gallery_case, gallery_files
from tests.mirror import mrms_key, serving
from tests.sample_files import write_goes, write_mrms

CONTENT = np.random.default_rng(0).bytes(100_000)
FILE = RemoteFile("https://data.invalid/a.bin", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
REGION = (-99.9, 34.7, -99.6, 34.95)


@pytest.fixture(autouse=True)
def mirror(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path / "cache") as server:
        server.files["data.invalid/a.bin"] = CONTENT
        yield server


def test_a_file_is_fetched_once_with_progress(mirror, tmp_path):
    seen = []
    (path,) = download([FILE], tmp_path, lambda *counts: seen.append(counts))
    download([FILE], tmp_path)
    assert path.read_bytes() == CONTENT
    assert seen[-1] == (100_000, 100_000)
    assert len(mirror.requests) == 1


def test_a_cut_connection_resumes_where_it_stopped(mirror, tmp_path):
    mirror.cut_after = 2**15
    assert download([FILE], tmp_path)[0].read_bytes() == CONTENT
    assert [wanted for _, wanted in mirror.requests[:3]] == [None, "bytes=32768-", "bytes=65536-"]


def test_a_download_that_gave_up_resumes_next_time(mirror, tmp_path):
    mirror.cut_after, mirror.honours_ranges = 2**15, False
    with pytest.raises(InputError, match="connection was cut"):
        download([FILE], tmp_path)
    assert not (tmp_path / "a.bin").exists()
    mirror.cut_after, mirror.honours_ranges = None, True
    assert download([FILE], tmp_path)[0].read_bytes() == CONTENT
    assert mirror.requests[-1][1] == "bytes=32768-"


@pytest.mark.parametrize("served", [CONTENT[::-1], CONTENT * 3], ids=["other", "longer"])
def test_wrong_content_is_never_kept(mirror, tmp_path, served):
    mirror.files["data.invalid/a.bin"] = served
    with pytest.raises(InputError, match="checksum"):
        download([FILE], tmp_path / "to")
    assert not list((tmp_path / "to").iterdir())


def test_no_network_and_a_missing_file_are_said_plainly(mirror, monkeypatch, tmp_path):
    mirror.files.clear()
    with pytest.raises(InputError, match="404"):
        download([FILE], tmp_path)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NOWCAST_MIRROR", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(InputError, match="no network"):
            download([FILE], tmp_path)


def test_mrms_follows_a_paged_listing_and_keeps_to_the_period(mirror, tmp_path):
    for minute in range(0, 14, 2):
        path = write_mrms(tmp_path / "scan", np.full((40, 50), 30.0 + minute), minute)
        mirror.files[mrms_key(minute)] = gzip.compress(path.read_bytes())
    case = open_case(fetch_archive("mrms", "2021-06-10T00:02", "2021-06-10T00:11", region=REGION))
    assert case.DBZH.max(["y", "x"]).values.tolist() == [32, 34, 36, 38, 40]
    assert case.title == "MRMS composite reflectivity, 10 June 2021 00:02 UTC"


def test_goes_takes_the_satellite_by_date_and_the_band_by_wavelength(mirror, tmp_path):
    for band, um in ((10, 7.34), (13, 10.33)):
        name = f"OR_ABI-L2-CMIPC-M6C{band}_G16_s20222751101170_e1_c1.nc"
        path = write_goes(tmp_path / name, np.full((8, 8), 250.0), um)
        key = f"noaa-goes16.s3.amazonaws.com/ABI-L2-CMIPC/2022/275/11/{name}"
        mirror.files[key] = path.read_bytes()
    path = fetch_archive("goes-east", "2022-10-02T11:00", "2022-10-02T11:30", wavelength_um=7.3)
    assert open_case(path).wavelength_um == 7.34
    assert not any("C13" in name for name, _ in mirror.requests)


def test_nexrad_skips_the_metadata_files(mirror, real_data):
    key = "unidata-nexrad-level2.s3.amazonaws.com/2008/04/11/KHTX/KHTX20080411_182140"
    volume = real_data / "native/nexrad_level2/KHTX20080411_182140.gz"
    mirror.files |= {f"{key}.gz": volume.read_bytes(), f"{key}_V06_MDM": b"metadata"}
    period = "2008-04-11T17:50", "2008-04-11T18:30"
    case = open_case(fetch_archive("nexrad", *period, station=" khtx", range_km=100))
    assert case.sizes["time"] == 1
    assert not any(name.endswith("MDM") for name, _ in mirror.requests)


@pytest.mark.parametrize(
    ("archive", "end", "options", "message"),
    [
        ("nexrad", "01:00", {"station": "KTLX"}, "holds no NEXRAD KTLX scans"),
        ("nexrad", "01:00", {"station": "../x"}, "four letters"),
        ("nexrad", "00:00", {"station": "KTLX"}, "end after it starts"),
        ("mrms", "01:00", {}, "give a region"),
    ],
)
def test_requests_that_can_give_nothing(archive, end, options, message):
    with pytest.raises(InputError, match=message):
        fetch_archive(archive, "2021-06-10T00:30", f"2021-06-10T{end}", **options)


def test_a_cut_listing_is_not_taken_for_a_short_one(mirror):
    mirror.files[mrms_key(0)], mirror.cut_after = b"x", 90
    with pytest.raises(InputError, match="cut off"):
        fetch_archive("mrms", "2021-06-10T00:00", "2021-06-10T00:10", region=REGION)


def test_every_gallery_case_has_pinned_files():
    for name in GALLERY:
        files = gallery_files(name)
        assert len({file.name for file in files}) == len(files) >= 24
        assert all(len(file.sha256) == 64 and file.url.startswith("https://") for file in files)


def test_a_gallery_case_passes_its_checksums_and_then_needs_no_network(mirror, real_data):
    for file in gallery_files("mch-20160711"):
        content = (real_data / "native/mch_sequence" / file.name).read_bytes()
        mirror.files[file.url.removeprefix("https://")] = content
    assert downloaded("mch-20160711") is None
    path = fetch_gallery_case("mch-20160711")
    mirror.files.clear()
    assert fetch_gallery_case("mch-20160711") == downloaded("mch-20160711") == path
    assert open_case(path).sizes["time"] == 40
