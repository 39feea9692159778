import dataclasses
import shutil

import pytest

from nowcast.forecasting.cards import all_cards, load_card, model_path, save_card, user_model_path
from nowcast.verification.season import season_scores
from nowcast.verification.tables import ranking
from nowcast.workflows import verify_files
from nowcast.workflows.season import tally_season
from nowcast.workflows.verify_case import Scoring
from tests.seasons import write_season


def test_skill_and_claims_come_from_the_result_files(open_page, tmp_path, monkeypatch):
    folder, result = write_season(tmp_path / "cases"), tmp_path / "radar-test.nc"
    season = tally_season(folder, ["gca-convlstm", "convlstm"], Scoring(), source="numeric")
    scores = season_scores(season)
    verify_files.save_scores(scores, result, season)
    monkeypatch.setattr(verify_files, "shipped_seasons", lambda: [result])
    app = open_page("models")
    assert app.dataframe[0].value.equals(ranking(scores))
    app.selectbox("skill-lead").set_value(30).run()
    at_half_hour = scores["csi"].sel(lead=30, threshold=35, model="convlstm")
    assert app.dataframe[0].value.loc["convlstm", "CSI 35"] == pytest.approx(at_half_hour)
    app.selectbox("skill-provider").set_value("South").run()
    assert any(r"1 event\, 1 case" in caption.value for caption in app.caption)
    claims = open_page("models", show="Papers' claims").dataframe[0].value
    assert claims["Measured"].tolist() == [f"{-float(scores['merit'].diff('model')[0]):+.3f}"]


def test_every_shipped_result_opens(open_page):
    app = open_page("models")
    assert len(app.selectbox("result").options) == len(verify_files.shipped_seasons())
    for path in verify_files.shipped_seasons():
        assert not verify_files.load_season(path)["trained_on"].any()
        assert path.stat().st_size < 300_000


def test_every_card_is_shown(open_page):
    app = open_page("models", show="Cards")
    for card in all_cards():
        if app.selectbox("task").value != card.task:
            app.selectbox("task").set_value(card.task).run()
        app.selectbox("card").set_value(card.name).run()
        assert not app.exception
        assert app.subheader[0].value.replace("\\", "") == card.title


def test_a_users_model_has_its_card_and_curve(open_page):
    shipped, own = model_path("radar", "steered"), user_model_path("radar", "mine")
    curve = [{"step": 0, "loss": 0.5}, {"step": 9, "loss": 0.4, "training_loss": 0.3}]
    changes = {"name": "mine", "title": "Mine", "origin": "**Tuned** here.", "curve": curve}
    save_card(dataclasses.replace(load_card(shipped), **changes), own)
    shutil.copy(shipped, own)
    app = open_page("models", show="Cards")
    app.selectbox("card").set_value("mine").run()
    assert any(r"\*\*Tuned" in element.value for element in app.markdown)
    assert app.get("plotly_chart")
    assert "Mine" in open_page("models", show="Learning curves").get("plotly_chart")[0].proto.spec


def test_fitting_names_the_command(open_page):
    assert "nowcast train" in open_page("models", show="Fit to your radar").markdown[0].value
