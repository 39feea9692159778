"""Time the loop in a browser: the start, a cached control, and six large panels playing.

python benchmarks/loop_speed.py
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from nowcast.figures.colours import REFLECTIVITY
from nowcast.figures.loop import Loop, Panel, observation
from nowcast.figures.loop_html import loop_html
from nowcast.geo.grid import Grid, make_case
from nowcast.simulate.catalogue import embedded_case

QUIET = ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
COUNT_FRAMES = """async seconds => {
    const player = nowcastLoops.loop, shown = [];
    const watch = () => shown.push(player.canvas.ariaLabel);
    new MutationObserver(watch).observe(player.canvas, {attributeFilter: ["aria-label"]});
    player.prefer({speed: 60});
    await new Promise(done => setTimeout(done, 1000 * seconds));
    return shown.filter((label, i) => label !== shown[i - 1]).length / seconds;
}"""


def six_panels(side: int) -> Loop:
    """Twenty frames of the typhoon, mirrored out to size. No two panels share a frame."""
    storm = embedded_case("typhoon").isel(time=slice(20))
    values = np.pad(storm["DBZH"].values, [(0, 0), (0, side), (0, side)], "symmetric")
    grid = Grid.centred((side, side), 1, (121, 28))
    case = make_case({"DBZH": values[:, :side, :side]}, storm["time"].values, grid)
    seen = observation(case)
    return Loop(case, [Panel(f"Panel {n}", seen * (1 - n / 50), REFLECTIVITY) for n in range(6)])


def frames_a_second(browser: Browser, side: int, width: int, height: int, folder: Path) -> float:
    path = folder / "loop.html"
    path.write_text(f'<meta charset="utf-8">{loop_html(six_panels(side), megabytes=100)}', "utf-8")
    with browser.new_page(viewport={"width": width, "height": height}) as page:
        page.goto(path.as_uri())
        wait_for(page, "Panel 5")
        return page.evaluate(COUNT_FRAMES, 3)


def wait_for(page: Page, text: str) -> None:
    script = "([canvas, text]) => canvas.ariaLabel?.includes(text)"
    canvas = page.wait_for_selector("canvas.panels", timeout=120_000)
    page.wait_for_function(script, arg=[canvas, text], polling=20, timeout=120_000)


def time_the_app(browser: Browser, folder: Path) -> dict[str, float]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "nowcast", "--no-browser", "--port", str(port)]
    env = os.environ | {"NOWCAST_CACHE_DIR": str(folder), "NOWCAST_DATA_DIR": str(folder)}
    page, seconds = browser.new_page(viewport={"width": 1366, "height": 768}), {}
    start = time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout or () if "URL" in line)
            page.goto(f"http://127.0.0.1:{port}")
            wait_for(page, "Observed ·")
            seconds["Command to the observation playing"] = time.perf_counter() - start
            page.get_by_label("Pause").click()
            page.wait_for_selector(
                'canvas.panels[aria-label*="Extrapolation, "][aria-label$="UTC"]'
            )
            seconds["Command to both models playing"] = time.perf_counter() - start
            for view, shown in [("Hits", "Steered: ≥"), ("Forecast", "Steered,")] * 2:
                page.wait_for_timeout(500)
                start = time.perf_counter()
                page.get_by_role("radio", name=view).dispatch_event("click")
                wait_for(page, shown)
                seconds[f"To the {view} view, cached"] = time.perf_counter() - start
        finally:
            page.close()
            server.kill()
    return seconds


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for what, seconds in time_the_app(browser, Path(folder)).items():
            print(f"{what}: {seconds:.2f} s")
        for side, width, height in [(512, 1366, 768), (512, 1920, 1080), (1000, 1920, 1080)]:
            rate = frames_a_second(browser, side, width, height, Path(folder))
            print(f"Six {side} x {side} panels at {width} x {height}: {rate:.0f} frames a second")


if __name__ == "__main__":
    main()
