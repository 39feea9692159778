"""Every rain estimator on semi-synthetic truth, and the default on real scans.

python benchmarks/rain_skill.py $DATA --split validation
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize

import nowcast
from nowcast.dualpol.assessment import side_by_side
from nowcast.dualpol.estimators.errors import error_table
from nowcast.dualpol.estimators.inputs import RainInputs
from nowcast.dualpol.estimators.registry import ESTIMATORS, TASK, estimators_for, relation_rain
from nowcast.dualpol.estimators.relations import PUBLISHED, Relations
from nowcast.dualpol.rain import RainSource
from nowcast.dualpol.truth.drops import DropMatcher, DropRecords
from nowcast.dualpol.truth.overlay import Conditions, Sample, overlay
from nowcast.dualpol.truth.training import sums_of
from nowcast.dualpol.truth.windows import read_windows
from nowcast.forecasting.cards import load_card, model_path, save_card
from nowcast.io.folders import case_entries
from nowcast.verification.bootstrap import interval

GRAPH, ZH_ALONE, REFITTED = "causal-graph", "causal-graph on ZH alone", "blend, refitted"
VARIANTS = {
    "C band": Conditions(),
    "S band": Conditions(band="S"),
    "C band, 2.5 km": Conditions(correlation_km=2.5),
    "C band, 10 km": Conditions(correlation_km=10),
    "C band, smooth noise": Conditions(noise_km=1),
}


def refitted(records: DropRecords, band: str) -> Relations:
    """The blend's three laws fitted to the training drops, so that it is no straw man."""
    wet = records.rain >= 1
    seen, rain, published = records.moments[wet], records.rain[wet], PUBLISHED[band]

    def best(name: str, law: Callable[..., np.ndarray]) -> Any:
        def misfit(values: Any) -> np.ndarray:
            return (law(replace(published, **{name: values}), seen) - rain) / rain**0.5

        start = getattr(published, name)
        return tuple(optimize.least_squares(misfit, start, x_scale=np.abs(start), diff_step=1e-3).x)

    laws = {"z": Relations.from_z, "z_zdr": Relations.from_z_zdr, "kdp": Relations.from_kdp}
    return replace(published, **{name: best(name, law) for name, law in laws.items()})


def blend_of(relations: Relations, inputs: RainInputs) -> np.ndarray:
    return relation_rain("blend", relations, inputs.now)


def report(samples: list[Sample], relations: Relations) -> pd.DataFrame:
    methods = {name: estimator.rain for name, estimator in ESTIMATORS.items()}
    methods |= {
        ZH_ALONE: ESTIMATORS[GRAPH].rain_from_zh_alone,
        REFITTED: partial(blend_of, relations),
    }
    sums = {name: sums_of(method, samples) for name, method in methods.items()}
    table = error_table({name: each.sum(axis=0) for name, each in sums.items()})
    print(table.unstack("rain").loc[list(methods)].round(2).to_string())
    events = np.array([sample.event for sample in samples])
    for name in list(methods)[1:]:
        heavy = np.stack([sums[GRAPH][:, -1, :2], sums[name][:, -1, :2]], axis=1)
        by_event = np.stack([heavy[events == event].sum(axis=0) for event in np.unique(events)])
        cut = interval(percent_under, by_event)
        print(f"Heavy-rain MAE {cut.estimate:.1f} % ({cut.low:.1f} to {cut.high:.1f}) under {name}")
    return table


def claims(table: pd.DataFrame) -> list[dict[str, str]]:
    """The paper's figures beside ours, over all rain."""
    mae, mse = (table[score].xs("all", level="rain") for score in ("mae", "mse"))
    cuts = [
        ("The graph network's MAE is under DSARF's", 25.8, mae[GRAPH] / mae["dsarf"]),
        ("The graph network's MAE is under the LSTM's", 44.8, mae[GRAPH] / mae["lstm"]),
        ("Causal links lower the graph network's MAE", 1.8, mae[GRAPH] / mae["full-graph"]),
        ("Stacking lowers the graph network's MSE", None, mse["stack"] / mse[GRAPH]),
    ]
    return [
        {
            "Claim": claim,
            "Paper": f"by {paper} %" if paper else "markedly",
            "Measured": f"by {100 * (1 - ratio):.1f} %, semi-synthetic",
            "Finding": finding(100 * (1 - ratio), paper or 10),
        }
        for claim, paper, ratio in cuts
    ]


def finding(measured_percent: float, claimed_percent: float) -> str:
    if measured_percent >= claimed_percent:
        return "Holds"
    return "Smaller here" if measured_percent > 0 else "Doesn't hold here"


def record(table: pd.DataFrame, split: str) -> None:
    for name in (name for name, estimator in ESTIMATORS.items() if estimator.kind != "relation"):
        card = load_card(path := model_path(TASK, name))
        for rain in ("all", "heavy"):
            label = f"Semi-synthetic {split}, C band, {rain} rain (mm/h)"
            scores = table.loc[(name, rain), ["mae", "rmse", "bias"]].round(2)
            card.skill[label] = dict(zip(("MAE", "RMSE", "bias"), scores.tolist(), strict=True))
        card.skill.update({"claims": claims(table)} if name == GRAPH else {})
        save_card(card, path)


def percent_under(pooled: np.ndarray) -> np.ndarray:
    mae = pooled[..., 1] / pooled[..., 0]
    return 100 * (1 - mae[:, 0] / mae[:, 1])


def semi_synthetic(data: Path, split: str, into_cards: bool) -> None:
    windows = read_windows(data / "cases" / "radar", split, 12)
    print(f"{len(windows)} windows of {len({window.event for window in windows})} events")
    for title, conditions in VARIANTS.items():
        records = partial(DropRecords.read, data / "truth", band=conditions.band)
        drops, rng = DropMatcher(records(split)), np.random.default_rng(1)
        print(f"\n{title}, semi-synthetic, mm/h")
        samples = [overlay(window, drops, conditions, rng) for window in windows]
        table = report(samples, refitted(records("train"), conditions.band))
        if into_cards and conditions == Conditions():
            record(table, split)


def real_scans(data: Path, split: str) -> None:
    """The scan with the strongest echo of each case that this split may look at."""
    rows = {}
    for entry in case_entries(data / "cases" / "dualpol"):
        if entry.split != "test" or split == "test":
            case = nowcast.open_case(entry.path)
            strongest = case["DBZH"].isel(height=0).max(["y", "x"])
            source = RainSource(case.sel(time=slice(strongest.idxmax())))
            table = side_by_side(source).loc[
                [estimators_for(source.band)[0].title, "R(KDP)", "R(Z)"]
            ]
            table = table.set_axis(["default", "R(KDP)", "R(Z)"])[["cores", "peak"]]
            rows[entry.path.stem, source.band, float(strongest.max())] = table.unstack()
    print(pd.DataFrame(rows).T.round(0).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds cases/ and truth/.")
    parser.add_argument("--split", choices=["validation", "test"], default="validation")
    parser.add_argument("--record", action="store_true", help="Write the figures into the cards.")
    arguments = parser.parse_args()
    semi_synthetic(arguments.data, arguments.split, arguments.record)
    real_scans(arguments.data, arguments.split)
