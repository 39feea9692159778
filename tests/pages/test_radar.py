import json

import numpy as np
import pytest
import xarray as xr

from nowcast.forecasting.runner import forecast
from nowcast.io.saving import save_case
from tests.loops import Decoded
from tests.samples import radar_case, satellite_case

VIEWS = ["Forecast", "Hits", "Probability", "Members", "Rain", "Motion", "Successive"]


def small(**options):
    return radar_case(**{"frames": 16, "shape": (48, 48), **options})


def query(app, name):
    return np.ravel(app.query_params[name])[0]


def point_notes(app):
    return json.loads(app.get("bidi_component")[1].proto.json)["options"]["pointNotes"]


def test_it_opens_on_the_observation_against_models_and_says_simulated(open_page):
    app = open_page("radar")
    assert Decoded.shown_on(app).titles == ["Observed", "Steered", "Extrapolation"]
    assert any("Simulated" in text.value for text in app.markdown)


def test_a_link_reopens_a_view_and_shows_what_the_function_forecasts(open_page):
    case, issue = small(), "2024-06-01T12:40:00"
    app = open_page("radar", case, issue=issue, models="trec", lead="30")
    loop = Decoded.shown_on(app)
    ahead = forecast(case, "trec", issue, lead_minutes=30)
    assert loop.titles == ["Observed", "TREC"]
    assert loop.times[-1] == ahead["time"].values[-1]
    np.testing.assert_allclose(loop.values(1, -1), ahead["DBZH"][-1], atol=0.252)


def test_choices_go_into_the_url_and_a_new_case_forgets_time_and_point(
    open_page, tmp_path, monkeypatch
):
    save_case(small(), tmp_path / "next.nc")
    monkeypatch.setenv("NOWCAST_CASES", str(tmp_path))
    app = open_page("radar", small(), models="persistence", point="0,0")
    app.select_slider(key="issue_picker").set_value(7).run()
    app.multiselect(key="model_picker").select("trec").run()
    assert (query(app, "issue"), query(app, "models")) == (
        "2024-06-01T12:35:00",
        "persistence,trec",
    )
    app.selectbox(key="case_picker").select("folder:next.nc").run()
    assert query(app, "case") == "folder:next.nc"
    assert not {"issue", "point"} & set(app.query_params)


AWKWARD = {
    "stormy": small,
    "dry and nowhere": lambda: small(place=None).map(xr.zeros_like, keep_attrs=True),
    "with a gap": lambda: small().drop_isel(time=[11, 12]),
    "short": lambda: small(frames=3),
}


@pytest.mark.parametrize("make", AWKWARD.values(), ids=AWKWARD)
def test_every_view_finishes(open_page, make):
    app = open_page("radar", make(), point="0,0")
    for view in VIEWS:
        app.segmented_control(key="view").set_value(view).run()
        assert not app.exception and not app.error, view
        panels = Decoded.shown_on(app).panels
        assert len(panels) > 1 and not any("…" in panel["message"] for panel in panels), view
        assert all(any(panel["frames"]) or panel["message"] for panel in panels), view


def test_a_model_that_cannot_run_says_why_in_its_panel(open_page):
    app = open_page("radar", small(), issue="2024-06-01T12:10", models="convlstm,persistence")
    refused, shown = Decoded.shown_on(app).panels[1:]
    assert "needs" in refused["message"] and not any(refused["frames"])
    assert shown["frames"][-1]["forecast"]


def test_one_scan_of_a_volume_shows_its_products(open_page):
    case = small(frames=1).assign_attrs(site_lon=8.0, site_lat=47.0, lowest_elevation_deg=0.5)
    case["VRADH"] = (case["DBZH"] - 20).assign_attrs(nyquist_m_s=27.0)
    case["echo_top"] = case["DBZH"] / 5
    assert Decoded.shown_on(open_page("radar", case)).titles == ["Observed"]
    loop = Decoded.shown_on(open_page("radar", case, view="Volume"))
    assert loop.titles == ["Radial velocity, folds at ±27 m/s", "Echo top"]
    assert loop.header["map"]["site"]["beam"]["heights"][20] == pytest.approx(1.46, abs=0.01)


def test_a_point_in_a_cells_path_gets_its_chance_and_what_happened(open_page):
    case = small(frames=20)
    strong = case["DBZH"].values >= 35
    row, column = np.argwhere(strong[13] & ~strong[9:13].any(axis=0))[0]
    point = f"{case.x.values[column]},{case.y.values[row]}"
    heading, at_35, _ = point_notes(open_page("radar", case, point=point, issue="2024-06-01T12:45"))
    assert "20 members of Steered" in heading
    assert "likely at" in at_35 and at_35.endswith("Came at 13:05.")


def test_a_satellite_case_is_turned_away_with_an_offer(open_page):
    app = open_page("radar", satellite_case(), models="")
    assert "needs a radar case" in app.info[0].value
    app.button(key="open_offered").click().run()
    assert query(app, "case") == "squall-line"


def test_a_cut_off_file_gives_one_sentence(open_page, tmp_path):
    path = save_case(small(), tmp_path / "cut.nc")
    path.write_bytes(path.read_bytes()[:2000])
    (error,) = open_page("radar", f"path:{path}").error
    assert "cut" in error.value


def test_nonsense_in_a_link_falls_back_to_the_defaults(open_page):
    app = open_page(
        "radar", small(), issue="noon", models="oracle", point="nan,1", view="X", dBZ="x"
    )
    assert Decoded.shown_on(app).titles == ["Observed", "Steered", "Extrapolation"]
