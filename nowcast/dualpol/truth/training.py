"""Fitting the rain networks, and the stack on their out-of-fold estimates."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from nowcast.dualpol.estimators.errors import HEAVY_MM_H, error_sums, error_table
from nowcast.dualpol.estimators.inputs import RainInputs
from nowcast.dualpol.estimators.learned import ARCHITECTURES, run_network
from nowcast.dualpol.estimators.registry import ESTIMATORS, STACKED, STACKED_NETWORKS
from nowcast.dualpol.truth.drops import DropMatcher, DropRecords
from nowcast.dualpol.truth.lessons import draw_batch, rain_loss, varied_conditions
from nowcast.dualpol.truth.overlay import Sample, Window, overlay
from nowcast.networks.rain_graph import RainGraphNetwork
from nowcast.networks.rain_stack import MetaLearner
from nowcast.training.checkpoint import Outcome
from nowcast.training.loop import Objective, Plan, fit

FOLDS = 2
NETWORKS = {
    "causal-graph": "rain-graph",
    "full-graph": "rain-graph",
    "no-graph": "rain-graph",
    "lstm": "rain-lstm",
    "dsarf": "rain-dsarf",
    "per-pixel": "rain-pixel",
}
_STACK_BATCH = 2048


def make_folds(windows: Sequence[Window], records: dict[str, DropRecords]) -> list[list[Sample]]:
    """Training samples in folds that share neither an event nor a drop record."""
    events, rng = sorted({window.event for window in windows}), np.random.default_rng(0)
    folds = []
    for fold in range(FOLDS):
        drops = {band: DropMatcher(each.fold(fold, FOLDS)) for band, each in records.items()}
        own = [(w, varied_conditions(rng)) for w in windows if w.event in events[fold::FOLDS]]
        folds.append([overlay(w, drops[state.band], state, rng) for w, state in own])
    return folds


def sums_of(estimate: Callable[[RainInputs], np.ndarray], samples: Sequence[Sample]) -> np.ndarray:
    """`error_sums` of each sample, stacked."""
    return np.stack([error_sums(estimate(sample.inputs), sample.rain) for sample in samples])


def _figures(sums: np.ndarray, loss: str) -> dict[str, float]:
    table = error_table({"": sums}).loc[""]
    by_class = {f"{rain}_mae": float(table.loc[rain, "mae"]) for rain in ("light", "heavy")}
    return {"loss": float(table.loc["all", loss]), **by_class}


def train_network(
    name: str,
    links: np.ndarray,
    samples: Sequence[Sample],
    validation: Sequence[Sample],
    steps: int,
    zh_alone: bool = False,
) -> tuple[nn.Module, Outcome]:
    torch.manual_seed(0)
    network = ARCHITECTURES[NETWORKS[name]]()
    if isinstance(network, RainGraphNetwork):
        graph = {"causal-graph": links, "full-graph": 1 + 0 * links, "no-graph": 0 * links}[name]
        network.links.copy_(torch.from_numpy(graph))

    def validate(current: nn.Module) -> dict[str, float]:
        def estimate(inputs: RainInputs) -> np.ndarray:
            return run_network(current, inputs.zh_alone() if zh_alone else inputs)

        return _figures(sums_of(estimate, validation).sum(axis=0), "mae")

    objective = Objective(partial(draw_batch, samples, zh_alone), rain_loss, validate)
    plan = Plan(steps, rate=0.015, decay=0.01, validations=3, half_precision=False)
    return network, fit(network, objective, plan)


def member_estimates(networks: dict[str, nn.Module], samples: Sequence[Sample]) -> np.ndarray:
    """(wet pixel, member), with the truth as a last column."""
    rows = []
    for sample in samples:
        maps = [
            run_network(networks[name], sample.inputs)
            if name in STACKED_NETWORKS
            else ESTIMATORS[name].rain(sample.inputs)
            for name in STACKED
        ]
        rows.append(np.stack([*maps, sample.rain], axis=-1)[sample.inputs.now.zh > 0])
    return np.concatenate(rows)


def out_of_fold_estimates(
    links: np.ndarray, folds: Sequence[Sequence[Sample]], validation: Sequence[Sample], steps: int
) -> np.ndarray:
    """Each fold as estimated by members that were fitted on the other folds alone."""
    parts = []
    for fold in folds:
        others = [sample for other in folds if other is not fold for sample in other]
        fitted = {
            n: train_network(n, links, others, validation, steps)[0] for n in STACKED_NETWORKS
        }
        parts.append(member_estimates(fitted, fold))
    return np.concatenate(parts)


def train_stack(
    out_of_fold: np.ndarray, validation: np.ndarray, steps: int
) -> tuple[nn.Module, Outcome]:
    """By squared error, as in the paper. Half of each batch is where a member sees heavy rain."""
    rows, held_out = torch.from_numpy(out_of_fold), torch.from_numpy(validation)
    heavy = np.flatnonzero(out_of_fold[:, :-1].max(axis=1) >= HEAVY_MM_H)

    def batch(rng: np.random.Generator) -> list[Tensor]:
        anywhere = rng.integers(len(rows), size=_STACK_BATCH)
        return [rows[np.concatenate([anywhere, rng.choice(heavy, _STACK_BATCH)])]]

    def loss(network: nn.Module, given: Tensor) -> Tensor:
        return (network(given[:, :-1]) - given[:, -1]).square().mean()

    def validate(network: nn.Module) -> dict[str, float]:
        estimates = held_out[:, :-1].to(next(network.parameters()).device)
        return _figures(error_sums(network(estimates).cpu().numpy(), validation[:, -1]), "mse")

    torch.manual_seed(0)
    network = MetaLearner(len(STACKED))
    plan = Plan(steps, rate=0.02, decay=0.01, half_precision=False)
    return network, fit(network, Objective(batch, loss, validate), plan)
