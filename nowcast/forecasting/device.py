"""Which processor runs the networks, and in which precision."""

import functools
from contextlib import AbstractContextManager

import torch


@functools.cache
def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def describe_device() -> str:
    device = best_device()
    if device.type == "cuda":
        return f"CUDA ({torch.cuda.get_device_name(device)})"
    return device.type.upper()


def fast_precision(device: torch.device, allowed: bool = True) -> AbstractContextManager[object]:
    """Convolutions in bfloat16 where the hardware computes it; emulating it would be slower."""
    if device.type == "cuda":
        return torch.autocast(
            "cuda", torch.bfloat16, allowed and torch.cuda.is_bf16_supported(False)
        )
    features = torch.cpu.get_capabilities()
    native = device.type == "cpu" and any(map(features.get, ("avx512_bf16", "amx_bf16")))
    return torch.autocast("cpu", torch.bfloat16, allowed and native)
