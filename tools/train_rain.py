"""Train every rain network and the stack, and write their weights and cards.

python tools/train_rain.py $DATA
"""

import argparse
from pathlib import Path

import numpy as np
from torch import nn

from nowcast.dualpol.estimators.learned import FULL, ZH_ALONE
from nowcast.dualpol.estimators.registry import ESTIMATORS, NETWORK_BANDS, TASK
from nowcast.dualpol.truth import training
from nowcast.dualpol.truth.drops import DropMatcher, DropRecords
from nowcast.dualpol.truth.lessons import discover_links
from nowcast.dualpol.truth.overlay import PIXEL_KM, Conditions, Window, overlay
from nowcast.dualpol.truth.windows import read_windows
from nowcast.forecasting.cards import Card, model_path, save_card
from nowcast.forecasting.weights import save_weights
from nowcast.io.folders import case_entries
from nowcast.training.checkpoint import Outcome

STEPS = 1200
SUMMARIES = {
    "causal-graph": "Temporal convolutions, then graph convolutions along the discovered links "
    "between ZH, ZDR, KDP and their neighbours.",
    "full-graph": "The graph network with every link allowed, to show what discovery adds.",
    "no-graph": "The graph network with no links, so each pixel sees only its own three scans.",
    "lstm": "An LSTM over a pixel's last three scans.",
    "dsarf": "Spatial factors of 3 x 3 pixels, whose weights follow a switching auto-regression.",
    "per-pixel": "A perceptron on one pixel of one scan.",
    "stack": "A mean of three networks and four relations, weighted by a meta-learner that was "
    "fitted on their out-of-fold estimates.",
}
DEPARTURES = {
    "causal-graph": ["One graph, found in the training data, serves every case."],
    "dsarf": ["An encoder infers the factors' weights, which the original optimises anew."],
}
DROP_RECORDS = [
    ("Parsivel records, Broadmeadows", "joshua-wx/polarimetric_rain_dsd", "unstated"),
    ("Joss-Waldvogel records", "bibbyouthome/disdrorain", "repository GPL-3.0"),
]


def main(data: Path) -> None:
    radar, truth = data / "cases" / "radar", data / "truth"
    windows = read_windows(radar, "train", 12)
    records = {band: DropRecords.read(truth, "train", band) for band in NETWORK_BANDS}
    folds = training.make_folds(windows, records)
    samples = [sample for fold in folds for sample in fold]
    drops, rng = DropMatcher(DropRecords.read(truth, "validation", "C")), np.random.default_rng(0)
    held_out = [overlay(w, drops, Conditions(), rng) for w in read_windows(radar, "validation", 4)]
    links = discover_links(samples[::3])
    print("links[target, reach, source]:", links.astype(int).tolist())
    fitted = {}
    for name, architecture in training.NETWORKS.items():
        fitted[name], outcome = training.train_network(name, links, samples, held_out, STEPS)
        twin, _ = training.train_network(name, links, samples, held_out, STEPS, zh_alone=True)
        ship(name, architecture, {FULL: fitted[name], ZH_ALONE: twin}, outcome, radar, windows)
    out_of_fold = training.out_of_fold_estimates(links, folds, held_out, STEPS // 2)
    checked = training.member_estimates(fitted, held_out)
    stack, outcome = training.train_stack(out_of_fold, checked, STEPS)
    ship("stack", "rain-stack", {FULL: stack}, outcome, radar, windows)


def ship(
    name: str,
    architecture: str,
    parts: dict[str, nn.Module],
    outcome: Outcome,
    radar: Path,
    windows: list[Window],
) -> None:
    used, steps = {window.event for window in windows}, [w.age_minutes[-2] for w in windows]
    events = {(e.event, e.provider, e.licence) for e in case_entries(radar) if e.event in used}
    card = Card(
        name=name,
        task=TASK,
        title=ESTIMATORS[name].title,
        summary=SUMMARIES[name],
        architecture=architecture,
        config={"parts": list(parts)},
        variables=["DBZH", "ZDR", "KDP"],
        scaling="ZDR and KDP as departures from what ZH implies; the result is a factor on R(Z)",
        origin=f"Trained from random weights for {outcome.steps} steps on semi-synthetic truth at "
        f"S and C band: disdrometer records laid over {len(windows)} windows of real reflectivity.",
        command="python tools/train_rain.py $DATA",
        step_minutes=[round(float(min(steps))), round(float(max(steps)))],
        pixel_km=[PIXEL_KM, PIXEL_KM],
        training_events=[
            {"event": event, "provider": provider, "terms": terms}
            for event, provider, terms in [*DROP_RECORDS, *sorted(events)]
        ],
        skill={
            f"Semi-synthetic validation MAE, C band, {label} 10 mm/h": outcome.best[f"{rain}_mae"]
            for rain, label in (("light", "under"), ("heavy", "from"))
        },
        curve=outcome.curve,
        paper="Nowcasting of convective rain by causal inference",
        departures=["It learnt from semi-synthetic truth.", *DEPARTURES.get(name, [])],
        unmeasured=["Skill against real gauges", "Snow and the melting layer"],
    )
    save_weights(nn.ModuleDict(parts), model_path(TASK, name))
    save_card(card, model_path(TASK, name))
    print(name, outcome.best, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds cases/ and truth/.")
    main(parser.parse_args().data)
