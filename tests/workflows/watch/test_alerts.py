import time

import numpy as np
import pytest

import nowcast
from nowcast.errors import InputError
from nowcast.forecasting.registry import get_model
from nowcast.geo.grid import Grid, make_case
from nowcast.simulate.catalogue import EMBEDDED
from nowcast.workflows.watch.places import Place, find_place
from nowcast.workflows.watch.situation import Situation, duration_text
from tests.samples import times

GRID = Grid.centred((64, 96), 1, (8.55, 47.38))


def situation_of(case):
    ahead = nowcast.forecast(case, "extrapolation")
    return Situation(case, {get_model("extrapolation", "radar"): ahead}, time.time() - 30)


@pytest.fixture(scope="module")
def eastbound():
    """One cell, now at x = -20 km, that goes east at 3 km a scan. The far east is unseen."""
    t, y, x = np.arange(5)[:, None, None], GRID.y[:, None] / 1000, GRID.x / 1000
    field = (55 - 0.4 * ((x + 32 - 3 * t) ** 2 + y**2)).clip(0) + np.where(x > 35, np.nan, 0)
    return situation_of(make_case({"DBZH": field}, times(5), GRID))


def test_an_alert_says_when_strong_echo_comes_near(eastbound):
    (coming,) = eastbound.alerts(Place("Ahead", 7000, 0, 10))
    assert 20 <= coming.minutes <= 25  # its edge is 12 km short of the circle
    assert "within 10 km of Ahead" in coming.text
    (near,) = eastbound.alerts(Place("Beside", -20_000, 13_000, 10))
    assert (near.minutes, near.text) == (0, "Echo of 45 dBZ is 9 km from Beside.")


def test_no_alert_is_no_all_clear_where_nothing_is_seen(eastbound):
    behind, unseen = Place("Behind", -42_000, 0, 5), Place("Unseen", 44_000, 0, 5)
    assert not eastbound.alerts(behind) + eastbound.alerts(unseen)
    assert "within 50 min" in eastbound.all_clear(behind)
    with pytest.raises(InputError, match="no data around Unseen"):
        eastbound.all_clear(unseen)


def test_a_line_raises_its_own_alert():
    last = EMBEDDED["squall-line"].issue_index
    situation = situation_of(nowcast.open_case("squall-line").isel(time=slice(last - 5, last + 1)))
    line = situation.survey.lines_at()[0]
    x, y, heading = line.x[len(line.x) // 2], line.y[len(line.y) // 2], np.radians(line.heading_deg)
    ahead, behind = (
        {
            a.what: a
            for a in situation.alerts(
                Place("", x + m * np.sin(heading), y + m * np.cos(heading), 5)
            )
        }
        for m in (30_000, -70_000)
    )
    assert ahead["A squall line"].minutes > 0
    assert "A squall line" not in behind


def test_the_age_is_the_scans_unless_its_time_is_a_placeholder(eastbound):
    assert eastbound.is_late()
    assert "2024-06-01 12:20 UTC" in eastbound.age_text()
    replayed = Situation(eastbound.case.assign_attrs(time_is_real=0), {}, time.time() - 30)
    assert not replayed.is_late()
    assert [duration_text(s) for s in (-1, 119, 600, 9000)] == ["0 s", "119 s", "10 min", "2 h"]


def test_places_by_name_or_position():
    assert find_place(GRID, "ZURICH").name == "Zürich"
    assert find_place(GRID, "8.3, 47.2").name == "47.20°N 8.30°E"
    for text, why in (("Atlantis", "No city"), ("47.2,8.3", "off the map"), ("nan,1", "off the")):
        with pytest.raises(InputError, match=why):
            find_place(GRID, text)
