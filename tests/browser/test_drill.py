"""A whole drill in a browser, while everything that the server sends it is recorded."""

import re
import zlib
from contextlib import suppress
from urllib.parse import urlsplit

import pandas as pd
import pytest

from nowcast.figures.colours import REFLECTIVITY
from nowcast.workflows.drill.exchange import export_drill
from tests.drills import SIDE, band_case, hail, saved_exercise

expect = pytest.importorskip("playwright.sync_api").expect

FIRST, LAST, REPORTED = 6, 11, 9
NAME = "=李 *Wei* <b>"
SPOILERS = (b"Day of the great hail", b"Zurich was hit")


class Traffic:
    def __init__(self, page):
        self.messages, self.files = [], []
        page.on("websocket", lambda socket: socket.on("framereceived", self._received))
        page.on("request", lambda request: self.files.append(urlsplit(request.url).path))

    def _received(self, message):
        self.messages.append(message if isinstance(message, bytes) else message.encode())

    def holds(self, text):
        return any(text in message for message in self.messages)

    def newest_scan(self):
        """Scan i peaks at 50 + i dBZ, and so does persistence from it.

        Frames are looked for at every byte, so one that no panel shows is found as well.
        """
        peaks = []
        for message in self.messages:
            for start in re.finditer(rb"\x78[\x01\x5e\x9c\xda]", message):
                with suppress(zlib.error):
                    codes = zlib.decompressobj().decompress(message[start.start() :])
                    if len(codes) == SIDE * SIDE:
                        peaks.append(REFLECTIVITY.levels[max(codes)])
        return max(peaks) - 50


def wait_for_scan(page, scan):
    expect(page.get_by_role("timer")).to_contain_text(f"12:{5 * scan} UTC")
    label = re.compile(f"Persistence, Observed · 12:{5 * scan} UTC")
    expect(page.locator("canvas.panels")).to_have_attribute("aria-label", label)


def warn_of_the_middle(page):
    page.get_by_role("button", name="Draw a warning").click()
    box = page.locator("canvas.panels").bounding_box()
    x, y = box["x"] + box["width"] / 4, box["y"] + box["height"] / 2
    for right, down in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)):
        page.mouse.click(x + 60 * right, y + 100 * down)


def test_no_later_frame_reaches_the_page_before_the_debrief(new_page, server, tmp_path):
    case, reports = band_case(title=SPOILERS[0].decode()), hail(("2024-06-01T12:41", "Golf balls"))
    written = saved_exercise(
        case, FIRST, LAST, reports=reports, debrief_points=(SPOILERS[1].decode(),)
    )
    (tmp_path / "shift.zip").write_bytes(export_drill(written))
    instructor = new_page()
    instructor.goto(f"{server}/drill?do=Write a drill")
    instructor.locator("input[type=file]").set_input_files(tmp_path / "shift.zip")
    link = instructor.get_by_text(f"{server}/drill?drill=").inner_text()

    page = new_page(reduced_motion="reduce")
    traffic = Traffic(page)
    page.goto(f"{link}&models=persistence")
    page.get_by_label("Your name").fill(NAME)
    page.get_by_role("button", name="Start the drill").click()
    for scan in range(FIRST, LAST):
        wait_for_scan(page, scan)
        if scan == FIRST:
            warn_of_the_middle(page)
        elif scan == FIRST + 2:
            page.reload()
            wait_for_scan(page, scan)
        expect(page.get_by_role("button", name="#1 · 45 dBZ until 12:55")).to_be_visible()
        assert traffic.newest_scan() == scan
        assert traffic.holds(b"Golf balls") == traffic.holds(b"Hail") == (scan >= REPORTED)
        assert not any(map(traffic.holds, SPOILERS))
        assert not [path for path in traffic.files if path.startswith("/media/")]
        if scan < LAST - 1:
            page.get_by_role("button", name="Next scan").click()

    page.get_by_text("Let it run").click()
    expect(page.get_by_role("heading", name=f"Debrief of {NAME}")).to_be_visible()
    verdict = "You warned of 1 of 2 arrivals of 45 dBZ at a city, 10 minutes ahead"
    expect(page.get_by_text(verdict)).to_contain_text("Persistence 0.00")
    expect(page.get_by_text("1 of 1 lay in a warning of yours")).to_be_visible()
    assert traffic.holds(SPOILERS[1])
    assert traffic.newest_scan() == LAST  # the same search finds the end once it is sent

    instructor.get_by_text("Show the trainees' results").click()
    with instructor.expect_download() as download:
        instructor.get_by_role("button", name="Results, CSV").click()
    row = pd.read_csv(download.value.path()).iloc[0]
    assert (row["name"], row["city_pod"], row["city_lead_minutes"]) == (f"'{NAME}", 0.5, 10)
