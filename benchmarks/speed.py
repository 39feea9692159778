"""Time every feature through the function, the command and the page, beside its peer.

    python benchmarks/speed.py $DATA [SECTION ...]

Sections: peers, features, scale, volumes, loop. The default is all. Close other programs first.
"""

import bz2
import gc
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

import nowcast
from nowcast.caching import BoundedCache
from nowcast.case import step_minutes
from nowcast.geo.grid import Grid, make_case
from nowcast.settings import APP_DIR

SIDES = (256, 512, 1000)
# Of the test split, on which nothing was tuned.
RADAR, DUALPOL = "cases/radar/mch-20160711-aqc.nc", "cases/dualpol/nju-undated-cpol001.nc"
SATELLITE = "cases/satellite/fy4a-20230801-r237c0256.nc"
PEAK_MEMORY = """import atexit, pathlib, sys
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text(), file=sys.stderr))
from nowcast.cli.main import main; main()"""


def resized(case: xr.Dataset, side: int, scans: int) -> xr.Dataset:
    """The case cut or mirrored out to a size, and played to and fro for a length."""
    fields = {}
    for name, field in case.data_vars.items():
        if "x" in field.dims:
            start = max(0, (field.shape[-1] - side) // 2)
            values = field.values[:scans, ..., start:, start:][..., :side, :side]
            wanted = (scans, *values.shape[1:-2], side, side)
            padding = [(0, n - have) for n, have in zip(wanted, values.shape, strict=True)]
            fields[str(name)] = np.pad(values, padding, "reflect")
    step = np.timedelta64(round(60 * (step_minutes(case) or 5)), "s")
    grid = Grid.centred((side, side), Grid.of(case).pixel_km, (8, 47))
    times = case["time"].values[0] + np.arange(scans) * step
    kept = {name: case.attrs[name] for name in ("band", "wavelength_um") if name in case.attrs}
    return make_case(fields, times, grid, heights_m=case.coords.get("height"), **kept)


def forget() -> None:
    for held in gc.get_objects():
        if type(held) is BoundedCache:
            held.clear()


def seconds(job: Callable[[], object], repeats: int = 1, cached: bool = False) -> float:
    timings = []
    for _ in range(repeats):
        if not cached:
            forget()
        start = time.perf_counter()
        job()
        timings.append(time.perf_counter() - start)
    return statistics.median(timings)


def command(*words: object) -> float:
    """Runs `nowcast`, and returns its peak memory in GiB (Linux)."""
    arguments = [sys.executable, "-c", PEAK_MEMORY, *map(str, words)]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    return int(done.stderr.split("VmHWM:")[1].split()[0]) / 2**20


def peers(data: Path, scratch: Path) -> None:
    print("| Grid | Default model | S-PROG | Ratio | 20 members | STEPS | Ratio |")
    source = nowcast.open_case(data / RADAR)
    for model in ("steered", "pysteps-steps"):
        nowcast.forecast(resized(source, 128, 10), model, members=2)
    for side in SIDES:
        run = partial(nowcast.forecast, resized(source, side, 10))
        ours, sprog = seconds(run, 7), seconds(partial(run, "pysteps-sprog"), 5)
        members = seconds(partial(run, members=20), 3)
        steps = seconds(partial(run, "pysteps-steps", members=20))
        print(
            f"| {side} | {ours:.2f} s | {sprog:.2f} s | {sprog / ours:.1f} "
            f"| {members:.2f} s | {steps:.1f} s | {steps / members:.1f} |"
        )


def page_seconds(page: str, path: Path) -> tuple[float, float]:
    """The server's time for a page's first run with every result in, and for a cached run."""
    from streamlit.testing.v1 import AppTest

    app = AppTest.from_file(str(APP_DIR / "app.py"), default_timeout=600)
    app.query_params["case"] = f"folder:{path.name}"
    first = seconds(app.switch_page(f"pages/{page}.py").run)
    if problems := [*app.exception, *app.error]:
        raise RuntimeError(f"{page}: {problems[0].value}")
    return first, seconds(app.run, 3, cached=True)


def features(data: Path, scratch: Path) -> None:
    table: list[tuple[str, str, int, Callable[[xr.Dataset], object], str]] = [
        ("forecast", RADAR, 30, nowcast.forecast, "radar"),
        ("forecast", SATELLITE, 15, nowcast.forecast, "satellite"),
        ("verify", RADAR, 30, nowcast.verify, "verification"),
        ("squall", RADAR, 30, nowcast.detect_squall_lines, "squall"),
        ("explain", DUALPOL, 10, nowcast.contributions, "dualpol"),
    ]
    print("| Page, verb | Grid | Function | Command | Page | Page, cached |")
    for verb, name, scans, function, page in table:
        source = nowcast.open_case(data / name)
        function(resized(source, 128, scans))
        for side in SIDES:
            case, path = resized(source, side, scans), scratch / f"{page}-{side}.nc"
            nowcast.save_case(case, path)
            timings = seconds(partial(function, case)), seconds(partial(command, verb, path))
            cells = " | ".join(f"{t:.2f} s" for t in (*timings, *page_seconds(page, path)))
            print(f"| {page}, `{verb}` | {side} | {cells} |")


def scale(data: Path, scratch: Path) -> None:
    source = nowcast.open_case(data / RADAR)
    print(f"nowcast --help: {seconds(partial(command, '--help'), 5):.2f} s")
    case = resized(source, 512, 60)
    nowcast.verify(case)
    scoring = seconds(partial(nowcast.verify, case), 3, cached=True)
    print(f"Scoring 60 scans of 512 x 512, four models, forecasts cached: {scoring:.2f} s")
    timeline = seconds(partial(nowcast.detect_squall_lines, case), 3)
    print(f"Squall timeline of the same: {timeline:.2f} s")
    for side, scans in ((1000, 10), (2000, 10), (3500, 10), (512, 200), (512, 600)):
        case, path = resized(source, side, scans), scratch / f"scale-{side}-{scans}.nc"
        nowcast.save_case(case, path)
        function = seconds(partial(nowcast.forecast, case), 3)
        del case
        forget()
        start = time.perf_counter()
        peak = command("forecast", path)
        print(
            f"Forecast of {scans} scans of {side} x {side}: function {function:.2f} s "
            f"({1e6 * function / side**2:.2f} s a megapixel), "
            f"command {time.perf_counter() - start:.1f} s and {peak:.2f} GiB"
        )


def volumes(data: Path, scratch: Path) -> None:
    """One real CINRAD SA volume, stamped with 600 times six minutes apart: 6 GB of disk."""
    packed, folder = next((data / "native/cinrad_sa").iterdir()), scratch / "volumes"
    words = np.frombuffer(bz2.decompress(packed.read_bytes()), "<u4").reshape(-1, 608).copy()
    clock_ms, day = words[:, 7], words.view("<u2")[:, 16]
    start_ms, first_day = clock_ms - clock_ms.min(), day.copy()
    folder.mkdir()
    for number in range(600):
        day[:], clock_ms[:] = first_day + number // 240, start_ms + number % 240 * 360_000
        words.tofile(folder / f"Z9577_{number:03}.bin")
    one = seconds(partial(nowcast.open_case, folder / "Z9577_000.bin"), 3)
    print(
        f"Opening one volume: {one:.2f} s; 600: {seconds(partial(nowcast.open_case, folder)):.1f} s"
    )
    print(f"Forecast from the 600: {command('forecast', folder):.2f} GiB")
    shutil.rmtree(folder)


def loop(data: Path, scratch: Path) -> None:
    subprocess.run([sys.executable, Path(__file__).with_name("loop_speed.py")], check=True)


def main(data: Path, chosen: list[str]) -> None:
    sections = {section.__name__: section for section in (peers, features, scale, volumes, loop)}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NOWCAST_CASES"] = scratch
        os.environ["NOWCAST_CACHE_DIR"] = os.environ["NOWCAST_DATA_DIR"] = f"{scratch}/.home"
        for name in chosen or sections:
            print(f"\n## {name}", flush=True)
            sections[name](data, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
