"""Networks with their weights, loaded once and shared by every user of the process."""

import functools
from pathlib import Path

import torch
from torch import nn

from nowcast.errors import InputError
from nowcast.forecasting.cards import load_card
from nowcast.forecasting.device import best_device
from nowcast.forecasting.registry import Model
from nowcast.forecasting.weights import load_weights
from nowcast.networks.catalogue import ARCHITECTURES


def build_network(weights: Path) -> nn.Module:
    """The untrained network that the card of these weights describes."""
    card = load_card(weights)
    try:
        return ARCHITECTURES[card.architecture](**card.config)
    except (KeyError, TypeError) as error:
        raise InputError(f"The card of {card.name} describes no known network.") from error


def trained_network(model: Model) -> nn.Module:
    return _loaded(model.weights, model.version)


@functools.lru_cache(maxsize=24)
def _loaded(weights: Path, version: str) -> nn.Module:
    network = build_network(weights)
    load_weights(network, weights)
    for parameter in network.parameters():
        if parameter.ndim == 4:
            parameter.data = parameter.data.contiguous(memory_format=torch.channels_last)
    return network.to(best_device()).eval()
