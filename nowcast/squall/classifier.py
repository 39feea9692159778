"""The paper's network on scans of any size."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np
import torch
from torch import nn

from nowcast.forecasting.cards import load_card
from nowcast.forecasting.device import best_device
from nowcast.forecasting.weights import load_weights
from nowcast.networks.squall_vgg import SIZE, SquallVGG

# Providers differ most in weak echo and in how they mark no data, so the network sees neither.
FLOOR_DBZ, SPAN_DBZ, CEILING_DBZ = 30.0, 20.0, 55.0
# 250 km, so that one tile or another holds enough of any line to tell.
_OVERLAP_PIXELS = 100


def load_network(weights: Path) -> nn.Module:
    network = SquallVGG(**load_card(weights).config)
    load_weights(network, weights)
    return network.eval()


@lru_cache(maxsize=4)
def shared_network(weights: Path, version: int) -> nn.Module:
    """One copy for all callers; `version` tells retrained weights from those they replace."""
    return load_network(weights).to(best_device())


def scaled_echo(frame: np.ndarray) -> np.ndarray:
    """The network's view of a scan of dBZ, cropped to the echo that it can see."""
    scaled = (np.nan_to_num(frame).clip(FLOOR_DBZ, CEILING_DBZ) - FLOOR_DBZ) / SPAN_DBZ
    rows, columns = np.flatnonzero(scaled.any(1)), np.flatnonzero(scaled.any(0))
    if not rows.size:
        return scaled[:1, :1]
    return scaled[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def tiles_of(echo: np.ndarray) -> Iterator[np.ndarray]:
    """Overlapping 360 x 360 tiles; an echo that fits in one lies at its centre."""
    spare = [max(0, SIZE - side) for side in echo.shape]
    padded = np.pad(echo, [(extra // 2, extra - extra // 2) for extra in spare])
    starts = (
        np.linspace(0, side - SIZE, 1 + -(-(side - SIZE) // (SIZE - _OVERLAP_PIXELS)), dtype=int)
        for side in padded.shape
    )
    for top, left in product(*starts):
        yield padded[top : top + SIZE, left : left + SIZE]


@torch.no_grad()
def line_probability(network: nn.Module, echo: np.ndarray, enough: float = 1.0) -> float:
    """The highest probability over the tiles of a `scaled_echo`, or the first that is `enough`."""
    device, highest = next(network.parameters()).device, 0.0
    for tile in filter(np.any, tiles_of(echo)):
        logits = network(torch.tensor(tile, dtype=torch.float32, device=device)[None, None])
        highest = max(highest, logits.float().softmax(1)[0, 1].item())
        if highest >= enough:
            break
    return highest
