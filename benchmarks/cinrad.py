"""CINRAD base data to a composite: `nowcast.open_case` beside pycwr, on the same grid.

    python benchmarks/cinrad.py $DATA

pycwr's licence is non-commercial, so install it in a throw-away environment only.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import nowcast
from nowcast.io.volumes.footprint import forget_footprints

FOLDERS = ("cinrad_sa", "cinrad_sb", "cinrad_sc", "cinrad_cc", "cinrad_fmt")


def first_scan(path: Path) -> None:
    forget_footprints()
    nowcast.open_case(path)


def peer(path: Path, axis_m: np.ndarray) -> None:
    from pycwr.io import read_auto

    read_auto(str(path)).add_product_CR_xy(axis_m, axis_m)


def seconds(jobs: list[Callable[[], object]], repeats: int) -> np.ndarray:
    """(job, wall or CPU): the best of several turns, taken in rotation so that load hits all."""
    taken = np.empty((repeats, len(jobs), 2))
    for turn in taken:
        for row, job in zip(turn, jobs, strict=True):
            started = np.array([time.perf_counter(), time.process_time()])
            job()
            row[:] = np.array([time.perf_counter(), time.process_time()]) - started
    return taken.min(axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds native/")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Format | pycwr, CPU s | First scan, wall | First scan, CPU | Later scan, CPU |")
    print("|---|---|---|---|---|")
    for folder in FOLDERS:
        for path in sorted((arguments.data / "native" / folder).iterdir()):
            case = nowcast.open_case(path)
            jobs: list[Callable[[], object]] = [
                partial(peer, path, case["x"].values),
                partial(first_scan, path),
                partial(nowcast.open_case, path),
            ]
            theirs, first, later = seconds(jobs, arguments.repeats)
            ratios = " | ".join(f"{r:.2f}" for r in (*(first / theirs), later[1] / theirs[1]))
            print(f"| {case.attrs['format']} | {theirs[1]:.2f} | {ratios} |")


if __name__ == "__main__":
    main()
