"""Members' spectral power over the observed, pooled over the numeric cases of a split.

python benchmarks/member_spectrum.py $DATA/cases/radar validation
"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd

import nowcast
from nowcast.case import read_frames
from nowcast.geo.grid import Grid
from nowcast.io.folders import case_entries
from nowcast.verification.schedule import issue_times
from nowcast.verification.spatial import power_spectrum, wavelengths_px

WAVELENGTHS_KM = np.array([4, 6, 8, 16, 32, 64])
STEPS = (1, 3, 6, 10)


def main(folder: str, split: str) -> None:
    by_step: dict[int, np.ndarray] = defaultdict(lambda: np.zeros((2, len(WAVELENGTHS_KM))))
    by_provider: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((2, len(WAVELENGTHS_KM))))
    for entry in case_entries(folder, split):
        if entry.picture_derived:
            continue
        case = nowcast.open_case(entry.path)
        grid = Grid.of(case)
        bands_km = wavelengths_px(grid.shape) * grid.pixel_km
        for issued in issue_times(case):
            member = nowcast.forecast(case, None, issued, members=2)["members"].values[0]
            index = int(np.searchsorted(case["time"].values, issued))
            for step in STEPS:
                pair = np.stack([member[step - 1], read_frames(case, [index + step])[0]])
                pair[:, np.isnan(pair).any(0)] = np.nan
                power = [np.interp(WAVELENGTHS_KM, bands_km, power_spectrum(f)) for f in pair]
                by_step[step] += power
                by_provider[entry.provider[:24]] += power
    for title, sums in (("Step", by_step), ("Provider", by_provider)):
        ratios = {key: said / seen for key, (said, seen) in sums.items()}
        table = pd.DataFrame(ratios, index=[f"{km} km" for km in WAVELENGTHS_KM]).T
        print(table.rename_axis(title).round(2), end="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
