import numpy as np
import pytest

from nowcast.training.loop import Plan
from tests.storms import case_of, marching_line, straight


@pytest.fixture(autouse=True)
def few_members(monkeypatch):
    monkeypatch.setattr("nowcast.ui.desk._MEMBERS", 5)


def text_of(app):
    return " ".join(each.value for each in (*app.markdown, *app.caption, *app.info))


def test_a_line_is_told_with_its_cities_and_can_be_labelled(open_page):
    case = marching_line(10)
    app = open_page("squall", case)
    for words in ("Squall line] since the first scan", "moving E at 50 km/h", "gust front"):
        assert words in text_of(app)
    assert "Zhengzhou" in app.dataframe[0].value["City"].tolist()
    app.button(key="label_True").click().run()
    assert app.dataframe[1].value.loc["Verdict", "CSI"] == 1
    assert "Against 10 labelled scans" in text_of(open_page("squall", case))


def test_one_scan_of_a_cut_line_gets_a_verdict_and_a_warning(open_page):
    text = text_of(open_page("squall", case_of([straight(300, centre=100j)])))
    assert "Squall line]" in text and "edge of coverage" in text and "scans up to the issue" in text


def test_a_dry_case_without_a_place_says_so(open_page):
    text = text_of(open_page("squall", case_of([np.zeros((40, 40))] * 10, place=None)))
    assert "No squall line" in text and "place is unknown" in text


def test_a_satellite_case_is_offered_a_radar_one(open_page):
    assert "needs a radar case" in text_of(open_page("squall", "satellite-convection"))


def test_fine_tuning_puts_the_tuned_network_in_use(open_page, monkeypatch):
    monkeypatch.setattr(
        "nowcast.squall.training._FINE_TUNING", Plan(steps=3, rate=1e-3, validations=1)
    )
    monkeypatch.setattr("nowcast.squall.training._REHEARSED_STORMS", 3)
    app = open_page("squall", marching_line(4))
    app.button(key="label_False").click().run()
    app.button(key="fine_tune").click().run()
    assert not app.exception and not app.error
    assert app.selectbox(key="detector").value == "my-labels"


def test_visitors_of_a_shared_server_keep_their_own_labels(open_page, monkeypatch):
    case = marching_line(2)
    monkeypatch.setattr("nowcast.ui.state.owner", lambda: "first")
    assert "labelled scans" in text_of(
        open_page("squall", case).button(key="label_True").click().run()
    )
    monkeypatch.setattr("nowcast.ui.state.owner", lambda: "second")
    assert "labelled scans" not in text_of(open_page("squall", case))
