import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nowcast.case import read_frames
from nowcast.errors import InputError
from nowcast.io.tables import to_csv
from nowcast.workflows.drill import store
from nowcast.workflows.drill.debrief import class_table
from nowcast.workflows.drill.definition import usual_period
from nowcast.workflows.drill.exchange import export_drill, import_drill
from tests.drills import band_case, band_values, columns, hail, saved_exercise
from tests.samples import satellite_case


def test_trainees_of_one_name_at_one_time_keep_their_own_results():
    exercise = saved_exercise(owner="teacher", thresholds_dbz=(45,))

    def play(width):
        token = store.begin(exercise, "=1+1 李", f"visitor-{width}").token
        area = columns(18, 17 + width)
        store.change(exercise.name, token, lambda now: now.warned(exercise, area, 45, 60))
        for _ in exercise.times[1:]:
            store.change(exercise.name, token, lambda now: now.advanced(exercise))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(play, range(1, 9)))
    table = class_table(exercise, store.visible_attempts(exercise, "teacher"))
    assert sorted(table["area_pod"] * 36) == pytest.approx(range(1, 9))
    assert all(line.startswith("'=1+1 李,1,") for line in to_csv(table).splitlines()[1:])


def test_two_tabs_on_one_attempt_lose_nothing():
    exercise = saved_exercise()
    token = store.begin(exercise, "Ana", "local").token

    def warn(_):
        store.change(exercise.name, token, lambda now: now.warned(exercise, columns(1, 9), 45, 15))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(warn, range(12)))
    assert len(store.find_attempt(exercise.name, token, None).warnings) == 12


def test_the_end_is_final_and_a_running_attempt_has_no_scores():
    exercise = saved_exercise()
    attempt = store.begin(exercise, "Ana", "local")
    assert "area_pod" not in class_table(exercise, [attempt])
    ended = attempt.ended(exercise)
    assert ended.advanced(exercise) == ended
    with pytest.raises(InputError, match="is over"):
        ended.warned(exercise, columns(1, 9), 45, 15)


def test_visitors_see_only_their_own():
    exercise = saved_exercise(owner="teacher")
    ana, ben = (store.begin(exercise, name, name) for name in ("ana", "ben"))
    assert store.visible_attempts(exercise, "teacher") == [ana, ben]
    assert store.visible_attempts(exercise, "ana") == [ana]
    assert store.find_attempt(exercise.name, ana.token, "ben") is None
    assert list(store.visible_drills("ana")) == [exercise.name]
    assert not store.visible_drills("stranger")
    for change in (store.delete, store.reword):
        with pytest.raises(InputError, match="author"):
            change(exercise, "ana")
    store.reword(exercise, "teacher", title="Late shift")
    assert store.read_drill(exercise.name)[0].title == "Late shift"
    store.delete(exercise, "teacher")
    assert not store.visible_drills(None)


def test_a_link_names_no_path():
    exercise = saved_exercise()
    with pytest.raises(InputError, match="damaged"):
        store.load(f"../drills/{exercise.name}")
    assert store.find_attempt(exercise.name, "../drill", None) is None


def test_a_drill_travels_with_its_scans_and_reports_but_not_its_people():
    reports = hail(("2024-06-01T12:42", "冰雹"))
    sent = saved_exercise(band_case(event_group="june"), 3, 9, "teacher", reports=reports)
    store.begin(sent, "Ana", "local")
    content = export_drill(sent)
    got = store.load(import_drill(content, "colleague"))
    assert b"teacher" not in content and not store.attempts(got.name, None)
    assert (got.owner, got.drill.to_json()) == ("colleague", sent.drill.to_json())
    assert got.case.attrs["event_group"] == "june"
    np.testing.assert_array_equal(read_frames(got.case), band_values()[:10])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"case": "/data/storm.nc"}, "case is one of"),
        ({"case": None}, "holds no scans"),
        ({"start": "noon"}, "not a time"),
        ({"end": "2024-08-03T07:00"}, "must end"),
        ({"end": "2025-01-01T00:00"}, "within its case"),
        ({"title": 7}, "'title' as text"),
        ({"thresholds_dbz": ["high"]}, "must be numbers"),
        ({"thresholds_dbz": []}, "1 to 4 thresholds"),
        ({"reports": [1]}, "reports are damaged"),
        ({"format_version": 99}, "later Nowcast Desk"),
    ],
)
def test_an_edited_file_is_refused_with_the_cause(change, cause):
    document = json.loads(export_drill(store.load("henan"))) | change
    with pytest.raises(InputError, match=cause):
        import_drill(json.dumps(document).encode(), "local")
    assert not store.visible_drills(None)


def test_a_zip_may_be_repacked_but_not_cut():
    content, repacked = export_drill(saved_exercise()), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(repacked, "w") as new:
        for name in old.namelist():
            new.writestr(f"a folder/{name}", old.read(name))
    assert store.load(import_drill(repacked.getvalue(), "local")).drill.title == "Shift"
    with pytest.raises(InputError, match="cut off"):
        import_drill(content[:-99], "local")


def test_the_usual_period_fits_any_radar_case():
    for scans, wanted in {3: [1, 2], 8: [3, 7], 60: [9, 33]}.items():
        case = band_case(np.zeros((scans, 4, 4), np.float32))
        assert list(usual_period(case)) == list(case["time"].values[wanted])
    for case in (satellite_case(), band_case(band_values(2))):
        with pytest.raises(InputError, match="A drill needs"):
            usual_period(case)
