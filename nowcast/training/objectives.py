"""What a nowcasting network learns, for radar and satellite alike."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from nowcast.case import Kind
from nowcast.forecasting.device import fast_precision
from nowcast.forecasting.tasks import TASKS
from nowcast.motion.flow import estimate_flow
from nowcast.networks.steered import Past, Steered
from nowcast.training.loop import Objective
from nowcast.training.losses import distribution_loss, field_loss, squared_loss
from nowcast.training.sampling import Sampler
from nowcast.verification.continuous import psnr_db, similarity_sum

_VALIDATION_BATCH = 4


def nowcast_objective(
    network: nn.Module, training: Sampler, validation: Sampler, batch: int, validation_windows: int
) -> Objective:
    kind = training.kind

    def draw(rng: np.random.Generator) -> list[Tensor]:
        leads = _training_leads(network, kind, rng)
        return [*training.batch(rng, batch, leads), torch.tensor(leads)]

    def loss(network: nn.Module, *tensors: Tensor) -> Tensor:
        return _judge(network, kind, *tensors)[0]

    return Objective(draw, loss, lambda net: validate(net, validation, validation_windows))


def _training_leads(network: nn.Module, kind: Kind, rng: np.random.Generator) -> list[int]:
    """`steered` pays for each lead separately, so it learns more from many windows with a few."""
    usual = np.arange(1, TASKS[kind].steps + 1)
    if not isinstance(network, Steered):
        return usual.tolist()
    bands = np.array_split(usual, 3)
    if network.reach > len(usual) and rng.random() < 0.5:
        bands.append(np.arange(len(usual), network.reach) + 1)
    return [int(rng.choice(band)) for band in bands]


def _judge(
    network: nn.Module, kind: Kind, frames: Tensor, valid: Tensor, spacing: Tensor, leads: Tensor
) -> tuple[Tensor, Tensor]:
    """The loss, and the forecast as one field."""
    history = TASKS[kind].history
    seen, truth = frames[:, :history], frames[:, history:]
    covered, observed = valid[:, :history], valid[:, history:]
    if not isinstance(network, Steered):
        field = network(seen)
        return field_loss(field, truth, observed, kind), field
    with fast_precision(frames.device, allowed=False):
        flow = estimate_flow(seen, covered)
    forecast = network(Past(seen, covered, flow, spacing), leads.tolist())
    loss, field = distribution_loss(forecast, truth, observed, kind), forecast.mean()
    if kind == "satellite":  # where the mean is what is shown
        loss = loss + squared_loss(field, truth, observed * covered[:, -1:], spacing)
    return loss, field


@torch.no_grad()
def validate(network: nn.Module, sampler: Sampler, windows: int) -> dict[str, float]:
    """Loss and errors, in the field's own unit, on the same unaugmented windows every time."""
    task, device = sampler.task, next(network.parameters()).device
    rng, leads = np.random.default_rng(0), range(1, task.steps + 1)
    sums = np.zeros(6)
    for _ in range(max(1, windows // _VALIDATION_BATCH)):
        tensors = (*sampler.batch(rng, _VALIDATION_BATCH, leads, False), torch.tensor(leads))
        frames, valid, *rest = (tensor.to(device) for tensor in tensors)
        with fast_precision(device):
            loss, field = _judge(network, sampler.kind, frames, valid, *rest)
        truth = frames.where(valid > 0, torch.nan)[:, task.history :]
        pair = [task.scaling.from_unit(x.clamp(min=0).cpu().numpy()) for x in (field, truth)]
        error = np.abs(pair[0] - pair[1], dtype=float)[np.isfinite(pair[1])]
        sums[:4] += error.size, loss.item() * error.size, error.sum(), np.square(error).sum()
        if sampler.kind == "satellite":
            sums[4:] += _similarity(pair)
    mean_loss, mae, mse = (sums[1:4] / max(sums[0], 1)).tolist()
    figures = {"loss": mean_loss, "mae": mae, "mse": mse}
    if sums[5]:
        figures |= {"psnr": float(psnr_db(np.array(mse))), "ssim": float(sums[4] / sums[5])}
    return figures


def _similarity(pair: Sequence[np.ndarray]) -> np.ndarray:
    forecasts, truths = (frames.reshape(-1, *frames.shape[-2:]) for frames in pair)
    return np.sum(list(map(similarity_sum, forecasts, truths)), axis=0)
