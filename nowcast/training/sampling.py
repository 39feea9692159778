"""Random windows from packed cases, drawn toward storms and spread over events."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from nowcast.case import Kind
from nowcast.errors import InputError
from nowcast.forecasting.tasks import TASKS
from nowcast.training.packs import FULL_SCALE, NO_DATA, Pack

_CENTRES_A_CASE = 2000
_PICTURE_WEIGHT = 0.15  # cases recovered from pictures are smooth, and would otherwise dominate
_INTENSE: dict[Kind, float] = {"radar": 38 / 70, "satellite": 80 / 125}
_LONGEST_STEP_MINUTES: dict[Kind, float] = {"radar": 10, "satellite": 60}


@dataclass(frozen=True)
class _View:
    """How a window is cut: `axes` maps its pixels to the case's, and it drifts each step."""

    axes: np.ndarray
    drift_px: np.ndarray
    stride: int = 1
    gain: float = 1.0
    zoom: float = 1.0


class Sampler:
    """`event_draws` counts how often bagging drew each event; without it, each counts once."""

    def __init__(
        self,
        packs: Sequence[Pack],
        kind: Kind,
        size: int,
        event_draws: Mapping[str, int] | None = None,
    ) -> None:
        self.kind, self.size, self.task = kind, size, TASKS[kind]
        self.packs = [pack for pack in packs if len(pack.slots) > self.task.history]
        if not self.packs:
            raise InputError(f"Training needs cases of at least {self.task.history + 1} scans.")
        event_pixels: Counter[str] = Counter()
        for pack in self.packs:
            event_pixels[pack.entry.event] += pack.codes().size
        self.centres, chances = [], []
        for pack in self.packs:
            centres, interest = self._candidates(pack)
            weight = pack.codes().size / event_pixels[pack.entry.event] ** 0.6
            weight *= _PICTURE_WEIGHT if pack.entry.picture_derived else 1
            weight *= 1 if event_draws is None else event_draws.get(pack.entry.event, 0)
            self.centres.append(centres)
            chances.append(weight * interest / max(interest.mean(), 1e-3) ** 0.6)
        self.cumulative = np.concatenate(chances).cumsum()
        if not self.cumulative[-1] > 0:
            raise InputError("These cases hold no data to train on.")

    def _candidates(self, pack: Pack) -> tuple[np.ndarray, np.ndarray]:
        codes = pack.codes()
        limits = (len(pack.slots), *codes.shape[1:])
        centres = np.random.default_rng(0).integers(0, limits, (_CENTRES_A_CASE, 3))
        scans = pack.slots[centres[:, 0]]
        found = codes[scans, centres[:, 1], centres[:, 2]]
        strength = found / FULL_SCALE / _INTENSE[self.kind]
        interest = 0.02 + (strength > 0.4) + 4 * (strength > 1)
        return centres, interest * (found != NO_DATA) * (scans >= 0)

    def batch(
        self, rng: np.random.Generator, count: int, leads: Sequence[int], augment: bool = True
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Frames and validity (count, history + leads, size, size), and each window's spacing."""
        windows = [self._window(rng, leads, augment) for _ in range(count)]
        frames, valid, spacing = (torch.from_numpy(np.stack(x)) for x in zip(*windows, strict=True))
        return frames, valid.float(), spacing.float()

    def _window(
        self, rng: np.random.Generator, leads: Sequence[int], augment: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        drawn = int(np.searchsorted(self.cumulative, rng.random() * self.cumulative[-1], "right"))
        number, candidate = divmod(drawn, _CENTRES_A_CASE)
        pack, (slot, *centre) = self.packs[number], self.centres[number][candidate]
        view = self._random_view(rng, pack) if augment else _View(np.eye(2), np.zeros(2))
        latest = len(pack.slots) - 1 - view.stride * self.task.steps
        issue = max(min(slot, latest), view.stride * (self.task.history - 1))
        codes = pack.codes()
        margin = np.minimum(self.size // 3, np.array(codes.shape[1:]) // 2)
        middle = np.clip(centre + rng.integers(-40, 41, 2), margin, codes.shape[1:] - margin)
        offsets = np.indices((self.size, self.size)) - self.size // 2
        places = np.rint(np.tensordot(view.axes, offsets, 1)).astype(int) + middle[:, None, None]
        steps = [*range(1 - self.task.history, 1), *leads]
        window = np.full((len(steps), self.size, self.size), NO_DATA, np.uint8)
        for frame, step in zip(window, steps, strict=True):
            at = issue + view.stride * step
            if at < len(pack.slots) and pack.slots[at] >= 0:
                drift = np.rint(view.drift_px * step).astype(int)[:, None, None]
                _cut(codes[pack.slots[at]], places + drift, frame)
        valid = window != NO_DATA
        values = np.minimum(window * valid * np.float32(view.gain / FULL_SCALE), 1.1)
        spacing = self.task.spacing(pack.step_minutes * view.stride, pack.pixel_km * view.zoom)
        return values, valid, np.array(spacing)

    def _random_view(self, rng: np.random.Generator, pack: Pack) -> _View:
        fitting = (len(pack.slots) - 1) // (self.task.history + self.task.steps - 1)
        widest = max(1, min(fitting, round(_LONGEST_STEP_MINUTES[self.kind] / pack.step_minutes)))
        stride = int(1 + rng.random() ** 2 * widest)
        angle, zoom, gain = int(rng.integers(4)) * np.pi / 2, 1.0, 1.0
        drift: np.ndarray = np.zeros(2)
        if self.kind == "satellite":
            # Cloud moves a pixel or less a step, which resampling would blur.
            gain, drift = rng.uniform(0.8, 1.2), rng.integers(-2, 3, 2) * float(rng.random() < 0.2)
        elif rng.random() < 0.5:  # the rest keep the pixels and values that forecasts will meet
            angle, zoom = rng.uniform(0, 2 * np.pi), np.exp(rng.uniform(-0.35, 0.35))
            gain, drift = rng.uniform(0.92, 1.15), rng.uniform(-2, 2, 2) * (rng.random() < 0.35)
        rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        return _View(zoom * rotation * [1, rng.choice([-1, 1])], drift, stride, gain, zoom)


def _cut(scan: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    rows, columns = places
    inside = (rows >= 0) & (rows < scan.shape[0]) & (columns >= 0) & (columns < scan.shape[1])
    np.copyto(out, scan.take(rows * scan.shape[1] + columns, mode="clip"), where=inside)
