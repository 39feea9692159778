import time

import pytest

from nowcast.ui import references
from nowcast.workflows.notes import Notebook
from nowcast.workflows.storm_reports import read_reports
from nowcast.workflows.watch import follower
from tests.feeds import land
from tests.loops import Decoded
from tests.samples import radar_case, satellite_case

CASE = radar_case(6, (48, 48))


def test_notes_marks_and_zone_survive_a_new_session(open_page):
    Notebook.of(CASE).mark(CASE["time"].values[2])
    app = open_page("review", CASE, models="persistence")
    app.text_area[0].set_value("**Bow** echo")
    app.selectbox("time_zone").select("Europe/Zurich")
    app.text_input[0].set_value("Peak").run()
    again = open_page("review", CASE, models="persistence")
    assert (again.text_area[0].value, again.text_input[0].value) == ("**Bow** echo", "Peak")
    assert Decoded.shown_on(again).header["timeZone"] == "Europe/Zurich"
    next(button for button in again.button if button.key.startswith("remove-")).click().run()
    assert not Notebook.of(CASE).read().marks


@pytest.mark.parametrize("case", [CASE.isel(time=[0]), satellite_case(3, (32, 32), place=None)])
def test_odd_cases_can_be_reviewed(open_page, case):
    app = open_page("review", case, models="persistence")
    assert not app.error
    assert Decoded.shown_on(app).titles[0] == "Observed"


@pytest.mark.parametrize("name", ["review", "radar", "squall"])
def test_reports_and_local_time_are_on_every_loop(open_page, name):
    reports = read_reports(b"time,type,lon,lat,size\n2024-06-01 12:10,hail,8,47,3 cm\n", CASE)
    Notebook.of(CASE).update(reports=reports, time_zone="Europe/Zurich")
    app = open_page(name, CASE, models="persistence")
    header = Decoded.shown_on(app).header
    assert header["timeZone"] == "Europe/Zurich"
    assert "Hail 3 cm" in [shape["label"] for shape in header["shapes"]]
    if name == "squall":
        timeline = app.get("plotly_chart")[0].proto.spec
        assert "Hail 3 cm" in timeline
        assert "14:10 CEST" in timeline


def wait_until(has_come):
    (running,) = (each for each in follower._followers.values() if each.is_wanted)
    while not has_come(running.status):
        assert running.thread.is_alive(), running.status.trouble
        time.sleep(0.05)
    return running


def test_following_a_folder_shows_the_age_and_an_alert(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(references, "is_shared_server", lambda: False)
    land(tmp_path, CASE, 0, 1, 2)
    link = {"folder": str(tmp_path), "live_model": "Extrapolation", "point": "0,0", "radius": "40"}
    app = open_page("live", **link)
    assert "switch on" in app.info[0].value
    app.toggle("follow").set_value(True).run()
    running = wait_until(lambda status: status.scores)
    app.run()
    assert "45 dBZ" in app.error[0].value
    assert any("Newest scan" in text.value for text in app.markdown)
    assert Decoded.shown_on(app).titles == ["Observed", "Extrapolation"]
    app.toggle("follow").set_value(False).run()
    running.thread.join(60)
    assert not running.thread.is_alive()


def test_a_shared_server_follows_only_its_cases_folder(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(references, "is_shared_server", lambda: True)
    monkeypatch.setenv("NOWCAST_CASES", str(tmp_path / "cases"))
    for typed in (str(tmp_path), ".."):
        assert "is shared" in open_page("live", folder=typed, follow="true").error[0].value


def test_the_simulated_feed_is_labelled_and_can_be_ended(open_page):
    app = open_page("live", live_model="Extrapolation")
    app.button("start_demo").click().run()
    running = wait_until(lambda status: status.situation)
    app.run()
    assert any("Simulated" in text.value for text in app.markdown)
    app.button("end_demo").click().run()
    running.thread.join(60)
    assert not running.thread.is_alive()
