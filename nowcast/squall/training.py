"""Training the squall-line network on a folder of cases, and fine-tuning it on a user's labels."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nowcast.errors import InputError
from nowcast.forecasting.cards import Card, load_card, save_card
from nowcast.forecasting.device import describe_device
from nowcast.forecasting.weights import save_weights
from nowcast.io.folders import CaseEntry
from nowcast.networks.squall_vgg import SquallVGG
from nowcast.squall.classifier import (
    CEILING_DBZ,
    FLOOR_DBZ,
    SPAN_DBZ,
    line_probability,
    load_network,
)
from nowcast.squall.examples import Batches, Example, case_examples
from nowcast.squall.scans import PIXEL_KM
from nowcast.squall.synthetic import shuffled_twins, simulated_examples
from nowcast.training.events import credits
from nowcast.training.loop import Objective, Plan, Progress, fit
from nowcast.verification.contingency import categorical_scores, count_events

BATCH = 16
_STORMS_PER_SCAN = 0.2
_FINE_TUNING = Plan(steps=60, rate=2e-4, validations=3)
_REHEARSED_STORMS = 25
_DEPARTURES = [
    "Labels are rule-made, not a forecaster's: the rule's margin, as a median over 40 minutes.",
    "It is narrow, to train and run on a CPU: 64 channels at the end where the paper has 256.",
    "Poolings are 2, 2, 2, 3, 3; the paper's 2, 2, 3, 3, 3 don't give its 5 x 5 pixels.",
    "Batch normalisation follows each convolution, and padding is with zeros.",
    "It sees only echo over 30 dBZ, cropped and centred; larger domains are tiled.",
    "Scans are turned and mixed with simulated storms and shuffled scans, half of them lines.",
    "The optimiser is the project's own (Muon and AdamW), not Adam.",
]


def cross_entropy(network: nn.Module, scenes: Tensor, labels: Tensor) -> Tensor:
    return F.cross_entropy(network(scenes).float(), labels, label_smoothing=0.02)


def judge(network: nn.Module, examples: Sequence[Example]) -> dict[str, float]:
    """Cross-entropy with the two classes weighted alike, and the paper's four scores."""
    said = np.array([line_probability(network, example.echo) for example in examples])
    seen = np.array([example.is_line for example in examples])
    surprise = -np.log(np.where(seen, said, 1 - said).clip(1e-4))
    loss = np.mean([surprise[seen == label].mean() for label in np.unique(seen)])
    scores = categorical_scores(count_events(said >= 0.5, seen), ("csi", "ets", "pod", "far"))
    defined = {name: value for name, value in scores.items() if np.isfinite(value)}
    return {name: round(float(value), 4) for name, value in {"loss": loss, **defined}.items()}


def train_classifier(
    training: Sequence[CaseEntry],
    validation: Sequence[CaseEntry],
    plan: Plan,
    target: Path,
    command: str,
    progress: Progress | None = None,
) -> Card:
    """Train from random weights, and write the weights and their card at `target`."""
    rng = np.random.default_rng(plan.seed)
    real, held_out = case_examples(training, rng), case_examples(validation, rng)
    if not held_out:
        raise InputError("The validation cases hold no scan that the rule is sure of.")
    storms = max(_REHEARSED_STORMS, round(_STORMS_PER_SCAN * len(real)))
    made = [*simulated_examples(storms, rng), *shuffled_twins(real, rng)]
    torch.manual_seed(plan.seed)
    network = SquallVGG()
    objective = Objective(Batches(real + made, BATCH), cross_entropy, lambda n: judge(n, held_out))
    outcome = fit(network, objective, plan, progress=progress)
    if not outcome.improved:
        raise InputError("The network learned nothing in so short a run; train it for longer.")
    card = Card(
        name=target.stem.removeprefix("squall-"),
        task="squall",
        title="Squall-line VGG",
        summary="Says whether a scan holds a squall line: eight convolutions, three dense layers.",
        architecture="squall-vgg",
        config=network.config,
        variables=["DBZH"],
        scaling=f"(dBZ - {FLOOR_DBZ:g}) / {SPAN_DBZ:g}, from {FLOOR_DBZ:g} to {CEILING_DBZ:g} dBZ",
        origin=f"Trained from random weights for {outcome.steps} steps of {BATCH} scenes "
        f"({describe_device()}), on {len(real)} real scans with rule-made labels and "
        f"{len(made)} simulated or shuffled ones.",
        command=command,
        pixel_km=[PIXEL_KM, PIXEL_KM],
        training_events=credits(training),
        skill={
            f"validation {name.upper()} against rule-made labels": outcome.best[name]
            for name in ("csi", "ets", "pod", "far")
            if name in outcome.best
        },
        curve=outcome.curve,
        paper="Jin et al., squall line identification with a convolutional neural network",
        departures=_DEPARTURES,
        unmeasured=["Skill on native CINRAD composites, for which there are no labels."],
    )
    save_weights(network, target)
    save_card(card, target)
    return card


def fine_tune(
    labelled: Sequence[Example], start: Path, target: Path, progress: Progress | None = None
) -> Card:
    """Learn from a user's labels, with simulated storms mixed in so that shape isn't forgotten.

    The last quarter of each label's scans is held out. Weights are written only if they do better
    on those; otherwise an `InputError` says so.
    """
    groups = [[e for e in labelled if e.is_line == label] for label in (False, True)]
    taught = [e for group in groups for e in group[: len(group) - len(group) // 4]]
    held_out = [e for group in groups for e in group[len(group) - len(group) // 4 :]]
    if not held_out:
        raise InputError("Fine-tuning needs at least four scans with the same label.")
    rehearsed = simulated_examples(_REHEARSED_STORMS, np.random.default_rng(0))
    alike = [dataclasses.replace(example, source="simulated") for example in rehearsed]
    network, parent = load_network(start), load_card(start)
    objective = Objective(
        Batches(taught + alike, BATCH // 2), _with_fixed_norms, lambda n: judge(n, held_out)
    )
    outcome = fit(network, objective, _FINE_TUNING, progress=progress)
    if not outcome.improved:
        raise InputError(
            "Fine-tuning did no better on the held-out labels, so nothing was changed."
        )
    events = sorted({example.event for example in labelled})
    card = dataclasses.replace(
        parent,
        name=target.stem.removeprefix("squall-"),
        title="Squall-line VGG, fine-tuned",
        origin=f"Fine-tuned on {len(taught)} scans that a user labelled. Before: {parent.origin}",
        command="The Squall lines page",
        training_events=parent.training_events
        + [{"event": event, "provider": "a user's labels", "terms": "private"} for event in events],
        skill={
            "held-out loss before": outcome.curve[0]["loss"],
            "held-out loss after": outcome.best["loss"],
        },
        curve=outcome.curve,
        unmeasured=["Skill on other storms: the held-out scans share theirs with the taught ones."],
    )
    save_weights(network, target)
    save_card(card, target)
    return card


def _with_fixed_norms(network: nn.Module, scenes: Tensor, labels: Tensor) -> Tensor:
    """A few small batches would spoil the batch norms' running statistics."""
    return cross_entropy(network.eval(), scenes, labels)
