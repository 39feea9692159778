"""Training in several processes under torchrun. Alone, each function does the obvious thing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist
from torch import Tensor, nn

from nowcast.forecasting.device import best_device


@contextmanager
def joined() -> Iterator[None]:
    """Join the process group that torchrun describes in the environment, if there is one."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    if best_device().type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    dist.init_process_group("nccl" if best_device().type == "cuda" else "gloo")
    try:
        yield
    finally:
        dist.destroy_process_group()


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def from_leader(value: float) -> float:
    """The first process's value, so that all take the same decisions."""
    if not dist.is_initialized():
        return value
    shared = torch.tensor(value, dtype=torch.float64, device=_device())
    dist.broadcast(shared, 0)
    return shared.item()


def share_weights(network: nn.Module) -> None:
    if dist.is_initialized():
        for tensor in network.state_dict().values():
            dense = tensor.contiguous()
            dist.broadcast(dense, 0)
            tensor.copy_(dense)


def average_gradients(network: nn.Module) -> None:
    if not dist.is_initialized():
        return
    gradients: list[Tensor] = [p.grad for p in network.parameters() if p.grad is not None]
    flat = torch.cat([gradient.flatten() for gradient in gradients])
    dist.all_reduce(flat)
    parts = (flat / dist.get_world_size()).split([gradient.numel() for gradient in gradients])
    for gradient, part in zip(gradients, parts, strict=True):
        gradient.copy_(part.view(gradient.shape))


def _device() -> torch.device:
    return best_device() if dist.get_backend() == "nccl" else torch.device("cpu")
