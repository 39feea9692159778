import re

import numpy as np
import pytest
import xarray as xr

from nowcast.case import MINUTE
from nowcast.figures import colours, loop_views
from nowcast.figures.loop import MAX_FRAMES, Loop, Panel, Shape, observation
from nowcast.figures.loop_encoding import coarsen, encode_loop
from nowcast.figures.loop_html import PLAYER_DIR, player_script
from nowcast.forecasting.registry import get_model
from nowcast.forecasting.runner import forecast
from nowcast.geo.grid import Grid, make_case
from nowcast.verification.contingency import count
from tests.loops import Decoded
from tests.samples import radar_case, times

MODEL = get_model("persistence", "radar")


def observed(case):
    return Panel("Observed", observation(case), colours.REFLECTIVITY)


def decoded(*arguments, **options):
    return Decoded(encode_loop(Loop(*arguments, **options)))


def test_values_survive_to_a_quarter_dbz_and_no_data_stays_no_data():
    case = radar_case(3, (40, 56))
    case["DBZH"][:, :5] = np.nan
    loop = decoded(case, [observed(case)])
    np.testing.assert_allclose(loop.values(0, 2), case["DBZH"][2], atol=0.252)


def test_a_forecast_follows_the_observation_on_one_clock_despite_jitter():
    jitter = np.resize([0, 20, -25], 20).astype("timedelta64[s]")
    case = radar_case().assign_coords(time=times(20) + jitter)
    issue, seen = case["time"].values[9], observed(case)
    panel = loop_views.forecast_panel(MODEL, forecast(case, MODEL.name, issue), seen)
    loop = decoded(case, [seen, panel], issue)
    frames = loop.panels[1]["frames"]
    np.testing.assert_array_equal(loop.times, case["time"])
    assert [frame["forecast"] for frame in frames] == [False] * 10 + [True] * 10
    assert frames[12]["lead"] == pytest.approx(15, abs=1)
    assert len(loop.streams) == 20  # repeated frames are sent once


def test_nothing_is_sent_but_the_frames_given_and_the_shapes_on_them():
    case = radar_case()
    issue = case["time"].values[5]
    past = Panel("Observed", observation(case, issue, after=0), colours.REFLECTIVITY)
    later = Shape("marker", 0, 0, label="hail", start=issue + 5 * MINUTE)
    blob = encode_loop(Loop(case, [past], issue, [later]))
    assert blob == encode_loop(Loop(case.isel(time=slice(6)), [past], issue))


def test_shapes_land_on_their_pixels_and_frames():
    case = radar_case(4)
    at = case["time"].values[2]
    line = Shape(
        "line", [case.x[3], np.nan, case.x[10]], [case.y[7], 0, case.y[0]], start=at, end=at
    )
    (shape,) = decoded(case, [observed(case)], shapes=[line]).header["shapes"]
    assert (shape["points"], shape["first"], shape["last"]) == ([3.5, 7.5, 10.5, 0.5], 2, 2)


def test_a_loop_over_its_budget_is_coarsened_keeps_its_cores_and_says_so():
    noise = np.random.default_rng(0).uniform(0, 40, (4, 201, 199))
    noise[:, 200, 198] = 70
    case = make_case({"DBZH": noise}, times(4), Grid.centred((201, 199), 1))
    loop = Decoded(encode_loop(Loop(case, [observed(case)]), megabytes=0.02))
    assert sum(map(len, loop.streams)) <= 20_000
    assert loop.values(0, 0)[-1, -1] == 70
    assert loop.header["notes"] == [f"Shown at {loop.header['factor']} km; the data are 1 km"]


@pytest.mark.parametrize(("keep", "expected"), [("max", 4), ("min", 1), ("centre", 2)])
def test_a_block_is_no_data_only_if_all_of_it_is(keep, expected):
    values = np.array([[1, np.nan, np.nan, np.nan], [4, 2, np.nan, np.nan]])
    np.testing.assert_array_equal(coarsen(values, 2, keep), [[expected, np.nan]])


def test_a_long_case_is_shown_as_a_window_around_the_time():
    case = radar_case(600, (8, 8))
    field = observation(case, case["time"].values[400])
    loop = decoded(case, [Panel("Observed", field, colours.REFLECTIVITY)])
    assert len(loop.times) == MAX_FRAMES
    assert loop.header["notes"] == ["Scans 326–475 of 600"]


def test_outcomes_are_what_the_scores_count():
    case = radar_case(14)
    case["DBZH"][12, 40:60] = np.nan
    ahead = forecast(case, MODEL.name, case["time"].values[9])
    field = loop_views.outcome_panel(MODEL, ahead, observed(case), 35).field
    counted = count(ahead["DBZH"].values[:4], case["DBZH"].values[10:], [35])[0]
    assert [int((field == code).sum()) for code in (1, 2, 3, 0)] == counted.tolist()
    assert min(counted) > 0


def test_observed_rain_adds_up_and_stops_at_a_gap():
    ten_mm_an_hour = np.full((9, 8, 8), 10 * np.log10(200 * 10**1.6))
    case = make_case({"DBZH": ten_mm_an_hour}, times(9, 6), Grid.centred((8, 8), 1))
    ahead = forecast(case, MODEL.name, case["time"].values[2])
    ahead = ahead.assign(accumulation=ahead["DBZH"], accumulation_p90=ahead["DBZH"][0])
    fallen = loop_views.accumulation_panels(MODEL, ahead, observed(case.drop_isel(time=6)))[0]
    np.testing.assert_allclose(fallen.field[:, 0, 0], [1, 2, 3], rtol=1e-4)


def test_arrows_show_half_an_hour_of_travel_where_there_is_echo():
    grid = Grid.centred((90, 90), 2)
    speeds = {"u": (("y", "x"), np.full((90, 90), 60)), "v": (("y", "x"), np.full((90, 90), -20))}
    echo = np.zeros((90, 90), bool)
    echo[89, 3] = True
    arrows = loop_views.motion_arrows(xr.Dataset(speeds, grid.coords()), echo)
    assert (np.diff(arrows.x).tolist(), np.diff(arrows.y).tolist()) == ([[30_000]], [[-10_000]])


def test_every_module_of_the_player_is_used_and_none_is_left_to_fetch():
    joined = player_script("standalone.js") + player_script("streamlit.js")
    assert "\nimport " not in joined
    for module in set(PLAYER_DIR.glob("*.js")) - {PLAYER_DIR / "streamlit_remote.js"}:
        assert module.read_text(encoding="utf-8").splitlines()[0] in joined, module.name


@pytest.mark.parametrize("entry", ["standalone.js", "streamlit.js"])
def test_joined_modules_declare_no_name_twice(entry):
    declaration = r"^(?:export )?(?:async )?(?:const|let|function|class) (\w+)"
    names = re.findall(declaration, player_script(entry), re.MULTILINE)
    assert "Player" in names
    assert sorted(names) == sorted(set(names))
