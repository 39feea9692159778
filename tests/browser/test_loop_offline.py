"""The player in a file of its own, with the network off."""

import re

import numpy as np
import pytest
from PIL import Image

from nowcast.figures import colours
from nowcast.figures.loop import Loop, Panel, Shape, observation
from nowcast.figures.loop_html import loop_html
from nowcast.geo.grid import Grid, make_case
from tests.samples import times

expect = pytest.importorskip("playwright.sync_api").expect

TITLE = "</script><img src=x onerror=alert(1)> 飑线"
RED = "#ff0001"


@pytest.fixture
def player(new_page, tmp_path):
    """Quarters of 20 dBZ, 50 dBZ, no echo and no data, in five scans with a gap."""
    quarters = np.kron([[20, 50], [0, np.nan]], np.ones((50, 50)))
    site = {"site_lon": 8.0, "site_lat": 47.0, "lowest_elevation_deg": 0.5, "site_altitude_m": 900}
    grid, scans = Grid.centred((100, 100), 2, (8, 47)), times(7)[[0, 1, 2, 5, 6]]
    case = make_case({"DBZH": np.stack([quarters] * 5)}, scans, grid, **site)
    seen = observation(case)
    panels = [
        Panel(TITLE, seen, colours.REFLECTIVITY),
        Panel("Chance", seen / 100, colours.PROBABILITY),
    ]
    report = Shape("marker", -50_000, -50_000, RED, layer=TITLE, start=scans[1], end=scans[1])
    path = tmp_path / "loop.html"
    loop = Loop(case, panels, shapes=[report], time_zone="Asia/Shanghai")
    path.write_text(f'<meta charset="utf-8">{loop_html(loop)}', "utf-8")
    page = new_page(offline=True, reduced_motion="reduce")
    page.goto(path.as_uri())
    says(page, "12:00 UTC")
    return page


def says(page, text):
    expect(page.locator("canvas.panels")).to_have_attribute(
        "aria-label", re.compile(re.escape(text))
    )


def place(page, column, row):
    """Where a grid position of the first panel is on the canvas."""
    script = """at => { const {view} = nowcastLoops.loop, [x, y] = view.toScreen(at);
                        return {x: x + view.boxes[0].x, y: y + view.boxes[0].y}; }"""
    return page.evaluate(script, [column, row])


def wait_for_colour(page, at, colour, present=True):
    script = """([{x, y}, wanted, present]) => {
        const rgb = nowcastLoops.loop.canvas.getContext("2d").getImageData(x, y, 1, 1).data;
        return wanted.every((part, i) => part === rgb[i]) === present; }"""
    page.wait_for_function(script, arg=[at, list(bytes.fromhex(colour[1:7])), present])


def test_the_cursor_reads_true_values_in_every_panel(player):
    expected = {
        (75, 25): ("50.0 dBZ", "50 %"),
        (25, 75): ("no echo", "0 %"),
        (75, 75): ("no data",) * 2,
    }
    for at, (echo, chance) in expected.items():
        player.locator("canvas.panels").hover(position=place(player, *at))
        says(player, f"{echo}; Chance, Observed · 12:00 UTC, {chance}")
    says(player, "46.55°N 8.65°E; 135° 71 km · 0.5° beam 1.8 km above sea level")


def test_the_clock_has_local_time_and_gaps_are_marked(player):
    player.evaluate("nowcastLoops.loop.seek('2024-06-01T12:26Z')")
    says(player, "12:25 UTC · after a 15 min gap")
    expect(player.locator(".clock")).to_have_text("2024-06-01 12:25 UTC · 20:25 GMT+8")
    expect(player.locator(".gap")).to_have_count(1)


def test_tables_and_layers_switch_and_names_stay_text(player):
    core, report = place(player, 97, 3), place(player, 25, 75)
    familiar, colour_blind = (table.colours[9] for table in colours.REFLECTIVITY.tables)
    wait_for_colour(player, core, familiar)
    player.get_by_label("Colour table").select_option("Colour-blind")
    wait_for_colour(player, core, colour_blind)
    wait_for_colour(player, report, RED, present=False)
    player.keyboard.press("ArrowRight")
    wait_for_colour(player, report, RED)
    player.get_by_text("Layers").click()
    player.get_by_role("checkbox", name=TITLE).uncheck()
    wait_for_colour(player, report, RED, present=False)
    assert not player.locator("img").count()


def test_the_view_saves_as_a_picture(player):
    core = place(player, 97, 3)
    with player.expect_download() as download:
        player.get_by_label("Save as PNG").click()
    assert download.value.suggested_filename == "nowcast-20240601T1200Z.png"
    with Image.open(download.value.path()) as picture:
        drawn = picture.getpixel((core["x"], core["y"] + 30))
    assert "#" + bytes(drawn).hex() == colours.REFLECTIVITY.tables[0].colours[9]
