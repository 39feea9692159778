"""The one training loop, for every task."""

import copy
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from nowcast.errors import InputError
from nowcast.forecasting.device import best_device, fast_precision
from nowcast.training import cluster
from nowcast.training.checkpoint import Outcome, Stateful, load_checkpoint, save_checkpoint
from nowcast.training.optimiser import Optimiser

Progress = Callable[[float, Outcome], object]  # the share done, and the run so far

_WARM_UP_SHARE = 0.04
_CHECKPOINT_SECONDS = 30


@dataclass(frozen=True)
class Objective:
    """What is to be learned.

    `batch(rng)` draws tensors, which `loss(network, *batch)` gets on the network's device.
    `validate(network)` returns figures; the weights with the lowest "loss" are kept.
    """

    batch: Callable[[np.random.Generator], Sequence[Tensor]]
    loss: Callable[..., Tensor]
    validate: Callable[[nn.Module], dict[str, float]]


@dataclass(frozen=True)
class Plan:
    """A run ends after `steps` or `minutes` of training, whichever comes first."""

    steps: int | None = None
    minutes: float | None = None
    rate: float = 1e-3
    decay: float = 0.05
    validations: int = 5
    seed: int = 0
    half_precision: bool = True

    def __post_init__(self) -> None:
        limits = [limit for limit in (self.steps, self.minutes) if limit is not None]
        if not limits or not all(0 < value < math.inf for value in (*limits, self.rate)):
            raise InputError("A run needs a positive rate, and positive steps or minutes.")

    def share_done(self, outcome: Outcome) -> float:
        by_time = outcome.seconds / 60 / (self.minutes or math.inf)
        return min(1.0, max(outcome.steps / (self.steps or math.inf), by_time))

    def rate_at(self, share: float) -> float:
        warm_up = min(1.0, 0.05 + share / _WARM_UP_SHARE)
        return self.rate * warm_up * (1 + math.cos(math.pi * share)) / 2


def fit(
    network: nn.Module,
    objective: Objective,
    plan: Plan,
    checkpoint: Path | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Train `network`, and leave in it the weights that validated best, which may be its first.

    With `checkpoint`, a run that was killed goes on where it stopped, with the same batches.
    """
    home = next(network.parameters()).device
    cluster.share_weights(network.to(best_device()))
    optimiser, best = Optimiser(network, plan.decay), copy.deepcopy(network)
    parts: dict[str, Stateful] = {"network": network, "best": best, "optimiser": optimiser}
    if checkpoint and checkpoint.exists():
        outcome = load_checkpoint(checkpoint, parts)
    else:
        outcome = Outcome(curve=[{"step": 0, **_validate(network, objective)}])
    losses: list[float] = []
    saved_at, share = outcome.seconds, plan.share_done(outcome)
    while share < 1:
        started = time.monotonic()
        losses.append(_step(network, objective, optimiser, plan, outcome))
        outcome.steps += 1
        outcome.seconds += cluster.from_leader(time.monotonic() - started)
        previous, share = share, plan.share_done(outcome)
        if due := int(share * plan.validations) > int(previous * plan.validations):
            _record(network, best, objective, outcome, losses)
        if checkpoint and (due or outcome.seconds - saved_at > _CHECKPOINT_SECONDS):
            saved_at = outcome.seconds
            if cluster.rank() == 0:
                save_checkpoint(checkpoint, parts, outcome)
        if progress:
            progress(share, outcome)
    network.load_state_dict(best.state_dict())
    network.to(home).eval()
    return outcome


def _step(
    network: nn.Module, objective: Objective, optimiser: Optimiser, plan: Plan, outcome: Outcome
) -> float:
    device = best_device()
    rng = np.random.default_rng([plan.seed, cluster.rank(), outcome.steps])
    torch.manual_seed(int(rng.integers(2**31)))
    batch = [tensor.to(device) for tensor in objective.batch(rng)]
    network.train().zero_grad()
    with fast_precision(device, allowed=plan.half_precision):
        loss = objective.loss(network, *batch)
    loss.backward()
    cluster.average_gradients(network)
    if nn.utils.clip_grad_norm_(network.parameters(), 1.0).isfinite():
        optimiser.step(plan.rate_at(plan.share_done(outcome)))
    return loss.item()


@torch.no_grad()
def _validate(network: nn.Module, objective: Objective) -> dict[str, float]:
    return objective.validate(network.eval())


def _record(
    network: nn.Module, best: nn.Module, objective: Objective, outcome: Outcome, losses: list[float]
) -> None:
    figures = {"training_loss": float(np.mean(losses)), **_validate(network, objective)}
    losses.clear()
    if figures["loss"] < outcome.best["loss"]:
        outcome.best_step = outcome.steps
        best.load_state_dict(network.state_dict())
    finite = {name: value for name, value in figures.items() if math.isfinite(value)}
    outcome.curve.append({"step": outcome.steps, **finite})
