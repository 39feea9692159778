import re

from nowcast.io.saving import save_case
from tests.storms import marching_line


def test_a_click_on_the_timeline_moves_the_loop(server, cases_folder, new_page):
    from playwright.sync_api import expect

    save_case(marching_line(5), cases_folder / "line.nc")
    page = new_page(reduced_motion="reduce")
    page.goto(f"{server}/squall?case=folder:line.nc")
    loop, bar = page.locator("canvas.panels"), page.locator(".barlayer .point").nth(1)
    expect(page.get_by_text("scans up to the issue time")).to_be_visible()
    expect(loop).to_have_attribute("aria-label", re.compile("12:12 UTC"))
    expect(bar).to_be_attached()
    bar.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("Length 200 km")
    bar.click(force=True)
    expect(loop).to_have_attribute("aria-label", re.compile("12:06 UTC"))
