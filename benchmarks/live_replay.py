"""Replay scans into `nowcast watch`, kill it midway, and compare with `nowcast forecast`.

    python benchmarks/live_replay.py $DATA/native/mch_sequence

One file is left half-written for a while, one comes late, and one comes twice.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import xarray as xr

import nowcast
from nowcast.case import fingerprint
from nowcast.forecasting.run import clear_caches
from nowcast.io.names import natural_order


def start(inbox: Path, out: Path, *flags: str) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "nowcast", "watch", str(inbox), "-o", str(out), "--json"]
    return subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, text=True)


def wait_for(watcher: subprocess.Popen[str], key: str, value: str) -> None:
    if not any(json.loads(line).get(key) == value for line in watcher.stdout or ()):
        raise SystemExit("The watcher ended early.")


def replay(files: list[Path], times: np.ndarray, inbox: Path, out: Path) -> dict[int, int]:
    """Returns the watcher's memory in MB after each scan."""
    twice, half, late, killed = (round(share * len(files)) for share in (0.15, 0.2, 0.25, 0.4))
    watcher, memory = start(inbox, out), {}
    try:
        for index, file in enumerate(files):
            if index == half:
                (inbox / file.name).write_bytes(file.read_bytes()[: file.stat().st_size // 2])
                wait_for(watcher, "event", "skipped")
            arrivals = {} if index == late else {file.name: file}
            arrivals |= {files[late].name: files[late]} if index == late + 2 else {}
            arrivals |= {f"copy of {file.name}": file} if index == twice else {}
            for name, source in arrivals.items():
                shutil.copyfile(source, inbox / name)
            if index == killed:
                time.sleep(1.7)  # into the work on this scan
                watcher.kill()
                watcher = start(inbox, out)
            elif arrivals:
                wait_for(watcher, "issue_time", f"{np.datetime_as_string(times[index], 's')}Z")
                memory[index + 1] = psutil.Process(watcher.pid).memory_info().rss // 10**6
    finally:
        watcher.kill()
    start(inbox, out, "--once").communicate()
    return memory


def batch(case: xr.Dataset) -> set[str]:
    """The fingerprint of what `nowcast forecast FOLDER --issue-time` makes at each scan."""
    made = set()
    for issue in case["time"].values:
        with suppress(nowcast.InputError):  # too few scans yet
            made.add(fingerprint(nowcast.forecast(case, issue_time=issue)))
        clear_caches()
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, help="a folder with one file for each scan")
    source = parser.parse_args().scans
    case, files = nowcast.open_case(source), sorted(source.iterdir(), key=natural_order)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as pool:
        inbox, out, wanted = Path(scratch, "in"), Path(scratch, "out"), pool.submit(batch, case)
        inbox.mkdir()
        print(f"MB after each scan: {replay(files, case['time'].values, inbox, out)}")
        live = {fingerprint(xr.load_dataset(path)) for path in out.glob("*.nc")}
    same = len(live & wanted.result())
    print(
        f"{len(live)} live forecasts, {len(wanted.result())} in batch, {same} the same to the bit"
    )


if __name__ == "__main__":
    main()
