"""Training or fine-tuning a radar or satellite network on a folder of cases."""

import dataclasses
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import nn

from nowcast import settings
from nowcast.case import Kind
from nowcast.forecasting.cards import Card, load_card
from nowcast.forecasting.device import describe_device
from nowcast.forecasting.methods.loading import build_network
from nowcast.forecasting.tasks import TASKS
from nowcast.forecasting.weights import load_weights
from nowcast.networks.bagging import Bagged
from nowcast.training.checkpoint import Outcome
from nowcast.training.events import bootstrap_draws, credits
from nowcast.training.loop import Plan, Progress, fit
from nowcast.training.objectives import nowcast_objective, validate
from nowcast.training.packs import Pack
from nowcast.training.sampling import Sampler


@dataclass(frozen=True)
class Recipe:
    kind: Kind
    start: Path  # the weights, and card, of the model to start from
    plan: Plan
    from_scratch: bool
    batch: int
    crop_px: int
    validation_windows: int


@dataclass(frozen=True)
class Trained:
    network: nn.Module
    outcomes: list[Outcome]  # one for each bagged member
    checkpoints: list[Path]

    @property
    def improved(self) -> bool:
        return any(outcome.improved for outcome in self.outcomes)


def train_nowcaster(
    recipe: Recipe, training: Sequence[Pack], validation: Sequence[Pack], progress: Progress
) -> Trained:
    """An ensemble's members share the plan's time, and each learns from its own draw of events."""
    torch.manual_seed(recipe.plan.seed)
    network = build_network(recipe.start)
    if not recipe.from_scratch:
        load_weights(network, recipe.start)
    members = list(network.members) if isinstance(network, Bagged) else [network]
    judge = Sampler(validation, recipe.kind, recipe.crop_px)
    trained = Trained(network, [], [])
    for number, member in enumerate(members):
        seed = recipe.plan.seed + number
        minutes = recipe.plan.minutes and recipe.plan.minutes / len(members)
        plan = dataclasses.replace(recipe.plan, seed=seed, minutes=minutes)
        draws = bootstrap_draws([p.entry for p in training], seed) if len(members) > 1 else None
        sampler = Sampler(training, recipe.kind, recipe.crop_px, draws)
        objective = nowcast_objective(
            member, sampler, judge, recipe.batch, recipe.validation_windows
        )
        checkpoint = _checkpoint_path(recipe, [*training, *validation], number)
        report = partial(_member_progress, progress, number, len(members))
        trained.outcomes.append(fit(member, objective, plan, checkpoint, report))
        trained.checkpoints.append(checkpoint)
    if isinstance(network, Bagged) and trained.improved:
        network.weigh([validate(m, judge, recipe.validation_windows)["mse"] for m in members])
    return trained


def _member_progress(
    progress: Progress, number: int, members: int, share: float, outcome: Outcome
) -> None:
    progress((number + share) / members, outcome)


def _checkpoint_path(recipe: Recipe, packs: Sequence[Pack], member: int) -> Path:
    """Only the same recipe on the same data resumes."""
    identity = recipe, recipe.start.stat().st_mtime_ns, [pack.path.name for pack in packs], member
    name = hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
    return settings.cache_dir() / "training" / f"run-{name}.safetensors"


def write_up(
    recipe: Recipe, trained: Trained, training: Sequence[Pack], name: str, command: str
) -> Card:
    """The new weights' card. A fine-tuned model has also seen all that its parent saw."""
    parent = load_card(recipe.start)
    own_events = credits([pack.entry for pack in training])
    inherited = [] if recipe.from_scratch else parent.training_events
    outcome = trained.outcomes[0]
    steps = sum(outcome.steps for outcome in trained.outcomes)
    minutes = sum(outcome.seconds for outcome in trained.outcomes) / 60
    run = (
        f"for {steps} steps of {recipe.batch} windows ({minutes:.0f} minutes, {describe_device()}) "
        f"on {len(own_events)} events"
    )
    if not trained.improved:
        origin = (
            f"The weights of {parent.name}, kept because fine-tuning {run} didn't improve them."
        )
        own_events = []
    elif recipe.from_scratch:
        origin = f"Trained from random weights {run}."
    else:
        origin = f"Fine-tuned {run}, from {parent.name}. Before that: {parent.origin}"
    task = TASKS[recipe.kind]
    window_pixels = (task.history + task.steps) * recipe.crop_px**2
    epoch_windows = sum(pack.codes().size for pack in training) / window_pixels
    return dataclasses.replace(
        parent,
        name=name,
        title=name,
        origin=origin,
        command=command,
        partner="" if recipe.from_scratch else parent.partner,
        training_events=list({e["event"]: e for e in [*inherited, *own_events]}.values()),
        curve=[_curve_point(point, recipe.batch / epoch_windows) for point in outcome.curve],
        skill={
            f"validation {figure} {when}": round(point[figure], 4)
            for figure in ("loss", "mse")
            for when, point in (("before", outcome.curve[0]), ("after", outcome.best))
        },
    )


def _curve_point(point: dict[str, float], epochs_a_step: float) -> dict[str, float]:
    """An epoch is as many windows as would tile the training cases once."""
    figures = point | {"epoch": point["step"] * epochs_a_step}
    return {name: round(value, 5) for name, value in figures.items()}
