"""Weights on disk: safetensors only, so loading them runs no code."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from nowcast.errors import InputError
from nowcast.storage import atomic_path


def load_weights(network: nn.Module, path: Path) -> None:
    try:
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path.name} is missing or is not a safetensors file.") from error
    except RuntimeError as error:
        raise InputError(f"{path.name} doesn't fit the network that its card describes.") from error


def save_weights(network: nn.Module, path: Path) -> None:
    """Matrices and kernels are kept in half precision, which halves the file."""
    tensors = {
        name: (tensor.half() if tensor.ndim > 1 and tensor.is_floating_point() else tensor)
        .contiguous()
        .cpu()
        for name, tensor in network.state_dict().items()
    }
    with atomic_path(path) as draft:
        save_file(tensors, draft)
