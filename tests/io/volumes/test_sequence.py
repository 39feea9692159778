import gc
import tempfile
import weakref
from pathlib import Path

import numpy as np
import pytest

from nowcast import open_case, save_case
from nowcast.geo.grid import Grid
from nowcast.io.volumes import sequence
from nowcast.io.volumes.polar import Site
from nowcast.io.volumes.schedule import Part, into_frames, into_scans
from tests.io.volumes.synthetic import SITE, START, TILTS, sa_bytes, storm, sweep, write_odim


def parts(tilts, step_s=20, start=START):
    return [
        Part(Path(str(n)), Site(), start + n * step_s, (tilt,) if tilt else (), 100, False)
        for n, tilt in enumerate(tilts)
    ]


@pytest.mark.parametrize(
    ("tilts", "sizes"),
    [
        ([0.5, 1.5, 3, 0.5, 1.5, 3], [3, 3]),
        ([3, 1.5, 0.5, 3, 1.5, 0.5], [3, 3]),
        ([0.5, 1.5, 0.5, 3, 6] * 2, [5, 5]),  # the lowest tilt is revisited
        ([0.5, 3, 6, 0.5, 1.5, 3, 6], [3, 4]),  # a sweep is missing
        ([0.5, None, 1.5, None] * 2, [4, 4]),  # velocity comes in files of its own
        ([0.5, 0.5, 0.5], [1, 1, 1]),
    ],
)
def test_files_fall_into_scans(tilts, sizes):
    assert [len(scan) for scan in into_scans(parts(tilts)[::-1])] == sizes


def test_a_mosaic_frame_holds_no_later_scan():
    often, seldom = parts([0.5] * 4, 300), parts([0.5] * 2, 600, START + 100)
    frames = into_frames([into_scans(seldom), into_scans(often)])
    assert [frame.get(0) for frame in frames] == [None, seldom[:1], seldom[:1], seldom[1:]]


def test_one_file_a_sweep_and_moment_equals_the_whole_volume(tmp_path):
    split, whole = tmp_path / "split", tmp_path / "whole"
    split.mkdir(), whole.mkdir()
    for scan in range(2):
        sweeps = []
        for n, tilt in enumerate(TILTS[:3]):
            time = START + 300 * scan + 30 * n
            moments = {"DBZH": storm(tilt, peak=50 + scan), "ZDR": np.full((360, 120), 1.0 + n)}
            sweeps.append(sweep(tilt, time=time, **moments))
            for name, values in moments.items():
                write_odim(
                    split / f"{name}{9 - n}{scan}", [sweep(tilt, time=time, **{name: values})]
                )
        write_odim(whole / str(scan), sweeps)
    case = open_case(split)
    assert case.sizes["time"] == 2 and case.equals(open_case(whole))


def test_broken_and_repeated_files_in_a_sequence(tmp_path):
    for name, seconds in (("a", 360), ("b", 0), ("copy", 0)):
        (tmp_path / name).write_bytes(sa_bytes(time=START + seconds, tilts=(0.5,)))
    (tmp_path / "cut").write_bytes(sa_bytes(tilts=(0.5,))[:100_000])
    case = open_case(tmp_path)
    assert list(case["time"].values) == [START, START + 360]
    assert case.attrs["skipped"].startswith("cut: The file is cut off")


def test_nexrad_volumes_stay_apart_when_their_lowest_tilts_differ(tmp_path):
    for n, lowest in enumerate((0.2, 0.5)):
        rays = sa_bytes(order=">", time=START + 300 * n, tilts=(lowest, 1.5))
        (tmp_path / str(n)).write_bytes(b"ARCHIVE2.001" + bytes(12) + rays)
    assert open_case(tmp_path, pixel_km=4).sizes["time"] == 2


def test_several_radars_make_one_mosaic(tmp_path):
    around = Grid.centred((2, 2), 1, SITE)
    east = tuple(map(float, around.to_lonlat(150_000, 0)))
    for name, site, zdr in (("west", SITE, 1), ("east", east, 2), ("far", (120, 30), 3)):
        dbz = np.full((360, 120), 30.0 + zdr)
        moments = {"DBZH": dbz, "ZDR": 0 * dbz + zdr, "VRADH": 0 * dbz + 9}
        for copy in range(1 if name == "far" else 2):
            write_odim(
                tmp_path / f"{name}{copy}", [sweep(time=START + 300 * copy, **moments)], site
            )
    case = open_case(tmp_path, pixel_km=2)

    def at(km, name):
        x, y = Grid.of(case).from_lonlat(*around.to_lonlat(1000 * km, 0))
        return float(case[name][0].sel(x=x, y=y, method="nearest").squeeze())

    assert [at(km, "composite_reflectivity") for km in (-100, 60, 250)] == [31, 32, 32]
    assert [at(km, "ZDR") for km in (-100, 60, 90, 250)] == [1, 1, 2, 2]
    assert case.sizes["time"] == 2 and "VRADH" not in case and "site_lon" not in case.attrs
    assert case.attrs["skipped"].startswith("far0: Its radar is far")


def test_a_long_sequence_is_gridded_when_read_and_kept_on_disk(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir(), (tmp_path / "scratch").mkdir()
    for n in range(9):
        light_rain = np.full((360, 120), 23.0)
        moments = {"ZDR": 0 * light_rain + n / 4} | ({"KDP": 0 * light_rain} if n == 5 else {})
        write_odim(
            tmp_path / "in" / str(n), [sweep(time=START + 360 * n, DBZH=light_rain, **moments)]
        )
    eager = open_case(tmp_path / "in", pixel_km=4)
    alive, most, read = weakref.WeakSet(), [], sequence.read_volume

    def counted(path):
        volume = read(path)
        alive.add(volume.sweeps[0])
        most.append(len(alive))
        return volume

    monkeypatch.setattr(sequence, "read_volume", counted)
    monkeypatch.setattr(sequence, "_POLAR_MEGABYTES", 0.5)
    monkeypatch.setattr(sequence, "stays_lazy", lambda *_: True)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    lazy = open_case(tmp_path / "in", pixel_km=4)
    kept = sorted(path.stem for path in (tmp_path / "scratch").rglob("*.npz"))
    assert kept == list("012358")
    for n in (7, 4, 6):
        assert lazy.isel(time=n).equals(eager.isel(time=n))
    assert max(most) <= 3 and lazy["DBZH"].chunks and lazy.equals(eager)
    saved = save_case(open_case(tmp_path / "in", pixel_km=4), tmp_path / "saved.nc")
    assert open_case(saved)["ZDR"].equals(eager["ZDR"])
    del lazy
    gc.collect()
    assert not list((tmp_path / "scratch").rglob("*.npz"))


def test_a_volume_that_goes_missing_from_a_long_sequence_is_no_data(tmp_path, monkeypatch):
    for n in range(7):
        (tmp_path / str(n)).write_bytes(sa_bytes(time=START + 360 * n, tilts=(0.5,)))
    monkeypatch.setattr(sequence, "_POLAR_MEGABYTES", 0)
    monkeypatch.setattr(sequence, "stays_lazy", lambda *_: True)
    lazy = open_case(tmp_path, pixel_km=4)
    (tmp_path / "5").unlink()
    assert lazy["DBZH"].notnull().any(["height", "y", "x"]).values.tolist() == [1, 1, 1, 1, 1, 0, 1]
