"""Labelled scans to learn from, and batches in which only the shape tells the label."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage

from nowcast.case import step_minutes
from nowcast.io.folders import CaseEntry
from nowcast.io.opening import open_case
from nowcast.networks.squall_vgg import SIZE
from nowcast.squall.classifier import scaled_echo
from nowcast.squall.geometry import find_bands, rule_margin
from nowcast.squall.scans import Analysis, each_frame

_EVERY_MINUTES = 10
_SMOOTHING_SCANS = 5
# A mosaic nearly always holds a line somewhere, which would tie the label to the provider.
_WINDOW_PIXELS, _WINDOWS = 208, 2
# Between these margins the rule's answer is a matter of a pixel or two, and is left out.
NO_LINE_MARGIN, LINE_MARGIN = 0.9, 1.25
_SHUFFLE_PIXELS = 12
_CLEARANCE_PIXELS = 8


@dataclass(frozen=True, eq=False)
class Example:
    echo: np.ndarray  # from `scaled_echo`
    is_line: bool
    source: str
    event: str

    @classmethod
    def of(cls, frame: np.ndarray, is_line: bool, source: str, event: str) -> "Example":
        return cls(scaled_echo(frame).astype(np.float16), bool(is_line), source, event)


def rule_examples(entry: CaseEntry, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, bool]]:
    """A case's scans at 2.5 km, each with the median of the rule over the 40 minutes around it."""
    with open_case(entry.path) as case:
        analysis = Analysis(case)
        stride = max(1, round(_EVERY_MINUTES / (step_minutes(case) or _EVERY_MINUTES)))
        scans = each_frame(case, range(0, case.sizes["time"], stride))
        spare = np.maximum(np.subtract(analysis.grid.shape, _WINDOW_PIXELS), 0)
        corners = rng.integers(spare + 1, size=(_WINDOWS if spare.any() else 1, 2))
        windows = [tuple(slice(at, at + _WINDOW_PIXELS) for at in corner) for corner in corners]
        cut = [[frame[w].copy() for w in windows] for frame in map(analysis.resample, scans)]
    for frames in zip(*cut, strict=True):
        margins = [rule_margin(find_bands(frame)) for frame in frames]
        smoothed = ndimage.median_filter(margins, _SMOOTHING_SCANS, mode="mirror")
        for frame, margin in zip(frames, smoothed, strict=True):
            if not NO_LINE_MARGIN < margin < LINE_MARGIN:
                yield frame, margin > 1


def case_examples(entries: Sequence[CaseEntry], rng: np.random.Generator) -> list[Example]:
    return [
        Example.of(frame, is_line, entry.provider, entry.event)
        for entry in entries
        for frame, is_line in rule_examples(entry, rng)
    ]


def shuffled(frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same echo cut into 30 km squares and dealt out again: its rain, without its shape."""
    side = _SHUFFLE_PIXELS
    padded = np.pad(frame, [(0, -size % side) for size in frame.shape])
    rows, columns = (size // side for size in padded.shape)
    squares = padded.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(-1, side, side)
    dealt = rng.permutation(squares).reshape(rows, columns, side, side)
    return dealt.swapaxes(1, 2).reshape(padded.shape)


class Batches:
    """Half of the scenes hold a line. Either half also holds up to three scans without one.

    So the amount of rain and the mix of providers say little of the label. Scans are turned,
    mirrored, moved, blurred and made stronger or weaker at random.
    """

    def __init__(self, examples: Sequence[Example], size: int) -> None:
        self._size = size
        self._groups = [[e for e in examples if e.is_line == label] for label in (False, True)]
        self._chances = [_chances(group) for group in self._groups]

    def __call__(self, rng: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
        labels = np.arange(self._size) % 2
        scenes = np.stack([self._scene(label, rng) for label in labels.tolist()])
        return torch.from_numpy(scenes[:, None]), torch.from_numpy(labels)

    def _scene(self, label: int, rng: np.random.Generator) -> np.ndarray:
        scene, taken = np.zeros((SIZE, SIZE), np.float32), np.zeros((SIZE, SIZE), bool)
        for group in (label, *[0] * rng.integers(4)):
            chosen = rng.choice(len(self._groups[group]), p=self._chances[group])
            _place(_varied(self._groups[group][chosen].echo, rng), scene, taken, rng)
        return scene


def _chances(examples: Sequence[Example]) -> np.ndarray:
    """Small sources come up more often than their share, and nearly dry scans less."""
    counts = Counter(example.source for example in examples)
    strong_pixels = np.array([np.count_nonzero(example.echo >= 0.5) for example in examples])
    weights = np.clip(strong_pixels / 200, 0.05, 1) / np.sqrt([counts[e.source] for e in examples])
    return weights / weights.sum()


def _varied(echo: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    turned = np.rot90(echo.T if rng.random() < 0.5 else echo, int(rng.integers(4)))
    varied = turned.astype(np.float32) * rng.uniform(0.9, 1.2)
    return ndimage.gaussian_filter(varied, 0.7, truncate=2) if rng.random() < 0.3 else varied


def _place(
    echo: np.ndarray, scene: np.ndarray, taken: np.ndarray, rng: np.random.Generator
) -> None:
    """Put the echo where it touches no other, if a few tries find such a place."""
    height, width = echo.shape
    for top, left in rng.integers([SIZE - height + 1, SIZE - width + 1], size=(8, 2)):
        if not taken[top : top + height, left : left + width].any():
            scene[top : top + height, left : left + width] = echo
            clear = _CLEARANCE_PIXELS
            rows = slice(max(0, top - clear), top + height + clear)
            taken[rows, max(0, left - clear) : left + width + clear] = True
            return
