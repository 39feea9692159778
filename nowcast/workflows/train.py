"""`nowcast train`: from a folder of cases to a model in the user's list."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from nowcast.case import kind_of
from nowcast.errors import InputError
from nowcast.forecasting.calibration import calibration_path
from nowcast.forecasting.cards import Card, save_card, user_model_path
from nowcast.forecasting.registry import get_model, is_reserved
from nowcast.forecasting.weights import save_weights
from nowcast.io.folders import CaseEntry
from nowcast.io.opening import open_case
from nowcast.networks.layers import SIDE_MULTIPLE
from nowcast.squall.training import train_classifier
from nowcast.storage import atomic_path
from nowcast.training import cluster
from nowcast.training.calibrating import fit_calibration
from nowcast.training.events import split_by_event
from nowcast.training.loop import Plan, Progress
from nowcast.training.nowcaster import Recipe, train_nowcaster, write_up
from nowcast.training.packs import pack_case

SQUALL_NETWORK = "vgg"


@dataclass(frozen=True)
class Job:
    folder: Path
    plan: Plan
    model: str | None = None
    name: str | None = None
    provider: str | None = None
    from_scratch: bool = False
    batch: int = 8
    crop_px: int = 160
    validation_windows: int = 256

    def __post_init__(self) -> None:
        if self.crop_px < 2 * SIDE_MULTIPLE or self.crop_px % SIDE_MULTIPLE or self.batch < 1:
            raise InputError("The crop must be 64, 96, 128, ... pixels, and the batch at least 1.")


@dataclass(frozen=True)
class Result:
    card: Card
    weights: Path
    improved: bool


def train(job: Job, command: str, progress: Progress) -> Result | None:
    """Under torchrun every process calls this; the first saves the model and gets the result."""
    training, validation = split_by_event(job.folder, job.provider)
    if job.model == SQUALL_NETWORK:
        weights = _new_weights("squall", job.name, SQUALL_NETWORK)
        card = train_classifier(training, validation, job.plan, weights, command, progress)
        return Result(card, weights, improved=True)
    with open_case(training[0].path) as first:
        kind = kind_of(first)
    parent = get_model(job.model, kind)
    if parent.weights is None or parent.card is None:
        raise InputError(f"{parent.name} has no weights to train; choose a network.")
    weights = _new_weights(kind, job.name, parent.name)
    name = weights.stem.removeprefix(f"{kind}-")
    settings = job.from_scratch, job.batch, job.crop_px, job.validation_windows
    recipe = Recipe(kind, parent.weights, job.plan, *settings)
    packs = [
        [pack_case(e, kind, parent.card.pixel_km) for e in side] for side in (training, validation)
    ]
    with cluster.joined():
        trained = train_nowcaster(recipe, packs[0], packs[1], progress)
        if cluster.rank():
            return None
    if job.from_scratch and not trained.improved:
        raise InputError("The network learned nothing, so it wasn't saved; train for longer.")
    card = write_up(recipe, trained, packs[0], name, command)
    save_card(card, weights)
    save_weights(trained.network, weights)
    if kind == "radar":
        _calibrate(name, validation)
    for checkpoint in trained.checkpoints:
        checkpoint.unlink(missing_ok=True)
    return Result(card, weights, trained.improved)


def _new_weights(task: str, name: str | None, parent: str) -> Path:
    """Where the new model goes. An earlier one is never overwritten."""
    if name is None:
        stem = f"my-{parent.removeprefix('my-')}"
        paths = (user_model_path(task, f"{stem}-{n}" if n > 1 else stem) for n in count(1))
        return next(path for path in paths if not path.exists())
    if is_reserved(name) or name == SQUALL_NETWORK or user_model_path(task, name).exists():
        raise InputError(f"There is a model named '{name}' already; choose another with --name.")
    return user_model_path(task, name)


def _calibrate(name: str, validation: Sequence[CaseEntry]) -> None:
    model = get_model(name, "radar")
    fit_calibration(model, (open_case(entry.path) for entry in validation)).save(model.calibration)


def export(result: Result, folder: Path) -> Path:
    """Copy a model's files, laid out as in the data folder, to take them to another computer."""
    calibration = calibration_path(result.card.task, result.card.name)
    for source in (result.weights, result.weights.with_suffix(".json"), calibration):
        if source.exists():
            with atomic_path(folder / source.parent.name / source.name) as draft:
                shutil.copyfile(source, draft)
    return folder / result.weights.parent.name / result.weights.name
