"""The manual's three jobs, each clicked through from the first page."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def visit(page, title):
    page.get_by_role("link", name=title, exact=True).click()


def test_a_squall_line_review_reaches_a_colleague(server, page, new_page, tmp_path):
    page.goto(server)
    visit(page, "Squall lines")
    expect(page.get_by_text("Arrival means the leading edge")).to_be_visible()
    visit(page, "Review")
    page.get_by_role("button", name="Mark this frame").click()
    expect(page.get_by_text("Marked frames")).to_be_visible()
    page.get_by_role("textbox", name="Notes").fill("The bow <b>outran</b> every model.")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the review").click()
    download.value.save_as(tmp_path / "review.html")
    colleague = new_page(offline=True)
    colleague.goto((tmp_path / "review.html").as_uri())
    expect(colleague.get_by_text("The bow <b>outran</b> every model.")).to_be_visible()
    expect(colleague.locator("canvas.panels").first).to_be_visible()


def test_models_are_compared_at_45_dbz_on_a_case_and_over_events(server, page):
    page.goto(server)
    page.get_by_text("Hits", exact=True).click()
    page.get_by_label("Threshold, dBZ").fill("45")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Steered: ≥ 45 dBZ")).to_be_visible()
    visit(page, "Verification")
    expect(page.get_by_text("Extrapolation on this case")).to_be_visible()
    expect(page.get_by_text("≥ 45 dBZ", exact=True)).to_be_visible()
    visit(page, "Models")
    expect(page.get_by_text("CSI ≥ 45 dBZ")).to_be_visible()


def test_a_trainee_sees_what_kdp_added(server, page):
    page.goto(server)
    visit(page, "Dual polarisation")
    page.get_by_role("tab", name="By variable").click()
    expect(page.get_by_label("Added by KDP")).to_be_visible()
    page.get_by_role("tab", name="Did it help?").click()
    expect(page.get_by_text("They helped")).to_be_visible()
