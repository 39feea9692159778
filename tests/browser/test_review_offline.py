import re

import pytest

import nowcast
from nowcast.workflows.notes import Notes
from nowcast.workflows.review.content import Review
from nowcast.workflows.review.exports import save_review
from tests.samples import radar_case

expect = pytest.importorskip("playwright.sync_api").expect
NOTE = "<script>document.title = 'ran'</script> 飑线"


def assert_plays_offline(new_page, path):
    page = new_page(offline=True)
    page.goto(path.as_uri())
    expect(page.locator("#notes")).to_have_text(NOTE)
    assert page.title().endswith("Case review")
    panels = page.locator("canvas.panels").first
    panels.scroll_into_view_if_needed()
    for stamp in ("+10 min", "+15 min"):  # checked at every frame, since the loop doesn't wait
        page.wait_for_function(
            "([canvas, stamp]) => canvas.ariaLabel?.includes(stamp)",
            arg=[panels.element_handle(), stamp],
        )
    expect(page.locator(".chart .main-svg").last).to_be_attached()
    return page


def test_a_note_typed_in_the_app_reaches_the_saved_review(server, cases_folder, new_page, tmp_path):
    nowcast.save_case(radar_case(8, (48, 48)), cases_folder / "reviewed.nc")
    app = new_page(reduced_motion="reduce")
    app.goto(f"{server}/review?case=folder:reviewed.nc&models=persistence&issue=2024-06-01T12:15")
    expect(app.locator("canvas.panels")).to_have_attribute("aria-label", re.compile("Persistence"))
    app.get_by_role("button", name="Mark this frame").click()
    expect(app.get_by_placeholder("Caption")).to_be_visible()
    app.get_by_role("textbox", name="Notes").fill(NOTE)
    with app.expect_download() as download:
        app.get_by_role("button", name="Save the review").click()
    download.value.save_as(tmp_path / "review.html")
    app.close()
    page = assert_plays_offline(new_page, tmp_path / "review.html")
    page.get_by_role("button", name="12:15 UTC").click()
    expect(page.locator("#scans canvas.panels")).to_have_attribute(
        "aria-label", re.compile("12:15")
    )


def test_a_real_review_is_small_enough_to_send(real_data, new_page, tmp_path):
    case = nowcast.open_case(real_data / "cases/radar/arso-20260821-1230.nc")
    save_review(Review.of(case, notes=Notes(NOTE)), tmp_path / "review.html")
    assert (tmp_path / "review.html").stat().st_size < 20e6
    assert_plays_offline(new_page, tmp_path / "review.html")
