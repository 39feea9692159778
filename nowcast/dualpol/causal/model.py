"""The structural causal model: each node is a linear function of its parents in the graph."""

from dataclasses import dataclass

import numpy as np

from nowcast.dualpol.causal.association import RegionRadius, region_radius
from nowcast.dualpol.causal.discovery import FEWEST_SAMPLES, find_parents
from nowcast.dualpol.causal.dynamics import Examples, examples_of
from nowcast.dualpol.causal.history import History, Node


@dataclass(frozen=True)
class Link:
    source: Node
    target: Node
    lag_steps: int
    from_neighbours: bool
    coefficient: float
    entropy_nats: float
    p_value: float


@dataclass(frozen=True)
class CausalModel:
    history: History
    radius: RegionRadius
    examples: Examples
    links: tuple[Link, ...]
    coefficients: np.ndarray  # (target, lag, scope, source)

    @property
    def is_fitted(self) -> bool:
        """With too little echo to learn from, the model only carries the echo along."""
        return self.examples.following.shape[1] >= FEWEST_SAMPLES

    @property
    def nbytes(self) -> int:
        return self.history.values.nbytes + self.examples.past.nbytes

    def step(self, past: np.ndarray) -> np.ndarray:
        return np.tensordot(self.coefficients, past, 3)

    def drivers_of_zh(self) -> set[Node]:
        """The nodes from which a path leads to ZH."""
        found = {node for node in self.history.nodes if node.variable == "ZH"}
        while more := {link.source for link in self.links if link.target in found} - found:
            found |= more
        return found


def fit_causal_model(history: History) -> CausalModel:
    radius = region_radius(_rain_total(history))
    examples = examples_of(history, radius.pixels)
    candidates, shape = examples.candidates, examples.past.shape[:3]
    coefficients = np.zeros((len(history.nodes), *shape), np.float32)
    found = []
    for target, values in enumerate(examples.following):
        parents = find_parents(values, candidates)
        chosen = [parent.candidate for parent in parents]
        if chosen:
            # No intercept: clear air stays clear, and a departure from ZH's values fades.
            solved = np.linalg.lstsq(candidates[:, chosen].astype(float), values, rcond=None)[0]
            coefficients[target].flat[chosen] = solved
        elif target < len(history.levels):
            coefficients[target, 0, 0, target] = 1
        found += [(target, np.unravel_index(p.candidate, shape), p) for p in parents]
    coefficients = _stable(coefficients)
    links = tuple(
        Link(
            history.nodes[source],
            history.nodes[target],
            int(lag) + 1,
            bool(scope),
            float(coefficients[target, lag, scope, source]),
            parent.entropy_nats,
            parent.p_value,
        )
        for target, (lag, scope, source), parent in found
    )
    return CausalModel(history, radius, examples, links, coefficients)


def _rain_total(history: History) -> np.ndarray:
    """The column maximum's rain, summed over the scans, on a decibel scale."""
    column = np.fmax.reduce(history.zh, axis=1)
    total = np.nansum(10 ** (column / 16) - 1, axis=0)
    return np.where(np.isnan(column[-1]), np.nan, 16 * np.log10(1 + total / len(column)))


def _stable(coefficients: np.ndarray) -> np.ndarray:
    """Damp a model under which wide echo would grow without end, as young storms suggest."""
    nodes, lags = coefficients.shape[:2]
    companion = np.eye(nodes * lags, k=-nodes)
    companion[:nodes] = coefficients.sum(axis=2).reshape(nodes, -1)
    growth = max(np.abs(np.linalg.eigvals(companion)).max(), 1)
    return (coefficients / growth ** np.arange(1, lags + 1)[:, None, None]).astype(np.float32)
