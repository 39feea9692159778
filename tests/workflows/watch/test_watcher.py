import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import nowcast
from nowcast.case import main_variable
from nowcast.errors import InputError
from nowcast.verification.contingency import count
from nowcast.workflows.watch import inbox
from nowcast.workflows.watch import watcher as watching
from nowcast.workflows.watch.inbox import times_of
from nowcast.workflows.watch.watcher import Watch, Watcher
from tests.feeds import land, settled
from tests.io.volumes.synthetic import START, TILTS, storm, sweep, write_odim
from tests.samples import radar_case, satellite_case

MODEL = "extrapolation"
CASE = radar_case(6, (32, 32))


@pytest.fixture
def watch(tmp_path):
    (tmp_path / "in").mkdir()
    return Watch(tmp_path / "in", [MODEL], 10, out=tmp_path / "out")


def catch_up(watcher):
    return [step for step in watcher.steps(until_done=True) if not step.is_idle]


def assert_as_in_batch(watcher, case):
    for issue, time in zip(times_of(case)[1:], case["time"].values[1:], strict=True):
        batch = nowcast.forecast(case, MODEL, time, lead_minutes=watcher.watch.lead_minutes)
        name = main_variable(case)
        xr.testing.assert_equal(
            watcher.archive.read(MODEL, issue)[name].variable, batch[name].variable
        )


def hits_in_batch(case, step):
    pairs = [
        (
            nowcast.forecast(case, MODEL, time, lead_minutes=10)["DBZH"][step],
            case["DBZH"][i + step + 1],
        )
        for i, time in enumerate(case["time"].values)
        if 0 < i < case.sizes["time"] - step - 1
    ]
    return sum(count(said.values, seen.values, [35])[0, 0] for said, seen in pairs)


@settings(max_examples=3, derandomize=True, deadline=None)
@given(order=st.permutations(range(6)), steps=st.lists(st.integers(0, 3), min_size=6, max_size=6))
def test_results_depend_on_neither_order_nor_restarts(tmp_path_factory, order, steps):
    folder = tmp_path_factory.mktemp("in")
    watch = Watch(folder, [MODEL], 10, out=tmp_path_factory.mktemp("out"))
    for index, allowed in zip(order, steps, strict=True):
        land(folder, CASE, index)
        list(islice(Watcher(watch).steps(until_done=True), allowed))
    watcher = Watcher(watch)
    catch_up(watcher)
    assert_as_in_batch(watcher, CASE)
    hits = watcher.scores(watcher.situation())["hits"].sel(threshold=35).values[0]
    assert hits.tolist() == [hits_in_batch(CASE, 0), hits_in_batch(CASE, 1)]
    assert hits.min() > 0


def test_half_written_and_repeated_files_do_no_harm(watch):
    watcher = Watcher(watch)
    land(watch.folder, CASE, 0, 1, 2, 3)
    cut = watch.folder / "scan-03.nc"
    cut.write_bytes(cut.read_bytes()[:3000])
    settled(cut)
    (watch.folder / "scan-04.nc.part").write_bytes(b"on its way")
    assert [name for step in catch_up(watcher) for name in step.skipped] == ["scan-03.nc"]
    assert watcher.situation().time == CASE["time"].values[2]
    land(watch.folder, CASE, 3, 4, 5)
    land(watch.folder, CASE, 4, name="again-{}.nc")
    catch_up(watcher)
    assert not watcher.problems()
    assert_as_in_batch(watcher, CASE)
    assert int(watcher.scores(watcher.situation())["hits"][0, 1, 0]) == hits_in_batch(CASE, 0)
    assert "extrapolation,35.0,5.0" in (watch.out / "scores.csv").read_text()


def test_a_file_still_being_written_is_left_alone(watch, monkeypatch):
    monkeypatch.setattr(inbox, "_SETTLE_SECONDS", 600)
    nowcast.save_case(CASE.isel(time=[0]), watch.folder / "fresh.nc")
    watcher = Watcher(watch)
    assert watcher.step().is_idle
    assert watcher.inbox.unsettled == 1


def test_the_newest_comes_first_and_nothing_is_done_twice(watch):
    land(watch.folder, CASE, 0, 1, 2, 3)
    issued = [step.issued for step in catch_up(Watcher(watch)) if step.issued]
    assert issued == [times_of(CASE)[index] for index in (3, 0, 1, 2)]
    (watch.folder / "scan-00.nc").unlink()  # as a feed's housekeeping does
    restarted = Watcher(watch)
    assert not catch_up(restarted)
    assert restarted.situation().time == CASE["time"].values[3]


def test_a_stray_file_and_an_absent_folder_do_not_stop_it(watch):
    land(watch.folder, CASE, 0, 1, 2)
    land(watch.folder, satellite_case(9, (16, 16)), 8, name="stray.nc")
    watcher = Watcher(watch)
    catch_up(watcher)
    assert watcher.situation().time == CASE["time"].values[2]
    shutil.move(watch.folder, watch.folder.with_name("away"))
    assert watcher.step().is_idle
    assert "can't be read" in watcher.trouble


def test_what_is_held_does_not_grow(tmp_path, monkeypatch):
    for module, name, value in [
        (inbox, "HISTORY_SCANS", 3),
        (inbox, "HISTORY_MINUTES", 10),
        (watching, "KEPT_SCANS", 4),
        (watching, "KEPT_HOURS", 0),
    ]:
        monkeypatch.setattr(module, name, value)
    watcher, case = Watcher(Watch(tmp_path, ["persistence"], 5)), radar_case(10, (16, 16))
    for index in range(10):
        land(tmp_path, case, index)
        catch_up(watcher)
    assert len(watcher.ledger.scans) == len(list(watcher.archive.folder.glob("*.nc"))) == 4
    assert len(watcher.inbox._decoded) == 3


def test_satellite_scans_and_results_inside_the_folder(tmp_path):
    case = satellite_case(3, (32, 32))
    land(tmp_path, case, 0, 1, 2)
    watcher = Watcher(Watch(tmp_path, [MODEL], out=tmp_path / "forecasts"))
    catch_up(watcher)
    assert_as_in_batch(watcher, case)
    assert len(watcher.ledger.files) == 3
    assert np.isfinite(watcher.scores(watcher.situation())["csi"]).any()


def test_a_damaged_ledger_is_made_again(watch):
    land(watch.folder, CASE, 0, 1)
    catch_up(Watcher(watch))
    (watch.out / "watch.json").write_text("{")
    assert any(step.issued for step in catch_up(Watcher(watch)))


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        (lambda f: {"folder": f / "none"}, "no folder"),
        (lambda f: {"out": f}, "of their own"),
        (lambda f: {"models": ["nope"]}, "no radar model"),
        (lambda f: {"reading": {"step_minutes": 5}}, "carry their times"),
    ],
)
def test_what_cannot_be_followed_is_refused(tmp_path, changes, why):
    with pytest.raises(InputError, match=why):
        Watcher(Watch(**{"folder": tmp_path} | changes(tmp_path)))


def test_a_volume_that_lands_a_sweep_at_a_time_is_one_scan(watch):
    watcher = Watcher(replace(watch, reading={"pixel_km": 4}))
    for scan, tilt in [(0, 0), (0, 1), (1, 1), (1, 0), (2, 0), (2, 1)]:
        angle, time = TILTS[tilt], START + 300 * scan + 30 * tilt
        path = watch.folder / f"{scan}-{tilt}.h5"
        write_odim(path, [sweep(angle, time=time, DBZH=storm(angle, peak=50 + scan + 4 * tilt))])
        settled(path)
        catch_up(watcher)
    case = nowcast.open_case(watch.folder, pixel_km=4)
    assert sorted(watcher.ledger.scans) == times_of(case)
    assert len(list(watch.out.glob("*.nc"))) == 2
    assert_as_in_batch(watcher, case)
