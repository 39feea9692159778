import re
from pathlib import Path
from urllib.parse import urlencode

import pytest
import xarray as xr

from nowcast.io.saving import save_case
from tests.samples import radar_case

expect = pytest.importorskip("playwright.sync_api").expect


def pixels(page):
    return page.locator("canvas.panels").evaluate("canvas => canvas.toDataURL()")


def says(page, pattern):
    expect(page.locator("canvas.panels")).to_have_attribute("aria-label", re.compile(pattern))


def changes(page, before):
    canvas = page.locator("canvas.panels").element_handle()
    page.wait_for_function("([c, old]) => c.toDataURL() !== old", arg=[canvas, before], polling=200)


def test_the_first_screen_plays_steps_zooms_and_takes_a_click(page, server):
    page.goto(server)
    says(page, r"Observed, .*; Steered, Forecast \+\d+ min · .* UTC; Extrapolation, Forecast")
    changes(page, pixels(page))
    expect(page.locator(".transport")).to_be_in_viewport(ratio=1)
    assert page.locator("canvas.panels").bounding_box()["height"] > 500

    page.keyboard.press("Space")
    expect(page.get_by_label("Play", exact=True)).to_be_visible()
    page.keyboard.press("Control+ArrowRight")
    says(page, r"Steered, Forecast \+60 min")
    last = pixels(page)
    page.keyboard.press("ArrowLeft")
    says(page, r"Steered, Forecast \+54 min")
    assert pixels(page) != last

    whole = pixels(page)
    page.mouse.move(250, 450)
    page.mouse.wheel(0, -500)
    page.mouse.move(250, 20)
    changes(page, whole)
    zoomed = pixels(page)
    page.keyboard.press("0")
    changes(page, zoomed)
    assert pixels(page) == whole

    page.mouse.click(250, 450)
    expect(page).to_have_url(re.compile("point="))
    expect(page.locator(".story")).to_contain_text("45 dBZ")
    says(page, r"Steered, Forecast \+54 min")  # the reruns left the loop where it was


def test_a_view_survives_a_change_of_page_and_a_reload_and_downloads(page, server, cases_folder):
    save_case(radar_case(16, (48, 48)), cases_folder / "plain.nc")
    page.emulate_media(reduced_motion="reduce")
    view = "case=folder:plain.nc&issue=2024-06-01T12:30&models=persistence&point=500,500"
    page.goto(f"{server}/radar?{view}")
    says(page, "Persistence, Observed · 12:30 UTC")
    page.get_by_role("link", name="Satellite").click()
    expect(page.get_by_text("needs a satellite case")).to_be_visible()
    page.get_by_role("link", name="Radar nowcast").click()
    expect(page.locator(".story")).to_contain_text("47.00°N 8.01°E")
    page.reload()
    says(page, "Persistence, Observed · 12:30 UTC")

    page.get_by_role("button", name="Options").click()
    with page.expect_download() as download:
        page.get_by_test_id("stPopoverBody").get_by_test_id("stDownloadButton").get_by_role(
            "button"
        ).click()
    with xr.open_dataset(download.value.path(), engine="h5netcdf") as saved:
        assert (saved.attrs["model"], saved.sizes["time"]) == ("persistence", 10)


def test_a_users_text_stays_text(page, server):
    name = "*a* <i>&amp; $d$ www.a.test b@a.test http://a.test :smile: :red[e] 1:30"
    page.goto(f"{server}/?{urlencode({'case': name})}")
    alert = page.get_by_test_id("stAlert")
    expect(alert).to_contain_text("There is no case")
    assert name in alert.inner_text().replace("\u2060", "")
    assert not alert.locator("a, em, i").count()


def test_behind_a_proxy_paths_are_refused_and_visitors_stay_apart(new_page, server, tmp_path):
    private = save_case(radar_case(2), tmp_path / "private.nc")
    tokens = []
    first, second = (new_page(extra_http_headers={"X-Forwarded-For": "192.0.2.1"}) for _ in "ab")
    for page in (first, second, first):
        page.goto(f"{server}/?{urlencode({'case': f'path:{private}'})}")
        expect(page.get_by_test_id("stAlert")).to_contain_text("This server is shared")
        cookie = page.wait_for_function("document.cookie.match(/nowcast_visitor=(\\w+)/)?.[1]")
        tokens.append(cookie.json_value())
    assert tokens[0] == tokens[2] != tokens[1]


def test_python_seeks_and_gets_polygons_and_marks(page, start_server):
    page.goto(
        start_server(
            "streamlit",
            "run",
            Path(__file__).with_name("loop_page.py"),
            "--server.headless=true",
            "--server.port",
        )
    )
    says(page, "12:00 UTC")
    page.get_by_text("Seek").click()
    says(page, "12:20 UTC")
    page.get_by_role("button", name="Mark").click()
    expect(page.get_by_text("marked 2024-06-01T12:20")).to_be_visible()

    page.get_by_role("button", name="Draw", exact=True).click()
    box = page.locator("canvas.panels").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + (box["height"] - 30 + 24) / 2
    for dx, dy in [(0, 0), (80, 0), (80, 60), (0, 60), (0, 0)]:
        page.mouse.click(x + dx, y + dy)
    expect(page.get_by_text("corners 4, first 0 km out")).to_be_visible()
