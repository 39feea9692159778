import bz2
import gc
import gzip
import io
import lzma
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile

import numpy as np
import pytest

from nowcast.case import gaps, is_simulated, step_minutes
from nowcast.errors import InputError
from nowcast.io import unpacking
from nowcast.io.folders import case_entries, gallery_paths
from nowcast.io.opening import open_case
from nowcast.io.saving import save_case
from tests.sample_files import write_fmi, write_odim
from tests.samples import radar_case

CODES = np.full((6, 8), 144)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, kind=tarfile.REGTYPE):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size, member.type = len(content), kind
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def scan(tmp_path_factory):
    return write_fmi(tmp_path_factory.mktemp("scan") / "scan", CODES).read_bytes()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda scan: zipped({"雷达\\a.BZ2": bz2.compress(scan), "__MACOSX/._a": b"x"}),
        lambda scan: tarred({"./day/a": scan}),
    ],
)
def test_the_content_decides_how_a_file_is_unpacked(tmp_path, scan, pack):
    (tmp_path / "storm.dat").write_bytes(pack(scan))
    case = open_case(tmp_path / "storm.dat")
    assert (case.DBZH.max(), case.skipped, case.title) == (40, "", "storm")


def test_bad_files_in_a_good_batch_are_listed_with_their_reasons(tmp_path, scan):
    for name, time in enumerate(("180000", "180502", "180958", "181500", "181500", "182500")):
        write_odim(tmp_path / f"{name}.h5", CODES, time)
    (tmp_path / "cut.h5").write_bytes((tmp_path / "0.h5").read_bytes()[:3000])
    (tmp_path / "empty.h5").touch()
    (tmp_path / "notes.txt").write_text("hail at the airport")
    (tmp_path / "other.pgm").write_bytes(scan)
    write_odim(tmp_path / "rain.h5", CODES, "183000", quantity="RATE")
    case = open_case(tmp_path)
    assert (case.sizes["time"], step_minutes(case), len(gaps(case))) == (5, 5, 1)
    reasons = dict(line.split(": ", 1) for line in case.skipped.splitlines())
    causes = {"cut.h5": "cut off", "empty.h5": "empty", "notes.txt": "not in a radar"}
    causes |= {"other.pgm": "FMI PGM", "rain.h5": "holds RATE"}
    assert reasons.keys() == causes.keys()
    assert all(cause in reasons[name] for name, cause in causes.items())
    assert "repeat a time" in case.assumptions


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (zipped({"../escaped": b"x"}), "outside its folder"),
        (zipped({"C:\\escaped": b"x"}), "outside its folder"),
        (tarred({"a/../../escaped": b"x"}), "outside its folder"),
        (tarred({"link": b""}, tarfile.SYMTYPE), "holds a link"),
        (zipped({"zeros": bytes(3_000_000)}), "expands too far"),
        (bz2.compress(bytes(3_000_000)), "expands too far"),
        (gzip.compress(zipped({"a": tarred({"b": gzip.compress(b"x")})})), "layers deep"),
    ],
    ids=range(7),
)
def test_unsafe_archives_are_refused_and_leave_nothing(tmp_path, monkeypatch, scan, archive, cause):
    monkeypatch.setattr(unpacking, "ALLOWANCE_BYTES", 2**20)
    monkeypatch.setattr(unpacking, "MAX_GROWTH", 100)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "bad").write_bytes(archive)
    (tmp_path / "good").write_bytes(scan)
    with pytest.raises(InputError, match=cause):
        open_case([tmp_path / "good", tmp_path / "bad"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad", "good"]


def test_unpacked_files_go_when_their_lazy_case_does(tmp_path, monkeypatch):
    path = save_case(radar_case(201, (8, 8)), tmp_path / "a.nc")
    path.write_bytes(gzip.compress(path.read_bytes()))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    case = open_case(path)
    assert len(list(tmp_path.glob("nowcast-*"))) == 1
    del case
    gc.collect()
    assert not list(tmp_path.glob("nowcast-*"))


def test_embedded_names_and_mistakes(tmp_path):
    with pytest.raises(InputError, match="squall-line"):
        open_case("squal-line")
    for given, cause in ((tmp_path, "no files"), ([], "No files"), ("", "no file or folder")):
        with pytest.raises(InputError, match=cause):
            open_case(given)
    assert is_simulated(open_case("afternoon-cells"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"region": (100, 20, 110, 30)}, "outside the data"),
        ({"region": (7, 48, 9, 46)}, "south below north"),
        ({"site": (31, 119)}, "longitude, then latitude"),
        ({"pixel_km": float("nan")}, "positive"),
        ({"pixel_km": 1e-4}, "over the limit"),
    ],
)
def test_unusable_options(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        open_case(save_case(radar_case(1), tmp_path / "a.nc"), **options)


def test_times_are_utc_in_any_time_zone(tmp_path, scan):
    (tmp_path / "a").write_bytes(scan)
    code = "import sys, nowcast; print(nowcast.open_case(sys.argv[1]).time.values[0])"
    zone = os.environ | {"TZ": "Asia/Shanghai"}
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a"], env=zone)
    assert printed.startswith(b"2016-09-28T14:45")


def test_an_index_gives_splits_and_events(tmp_path):
    (tmp_path / "index.csv").write_text(
        "File;Split;Event;picture_derived\na.nc;Test;x;1\nb.nc;val;;0\n"
    )
    (entry,) = case_entries(tmp_path, "validation")
    assert (entry.path.name, entry.event, entry.picture_derived) == ("b.nc", "b", False)
    assert case_entries(tmp_path, "test")[0].picture_derived
    with pytest.raises(InputError, match="it has test, validation"):
        case_entries(tmp_path, "train")


def test_the_gallery_tells_a_folder_of_scans_from_a_folder_of_cases(tmp_path):
    for name, frames in (
        ("season/a.nc", 2),
        ("season/b.nc", 2),
        ("scans/1.nc", 1),
        ("scans/2.nc", 1),
    ):
        save_case(radar_case(frames, (8, 8)), tmp_path / name)
    (tmp_path / "storm.zip").touch()
    (tmp_path / "notes.txt").touch()
    found = [path.relative_to(tmp_path).as_posix() for path in gallery_paths(tmp_path)]
    assert found == ["scans", "season/a.nc", "season/b.nc", "storm.zip"]
