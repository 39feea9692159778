"""The paper's five schemes: python benchmarks/squall_schemes.py $DATA

As in the paper, each learns from three quarters of the training events' real scans, as they are,
with lines and others at 2 : 5. It is scored on the other quarter (a split by scan) and on the
validation and test events (a split by event), also at 2 : 5. All labels are rule-made.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from nowcast.forecasting.cards import load_card, model_path, save_card
from nowcast.io.folders import case_entries
from nowcast.networks.squall_vgg import SquallVGG
from nowcast.squall.classifier import tiles_of
from nowcast.squall.examples import Example, case_examples
from nowcast.squall.training import BATCH, cross_entropy, judge
from nowcast.training.loop import Objective, Plan, fit

CLEAR_LEAD = 0.05  # of CSI; less is within what a few dozen scans decide
FIVE_DENSE: dict[str, Any] = {"hidden": (256, 128, 64, 32), "dropout": 0.0}
# name: the network's arguments, how often each line is repeated, and the share of others kept
SCHEMES = {
    "original": (FIVE_DENSE, 1, 1.0),
    "oversampled": (FIVE_DENSE, 2, 1.0),
    "undersampled": (FIVE_DENSE, 1, 0.6),
    "three dense, dropout": ({}, 1, 1.0),
    "both": ({}, 1, 0.6),
}


def at_two_to_five(examples: Sequence[Example], rng: np.random.Generator) -> list[Example]:
    lines, others = ([e for e in examples if e.is_line == label] for label in (True, False))
    count = min(len(lines), len(others) * 2 // 5)
    chosen = [lines[i] for i in rng.permutation(len(lines))[:count]]
    chosen += [others[i] for i in rng.permutation(len(others))[: count * 5 // 2]]
    return [chosen[i] for i in rng.permutation(len(chosen))]


def plain_batch(examples: Sequence[Example], rng: np.random.Generator) -> list[torch.Tensor]:
    chosen = [examples[i] for i in rng.integers(len(examples), size=BATCH)]
    scenes = np.array([[next(tiles_of(example.echo))] for example in chosen], np.float32)
    return [torch.from_numpy(scenes), torch.tensor([int(example.is_line) for example in chosen])]


def trained(scheme: str, examples: Sequence[Example], steps: int, seed: int) -> torch.nn.Module:
    config, repeats, share = SCHEMES[scheme]
    lines, others = ([e for e in examples if e.is_line == label] for label in (True, False))
    pool = lines * repeats + others[: round(share * len(others))]
    torch.manual_seed(seed)
    network = SquallVGG(**config)
    # Judged on its own scans, so that neither held-out set has a say in the weights.
    objective = Objective(
        partial(plain_batch, pool), cross_entropy, partial(judge, examples=examples[:40])
    )
    fit(network, objective, Plan(steps=steps, validations=1, seed=seed))
    return network


def claims(csi: pd.Series) -> list[dict[str, str]]:
    """For the Models page; `csi` has a value for each split, scheme and seed."""
    scan, event, best = csi["by scan"], csi["by event"], "three dense, dropout"
    pairs = {
        "Three dense layers with dropout beat five": ("0.87 against 0.59", best, "original"),
        "Oversampling lines helps": ("0.65 against 0.59", "oversampled", "original"),
        "Undersampling other scans helps": ("0.74 against 0.59", "undersampled", "original"),
    }
    compared = {claim: (paper, scan[[a]], scan[[b]]) for claim, (paper, a, b) in pairs.items()}
    compared["Scans of known storms score above new storms"] = (
        "0.87 against 0.66",
        scan[[best]],
        event[[best]],
    )
    return [
        {
            "Claim": claim,
            "Paper": f"CSI {paper}",
            "Measured": f"CSI {more.mean():.2f} against {less.mean():.2f}",
            "Finding": "Holds" if more.min() - less.max() > CLEAR_LEAD else "Not shown here",
        }
        for claim, (paper, more, less) in compared.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cases/radar")
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--card", action="store_true", help="put the findings in the model's card")
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    entries = case_entries(arguments.data / "cases/radar")
    own, unseen = (
        at_two_to_five(
            case_examples([e for e in entries if (e.split == "train") == wanted], rng), rng
        )
        for wanted in (True, False)
    )
    taught, held_out = own[len(own) // 4 :], {"by scan": own[: len(own) // 4], "by event": unseen}
    print(len(taught), "scans taught;", {name: len(scans) for name, scans in held_out.items()})
    rows = []
    for seed in range(arguments.seeds):
        for scheme in SCHEMES:
            network = trained(scheme, taught, arguments.steps, seed)
            for split, examples in held_out.items():
                rows.append({"split": split, "scheme": scheme, **judge(network, examples)})
                print(seed, rows[-1], flush=True)
    scores = pd.DataFrame(rows).drop(columns="loss").groupby(["split", "scheme"], sort=False)
    print(scores.mean().join(scores["csi"].agg(["min", "max"])).round(2).to_string())
    if arguments.card:
        path = model_path("squall", "vgg")
        card, csi = load_card(path), pd.DataFrame(rows).set_index(["split", "scheme"])["csi"]
        save_card(replace(card, skill=card.skill | {"claims": claims(csi.sort_index())}), path)


if __name__ == "__main__":
    main()
