"""The paper's baselines. Each learns one step from the same examples, with no graph."""

from collections.abc import Callable

import numpy as np
import torch
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from torch import nn

from nowcast.dualpol.causal.dynamics import Examples, Step
from nowcast.networks.causal_rivals import StepLSTM, StepMLP
from nowcast.training.loop import Objective, Plan, fit

Regressor = Callable[[np.ndarray], np.ndarray]
_PLAN = Plan(steps=300, rate=0.01, half_precision=False)
_BATCH, _LANDMARKS = 256, 150


def _kernel_regression(past: np.ndarray, change: np.ndarray) -> Regressor:
    """Kernel ridge regression with a Gaussian kernel, through 150 landmarks."""
    kernel = Nystroem(gamma=0.2 / past[0].size, n_components=_LANDMARKS, random_state=0)
    fitted = make_pipeline(kernel, Ridge(0.1)).fit(past.reshape(len(past), -1), change)
    return lambda given: fitted.predict(given.reshape(len(given), -1)).reshape(len(given), -1)


def _mlp(past: np.ndarray, change: np.ndarray) -> Regressor:
    return _trained(lambda: StepMLP(past.shape[1], past.shape[2], change.shape[1]), past, change)


def _lstm(past: np.ndarray, change: np.ndarray) -> Regressor:
    return _trained(lambda: StepLSTM(past.shape[2], change.shape[1]), past, change)


def _trained(build: Callable[[], nn.Module], past: np.ndarray, change: np.ndarray) -> Regressor:
    """The last fifth of the examples, a district of their own, picks the best weights."""
    inputs, targets = torch.from_numpy(past), torch.from_numpy(change)
    split = len(inputs) * 4 // 5

    def batch(rng: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
        chosen = rng.integers(split, size=_BATCH)
        return inputs[chosen], targets[chosen]

    def loss(network: nn.Module, given: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        return (network(given) - wanted).square().mean()

    def validate(network: nn.Module) -> dict[str, float]:
        device = next(network.parameters()).device
        return {"loss": float(loss(network, inputs[split:].to(device), targets[split:].to(device)))}

    torch.manual_seed(0)
    network = build()
    fit(network, Objective(batch, loss, validate), _PLAN)
    network.requires_grad_(False)
    return lambda given: network(torch.from_numpy(given)).numpy()


RIVALS = {"Kernel regression": _kernel_regression, "MLP": _mlp, "LSTM": _lstm}


def rival_step(name: str, examples: Examples) -> Step:
    spread = examples.following.std(axis=1, keepdims=True) + 1e-3

    def scaled(past: np.ndarray) -> np.ndarray:
        """To (sample, lag, scope x node), oldest first."""
        by_lag = (past[::-1] / spread).reshape(len(past), -1, past.shape[-1])
        return np.ascontiguousarray(by_lag.transpose(2, 0, 1))

    change = (examples.following - examples.past[0, 0]) / spread
    regressor = RIVALS[name](scaled(examples.past), np.ascontiguousarray(change.T))
    return lambda past: past[0, 0] + regressor(scaled(past)).T * spread
