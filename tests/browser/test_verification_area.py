import pandas as pd

import nowcast
from tests.samples import radar_case


def pixels_scored(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Scores by lead, CSV").click()
    table = pd.read_csv(download.value.path())
    return table[["hits", "misses", "false_alarms", "correct_negatives"]].sum(axis=1).max()


def test_a_drawn_area_limits_the_scores(server, cases_folder, page):
    nowcast.save_case(radar_case(20, (64, 64)), cases_folder / "to-score.nc")
    page.goto(f"{server}/verification?case=folder:to-score.nc&models=extrapolation")
    assert pixels_scored(page) == 64 * 64
    page.get_by_text("Limit to an area").click()
    page.get_by_role("button", name="Draw the area").click()
    panel = page.locator(".st-key-loop-area canvas").first.bounding_box()
    x, y, reach = panel["x"] + panel["width"] / 2, panel["y"] + panel["height"] / 2, 80
    for right, down in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)):
        page.mouse.click(x + right * reach, y + down * reach)
    page.get_by_text("No area is drawn").wait_for(state="detached")
    page.wait_for_selector("[data-test-script-state=notRunning]")
    assert 300 < pixels_scored(page) < 64 * 64 / 2
