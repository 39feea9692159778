"""Which lagged series drive a target: multivariate transfer entropy against surrogates."""

from dataclasses import dataclass

import numpy as np

BLOCKS = 48
SURROGATES = 499
SIGNIFICANCE = 0.005  # for each node, so under 5 % for a graph of nine
# With tens of thousands of pixels any misfit is significant; this is 0.4 % of the variance left.
LEAST_ENTROPY = 0.002
MOST_PARENTS = 8
FEWEST_SAMPLES = 5 * BLOCKS
_TILE = 16


@dataclass(frozen=True)
class Parent:
    candidate: int
    entropy_nats: float  # given all the other parents
    p_value: float


def find_parents(target: np.ndarray, candidates: np.ndarray) -> list[Parent]:
    """The columns of `candidates` (sample, candidate) that drive `target` (sample).

    Gaussian transfer entropy, TE(X -> Y | Z) = ln(var(Y | Z) / var(Y | X, Z)) / 2. The best
    candidate joins while it beats the best candidate of block-shuffled surrogates; then parents
    that the others make needless leave. Samples that depend on each other must be adjacent, as
    blocks are runs of them.
    """
    if len(target) < FEWEST_SAMPLES:
        return []
    test = _Test(target, candidates)
    chosen: list[int] = []
    while len(chosen) < MOST_PARENTS:
        others = [c for c in range(candidates.shape[1]) if c not in chosen]
        if not (best := test.best_of(others, given=chosen)):
            break
        chosen.append(best.candidate)
    while True:
        kept = [test.best_of([c], given=[o for o in chosen if o != c]) for c in chosen]
        if None not in kept:
            return [parent for parent in kept if parent]
        del chosen[kept.index(None)]


def in_tile_order(mask: np.ndarray, most: int) -> tuple[np.ndarray, ...]:
    """Indices of up to `most` true points of (..., y, x), sorted so that a run is one place."""
    found = np.flatnonzero(mask)
    chosen = np.random.default_rng(0).choice(found, min(most, len(found)), replace=False)
    points = np.unravel_index(np.sort(chosen), mask.shape)
    order = np.lexsort((points[-1] // _TILE, points[-2] // _TILE))
    return tuple(axis[order] for axis in points)


class _Test:
    def __init__(self, target: np.ndarray, candidates: np.ndarray) -> None:
        count = len(target) // BLOCKS * BLOCKS
        series = np.vstack([candidates[:count].T, target[:count]]).astype(float)
        series -= series.mean(axis=1, keepdims=True)
        series /= np.maximum(series.std(axis=1, keepdims=True), 1e-6)
        self.covariance = series @ series.T / count
        self.series = series.astype(np.float32)
        orders = np.tile(np.arange(BLOCKS), (SURROGATES + 1, 1))
        orders[1:] = np.random.default_rng(0).permuted(orders[1:], axis=1)
        self.orders = orders  # the first is the data's own

    def best_of(self, tried: list[int], given: list[int]) -> Parent | None:
        """The significant candidate with the most transfer entropy."""
        rows = [*tried, -1]
        cross = self.covariance[np.ix_(given, rows)]
        slopes = np.linalg.solve(self.covariance[np.ix_(given, given)], cross)
        left = self.covariance[np.ix_(rows, rows)] - cross.T @ slopes
        variance = np.diag(left)
        explained = left[-1, :-1] ** 2 / np.maximum(variance[:-1] * variance[-1], 1e-18)
        entropy = -0.5 * np.log1p(-np.minimum(explained, 1 - 1e-9))
        entropy[np.minimum(variance[:-1], variance[-1]) < 1e-6] = 0
        if not (entropy >= LEAST_ENTROPY).any():
            return None
        residuals = self.series[rows] - slopes.T.astype(np.float32) @ self.series[given]
        p_values = self._p_values(residuals[:-1], residuals[-1])
        passed = np.where(p_values <= SIGNIFICANCE, entropy, 0)
        best = int(passed.argmax())
        if passed[best] < LEAST_ENTROPY:
            return None
        return Parent(tried[best], float(entropy[best]), float(p_values[best]))

    def _p_values(self, sources: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Against the best of all sources in each surrogate, which allows for trying so many.

        Every series varies most in the same cores, which a shuffle undoes. The covariance is
        therefore divided by its spread over blocks, or the surrogates would be too easy to beat.
        """
        pairs = sources.reshape(len(sources), BLOCKS, -1) @ target.reshape(BLOCKS, -1).T
        products = pairs[:, self.orders, np.arange(BLOCKS)]  # (source, surrogate, block)
        score = np.abs(products.sum(axis=-1)) / np.sqrt((products**2).sum(axis=-1) + 1e-12)
        beaten_by = (score[:, 1:].max(axis=0) >= score[:, :1]).sum(axis=1)
        return (beaten_by + 1) / (SURROGATES + 1)
