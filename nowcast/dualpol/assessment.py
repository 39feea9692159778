"""Every rain estimator on one case: side by side, against known rain, or against gauges."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from nowcast.dualpol.estimators.errors import RAIN_MM_H, error_sums, error_table
from nowcast.dualpol.estimators.inputs import RainInputs
from nowcast.dualpol.estimators.registry import Estimator, estimators_for
from nowcast.dualpol.gain import Gain, block_of, paired_gain
from nowcast.dualpol.gauges import Readings
from nowcast.dualpol.rain import RainSource
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.simulate.dualpol import TRUE_RAIN

CORE_DBZ = 40
Method = Callable[[RainInputs], np.ndarray]


@dataclass(frozen=True)
class GaugeCheck:
    """`saved` has each gauge's x, y and `error_saved`, which is positive where they helped."""

    errors: pd.DataFrame
    gain: Gain
    saved: pd.DataFrame
    used: int
    left_out: int


def side_by_side(source: RainSource) -> pd.DataFrame:
    """The last scan's rain in mm/h: the mean where it rains, the mean in cores, and the peak."""
    inputs = next(source.inputs([source.case.sizes["time"] - 1]))
    maps = {e.title: e.rain(inputs).ravel() for e in estimators_for(source.band)}
    rain = pd.DataFrame(maps)
    wet, cores = rain["R(Z)"] >= RAIN_MM_H, inputs.now.zh.ravel() >= CORE_DBZ
    table = {"mean": rain[wet].mean(), "cores": rain[cores].mean(), "peak": rain.max()}
    return pd.DataFrame(table).rename_axis("estimator")


def errors_on_known_rain(source: RainSource, scans: int) -> pd.DataFrame:
    """Over the last scans of a simulated case."""
    chosen = range(source.case.sizes["time"])[-scans:]
    truth = source.case[TRUE_RAIN].isel(time=chosen).values
    pairs = list(zip(source.inputs(chosen), truth, strict=True))
    return error_table(
        {
            estimator.title: np.sum([error_sums(estimator.rain(i), t) for i, t in pairs], axis=0)
            for estimator in estimators_for(source.band)
        }
    )


def check_on_gauges(source: RainSource, readings: Readings, estimator: Estimator) -> GaugeCheck:
    """Score every estimator, and ask whether ZDR and KDP helped this one."""
    methods = {other.title: other.rain for other in estimators_for(source.band)}
    extra: dict[str, Method] = {
        "zh_alone": estimator.rain_from_zh_alone,
        "usual": partial(_conventional, estimator),
    }
    table = readings.table.join(_at_gauges(source, readings.table, methods | extra)).dropna()
    if table.empty:
        raise InputError("The radar has no data below the melting level at any of the gauges.")
    truth, full = table["gauge"].to_numpy(), table[estimator.title].to_numpy()
    errors = error_table({title: error_sums(table[title].to_numpy(), truth) for title in methods})
    block = block_of(Grid.of(source.case))[table["row"], table["column"]]
    zh_alone = table["zh_alone"].to_numpy()
    gain = paired_gain(full, zh_alone, truth, block, "mm/h", estimator.zh_alone_title)
    table["error_saved"] = abs(table["usual"] - truth) - abs(full - truth)
    saved = table.groupby(["x", "y"], as_index=False)["error_saved"].mean()
    left_out = readings.left_out + len(readings.table) - len(table)
    return GaugeCheck(errors, gain, saved, len(table), left_out)


def _conventional(estimator: Estimator, inputs: RainInputs) -> np.ndarray:
    return estimator.rain(inputs.with_typical(True, True))


def _at_gauges(
    source: RainSource, table: pd.DataFrame, methods: Mapping[str, Method]
) -> pd.DataFrame:
    """Each method's mean rain over each reading's scans."""
    first, last, row, column = table[["first", "last", "row", "column"]].to_numpy().T
    scans = [s for s in range(first.min(), last.max() + 1) if ((first <= s) & (s <= last)).any()]
    totals = np.zeros((len(methods), len(table)))
    for scan, inputs in zip(scans, source.inputs(scans), strict=True):
        due = (first <= scan) & (scan <= last)
        totals[:, due] += [method(inputs)[row[due], column[due]] for method in methods.values()]
    return pd.DataFrame((totals / (last - first + 1)).T, table.index, list(methods))
