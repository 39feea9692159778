import io
import re
import warnings

import numpy as np
import pytest
import xarray as xr
from PIL import Image, ImageColor

import nowcast
from nowcast.errors import InputError
from nowcast.figures.colours import REFLECTIVITY
from nowcast.figures.loop_views import hour_minute
from nowcast.figures.paper import sheets
from nowcast.figures.paper.page import Heading, drawing
from nowcast.geo.grid import Grid, make_case
from nowcast.workflows.notes import Notes
from nowcast.workflows.review.content import Review
from nowcast.workflows.review.exports import export, save_review
from nowcast.workflows.review.formats import checked_suffix
from tests.samples import radar_case, satellite_case, times

MODELS = ["extrapolation"]
RADAR = radar_case(5, (48, 64)).assign_attrs(title="深圳飑线 <b>$1 & $2</b>", provider="A service")
ODD_CASES = {
    "satellite": satellite_case(4, (32, 32)),
    "dry": RADAR.assign(DBZH=RADAR["DBZH"] * 0),
    "one scan": RADAR.isel(time=[2]),
    "no place": radar_case(3, (40, 24), place=None).assign_attrs(simulated=1, time_is_real=0),
}


def review_of(case, **options):
    return Review.of(case, MODELS, lead_minutes=15, **options)


def words(page):
    return re.sub(r"<script.*?</script>", "", page, flags=re.DOTALL)


def test_the_review_holds_notes_scores_and_versions_and_escapes_them():
    notes = Notes("<script>alert(1)</script>", {RADAR["time"].values[1]: '"><img src=x>'})
    review = review_of(RADAR, notes=notes)
    page = export(review, ".html").decode()
    shown = words(page)
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in shown
    assert "alert(1)</script>" not in page
    assert "<img src=x>" not in page
    assert "<b>$1" not in page
    assert review.models[0].version in shown
    assert f"{float(review.scores['merit'][0]):.3f}" in shown
    assert "font/woff" in shown
    assert not re.search(r"(src|href)=\"(?!data:)", shown)


@pytest.mark.parametrize("name", ODD_CASES)
def test_odd_cases_have_a_review_and_figures(name):
    review = review_of(ODD_CASES[name])
    shown = words(export(review, ".html").decode())
    assert all(label in shown for label in review.labels)
    assert ("Placeholder times" in shown) == ("Simulated" in shown) == (name == "no place")
    assert ("2024-06-01" in shown) == (name != "no place")
    assert ("Scores over" in shown) == (name != "one scan")
    for sheet in ("leads", "scans"):
        assert export(review, ".pdf", sheet).startswith(b"%PDF")


def test_contribution_maps_are_there_for_dual_polarisation():
    case = nowcast.open_case("dualpol-storm").isel(time=[10], x=slice(64, 128), y=slice(64, 128))
    page = export(review_of(case), ".html").decode()
    assert '"name": "rain"' in page
    assert "To the nowcast" in words(page)


def test_map_panels_put_the_echo_in_its_place_and_carry_the_labels():
    field = np.zeros((1, 40, 40))
    field[0, :10, 30:] = 52
    review = review_of(make_case({"DBZH": field}, times(1), Grid.centred((40, 40), 1, (8, 47))))
    heading = Heading("深圳 $a^$", labels=["Simulated"])
    with drawing(), warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        page = sheets.MapPanels(review.forecast_loop(), heading, for_print=True).show(times(1)[0])
        image = np.asarray(Image.open(io.BytesIO(page.to_bytes(".png", 100))).convert("RGB"))
    assert "Simulated" in [text.get_text() for text in page.figure.texts]
    left, bottom, width, height = page.figure.axes[-1].get_position().bounds

    def colour_at(east, north):
        row, column = 1 - bottom - north * height, left + east * width
        return tuple(image[int(row * image.shape[0]), int(column * image.shape[1])])

    red = ImageColor.getrgb(REFLECTIVITY.tables[0].colours[9])[:3]
    assert np.allclose(colour_at(0.88, 0.88), red, atol=30)  # a meridian may cross it
    assert min(colour_at(0.88, 0.12)) > 150


def test_the_animation_runs_from_the_scans_into_the_forecast():
    review = review_of(RADAR, issue_time=RADAR["time"].values[1])
    assert hour_minute(review.valid_times[-1]) == "12:20"
    assert Image.open(io.BytesIO(export(review, ".gif"))).n_frames == 2 + 3
    assert Image.open(io.BytesIO(export(review_of(ODD_CASES["one scan"]), ".gif"))).n_frames == 1


def test_times_carry_their_date_in_a_case_of_several_days():
    days = Review.of(satellite_case(3, (16, 16), step_minutes=900))
    assert days.when(days.issue_time) == "2024-06-02 03:00 UTC"
    assert review_of(RADAR).when(times(1)[0]) == "12:00 UTC"


def test_mp4_plays():
    av = pytest.importorskip("av")
    movie = av.open(io.BytesIO(export(review_of(ODD_CASES["one scan"]), ".mp4")))
    assert next(movie.decode(video=0)).width > 800


@pytest.mark.parametrize("name", ["forecast.nc", "forecast.TIFF"])
def test_forecasts_are_written_without_loss(tmp_path, name):
    review = review_of(RADAR)
    save_review(review, tmp_path / name)
    written, made = nowcast.open_case(tmp_path / name), review.run(review.models[0])
    xr.testing.assert_allclose(written["DBZH"].variable, made["DBZH"].variable)


def test_what_cannot_be_made_is_refused(tmp_path):
    with pytest.raises(InputError, match="is written as"):
        checked_suffix(tmp_path / "review.docx")
    with pytest.raises(InputError, match="contact sheet"):
        checked_suffix(tmp_path / "review.html", "leads")
    with pytest.raises(InputError, match="leads of 5 to 15"):
        export(review_of(RADAR), ".png", at_minutes=60)
    with pytest.raises(InputError, match="at least 2 scans"):
        export(review_of(ODD_CASES["one scan"]), ".nc")
