import pytest

import nowcast
from nowcast.ui.score_views import VIEWS
from nowcast.verification.season import season_scores
from nowcast.verification.tables import ranking
from nowcast.workflows.season import tally_season
from nowcast.workflows.verify_case import Scoring
from nowcast.workflows.verify_files import keep_season
from tests.samples import radar_case, satellite_case
from tests.seasons import write_season

BASELINES = ["persistence", "extrapolation"]


@pytest.fixture
def verification(open_page, tmp_path):
    def run(case, **query):
        path = nowcast.save_case(case, tmp_path / "cases" / "case.nc")
        return open_page("verification", "folder:case.nc", models="persistence", **query), path

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NOWCAST_CASES", str(tmp_path / "cases"))
        yield run


def assert_shows(app, scores):
    assert app.dataframe[0].value.equals(ranking(scores))
    assert app.info[0].value.replace("\\", "") == scores.attrs["verdict"]


def test_the_page_shows_the_functions_scores_in_every_view(verification):
    app, path = verification(radar_case(35, (48, 48)))
    assert_shows(app, nowcast.verify(path, BASELINES))
    for view in VIEWS:
        app.button_group("chart").set_value(view).run()
        assert not app.exception
        assert app.get("plotly_chart")


def test_a_real_case_scores_as_the_function_does(verification, real_data):
    path = real_data / "cases/radar/mch-20160711-aqc.nc"
    assert_shows(verification(nowcast.open_case(path))[0], nowcast.verify(path, BASELINES))


def test_thresholds_period_and_issue_time_limit_the_scores(verification):
    case = radar_case(35, (48, 48))
    app, path = verification(case, thresholds_dbz="30; 20 dBZ", forecasts="A period")
    app.select_slider[0].set_range(1, 2).run()
    period = case["time"].values[[14, 19]]
    assert_shows(app, nowcast.verify(path, BASELINES, thresholds=[20, 30], period=tuple(period)))
    app.selectbox("forecasts").set_value("One issue time").run()
    assert app.info[0].value.startswith("No winner is named")


@pytest.mark.parametrize("view", ["Errors", "Skill by scale", "Spectrum", "Probabilities"])
def test_cloud_and_dry_cases_are_drawn(verification, view):
    dry = radar_case(20, (32, 32))
    for case in (satellite_case(10, (32, 32)), dry.assign(DBZH=dry["DBZH"] * 0)):
        app, _ = verification(case, chart=view)
        assert not app.error
        assert app.get("plotly_chart")


def test_a_dry_case_ranks_no_model(verification):
    dry = radar_case(20, (32, 32))
    app, _ = verification(dry.assign(DBZH=dry["DBZH"] * 0))
    assert "Rank" not in app.dataframe[0].value


@pytest.mark.parametrize(
    ("frames", "query", "cause"), [(1, {}, "single scan"), (20, {"thresholds_dbz": "x"}, "numbers")]
)
def test_what_cannot_be_scored_says_why(verification, frames, query, cause):
    app, _ = verification(radar_case(frames, (32, 32)), **query)
    assert cause in app.error[0].value


def test_a_seasons_case_is_one_click_from_its_loop(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("NOWCAST_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NOWCAST_CASES", str(tmp_path / "summer"))
    season = tally_season(write_season(tmp_path / "summer"), BASELINES, Scoring(), source="numeric")
    keep_season(season_scores(season), season)
    app = open_page("verification", of="A season")
    assert_shows(app, season_scores(season))
    for view in ("By provider", "CSI and bias", "Best and worst cases"):
        app.button_group("season_chart").set_value(view).run()
        assert not app.exception
    app.button("season_chart-open-b.nc").click().run()
    assert app.session_state["carried"]["case"] == "folder:b.nc"
    assert app.get("bidi_component")
