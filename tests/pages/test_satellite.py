import numpy as np

from tests.loops import Decoded
from tests.samples import radar_case, satellite_case


def test_it_opens_on_its_own_case_with_three_tables_and_scores(open_page):
    app = open_page("satellite", models="extrapolation")
    tables = Decoded.shown_on(app).header["scales"][0]["tables"]
    assert [table["name"] for table in tables] == ["Enhanced infrared", "Grey", "Water vapour"]
    assert len(app.get("plotly_chart")) >= 2


def test_every_view_finishes_and_errors_are_forecast_minus_observed(open_page):
    case = satellite_case(shape=(48, 48))
    app = open_page("satellite", case, models="persistence", issue="2024-06-01T13:15")
    for view in ["Hits", "Probability", "Cooling", "Motion", "Successive", "Error"]:
        app.segmented_control(key="view").set_value(view).run()
        assert not app.exception and not app.error, view
        assert all(any(panel["frames"]) for panel in Decoded.shown_on(app).panels), view
    kelvin = case["brightness_temperature"].values
    np.testing.assert_allclose(
        Decoded.shown_on(app).values(1, -1), kelvin[5] - kelvin[10], atol=3.2
    )


def test_hourly_scans_are_too_far_apart_for_cooling_tops(open_page):
    app = open_page("satellite", satellite_case(step_minutes=60), models="", view="Cooling")
    assert "15 minutes or less" in Decoded.shown_on(app).panels[1]["message"]


def test_water_vapour_skill_is_called_unmeasured(open_page):
    case = satellite_case(shape=(48, 48)).assign_attrs(wavelength_um=6.9)
    app = open_page("satellite", case, models="steered")
    assert any("skill unmeasured" in text.value for text in app.markdown)


def test_a_radar_case_is_turned_away(open_page):
    assert "needs a satellite case" in open_page("satellite", radar_case()).info[0].value
