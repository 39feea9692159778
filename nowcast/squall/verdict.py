"""One probability from the rule and the network, and a yes or no that doesn't flicker."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from nowcast.caching import BoundedCache, digest
from nowcast.case import MINUTE
from nowcast.errors import InputError
from nowcast.forecasting.cards import all_cards, model_path, user_model_path
from nowcast.squall.geometry import Band, find_bands, rule_margin
from nowcast.squall.scans import Analysis

BLEND, RULE, NETWORK = "blend", "rule", "vgg"
ON_PROBABILITY, ON_MINUTES = 0.5, 5
OFF_PROBABILITY, OFF_MINUTES = 0.4, 15
# After this long without a scan, the next one is judged on its own.
MEMORY_MINUTES = 35

# The rule as log odds: even at its limits, and 9 to 1 for a band that passes them by a half.
_RULE_SLOPE = 5.4
# Neither is ever taken to be surer than this, so that either can be outvoted.
_SUREST = 0.98


@dataclass(frozen=True)
class Evidence:
    """What one scan shows."""

    bands: list[Band]
    network_probability: float

    @property
    def nbytes(self) -> int:
        return 200 + sum(
            band.surroundings.nbytes + 3 * band.pixels[0].nbytes for band in self.bands
        )


_SEEN: BoundedCache[Evidence] = BoundedCache(64)


@dataclass(frozen=True)
class Detector:
    weights: Path
    network_share: float  # of the log odds; the rest is the rule's

    @classmethod
    def named(cls, model: str | Path | None = None) -> "Detector":
        """`blend` (the default), `rule`, or a network alone: `vgg`, a user's, or its weights."""
        shares = {BLEND: 0.5, RULE: 0.0, NETWORK: 1.0}
        if isinstance(model, Path):
            return cls(model, 1.0)
        if (model or BLEND).lower() in shares:
            return cls(model_path("squall", NETWORK), shares[(model or BLEND).lower()])
        names = dict.fromkeys([*shares, *(card.name for card in all_cards("squall"))])
        if model not in names:
            raise InputError(
                f"No squall-line model is called '{model}'; choose {', '.join(names)}."
            )
        return cls(user_model_path("squall", str(model)), 1.0)

    @property
    def version(self) -> int:
        try:
            return self.weights.stat().st_mtime_ns
        except OSError as error:
            raise InputError(f"The weights {self.weights.name} are missing.") from error

    def examine(self, frame: np.ndarray) -> Evidence:
        """`frame` is dBZ at 2.5 km."""
        return Evidence(find_bands(frame), self._by_network(frame, 1.0))

    def glance(self, frame: np.ndarray) -> Evidence:
        """Gives the same `probability`, but runs the network only as far as can change that."""
        bands = find_bands(frame)
        matters = bands and self.network_share
        return Evidence(bands, self._by_network(frame, _SUREST) if matters else 0.0)

    def _by_network(self, frame: np.ndarray, enough: float) -> float:
        from nowcast.squall.classifier import line_probability, scaled_echo, shared_network

        network = shared_network(self.weights, self.version)
        return line_probability(network, scaled_echo(frame), enough)

    def recall(self, scan: np.ndarray, analysis: Analysis) -> Evidence | None:
        """Like `examine`, for a scan on the case's own grid, and remembered. None for an outage."""
        if np.isnan(scan).all():
            return None
        key = digest(scan), analysis.factor, self.weights, self.version
        return _SEEN.get(key, lambda: self.examine(analysis.resample(scan)))

    def probability(self, evidence: Evidence | None) -> float:
        """Zero without a band, since a line that can't be pointed to is none; NaN without data."""
        if evidence is None:
            return np.nan
        if not evidence.bands:
            return 0.0
        by_rule = expit(_RULE_SLOPE * np.log(rule_margin(evidence.bands)))
        odds = logit(np.clip([evidence.network_probability, by_rule], 1 - _SUREST, _SUREST))
        return float(expit(odds @ [self.network_share, 1 - self.network_share]))


def steady_verdict(times: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Yes once the probability has stayed high for a while, and no once it has stayed low.

    Each answer uses earlier scans only. A scan with no recent one before it is judged alone.
    """
    verdict = np.zeros(len(times), bool)
    is_line, last_seen, contrary_since = False, -np.inf, np.inf
    for index, (minute, chance) in enumerate(
        zip((times - times[0]) / MINUTE, probability, strict=True)
    ):
        if minute - last_seen > MEMORY_MINUTES:
            is_line, contrary_since = chance >= ON_PROBABILITY, np.inf
        if not np.isnan(chance):
            last_seen = minute
            contrary = chance < OFF_PROBABILITY if is_line else chance >= ON_PROBABILITY
            contrary_since = min(contrary_since, minute) if contrary else np.inf
            # Half a minute of slack, since scans are not stamped exactly a step apart.
            if minute - contrary_since + 0.5 >= (OFF_MINUTES if is_line else ON_MINUTES):
                is_line, contrary_since = not is_line, np.inf
        verdict[index] = is_line
    return verdict


def runs_of(flags: np.ndarray) -> list[tuple[int, int]]:
    """The first and last index of each run of true values."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], np.asarray(flags, int), [0]])))
    return [(int(first), int(stop) - 1) for first, stop in edges.reshape(-1, 2)]
