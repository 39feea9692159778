"""A forecaster's own labels of scans: keeping them, scoring against them, learning from them.

A case's labels are one file, which also holds the labelled scans, so that they can be learned
from after an upload is gone.
"""

import threading
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import TimeLike, as_utc, event_of, fingerprint
from nowcast.errors import InputError
from nowcast.forecasting.cards import Card, model_path
from nowcast.squall.geometry import find_bands
from nowcast.squall.scans import Analysis, each_frame
from nowcast.squall.verdict import NETWORK
from nowcast.storage import atomic_path
from nowcast.verification.contingency import OUTCOMES, categorical_scores, count_events

FORMAT_VERSION = 1
SCORES = ("csi", "ets", "pod", "far", "bias")
_KEPT_PIXELS = 360  # what the network takes in at once
_LOCK = threading.Lock()


@dataclass(frozen=True)
class LabelBook:
    """One person's labels of all cases, in a folder of theirs."""

    folder: Path

    def labels(self, case: xr.Dataset) -> pd.Series:
        """True for a line, by the labelled scans' times."""
        times, is_line = _read(self._path(case), "times", "is_line")
        return pd.Series(is_line, pd.DatetimeIndex(times, name="time"), bool, "is_squall_line")

    def set_period(
        self, case: xr.Dataset, start: TimeLike, end: TimeLike, is_line: bool | None
    ) -> None:
        """Label the scans from `start` to `end`, both included; None takes their labels away."""
        first, last = sorted((as_utc(start), as_utc(end)))
        times, path, analysis = case["time"].values, self._path(case), Analysis(case)
        chosen = np.flatnonzero((times >= first) & (times <= last) & (is_line is not None))
        fresh = [
            (time, is_line, _kept_part(analysis.resample(scan)))
            for time, scan in zip(times[chosen], each_frame(case, chosen), strict=True)
            if not np.isnan(scan).all()
        ]
        with _LOCK, atomic_path(path) as draft:
            earlier = zip(*_read(path, "times", "is_line", "scans"), strict=True)
            kept = [row for row in earlier if not first <= row[0] <= last]
            rows = sorted(kept + fresh, key=lambda row: row[0])
            np.savez_compressed(
                draft,
                format_version=FORMAT_VERSION,
                event=event_of(case) or "undated",
                times=np.array([row[0] for row in rows], "datetime64[ns]"),
                is_line=np.array([row[1] for row in rows], bool),
                scans=np.array([row[2] for row in rows], np.uint8),
            )

    def count(self) -> int:
        """Labelled scans, over all cases."""
        return sum(len(_read(path, "times")[0]) for path in self.folder.glob("*.npz"))

    def fine_tune(
        self, target: Path, progress: Callable[[float], object] = lambda share: None
    ) -> Card:
        """Fine-tune the shipped network on all of these labels, and write it at `target`."""
        from nowcast.squall.examples import Example
        from nowcast.squall.training import fine_tune

        examples = [Example.of(scan, label, "user", event) for scan, label, event in self._scans()]
        start = model_path("squall", NETWORK)
        return fine_tune(examples, start, target, lambda share, _: progress(share))

    def _scans(self) -> Iterator[tuple[np.ndarray, bool, str]]:
        for path in sorted(self.folder.glob("*.npz")):
            scans, labels, event = _read(path, "scans", "is_line", "event")
            for scan, label in zip(scans, labels, strict=True):
                yield scan / np.float32(2), bool(label), str(event)

    def _path(self, case: xr.Dataset) -> Path:
        return self.folder / f"{fingerprint(case)}.npz"


def _read(path: Path, *names: str) -> list[np.ndarray]:
    if not path.exists():
        return [np.empty(0) for _ in names]
    try:
        with np.load(path) as stored:
            version, arrays = int(stored["format_version"]), [stored[name] for name in names]
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"The labels in {path.name} are damaged; move the file away.") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path.name} was written by a later Nowcast Desk; upgrade to open it.")
    return arrays


def _kept_part(frame: np.ndarray) -> np.ndarray:
    """In half dBZ. Of a large mosaic, the part around its best band or else its strongest echo."""
    half_dbz, bands = np.round(2 * np.nan_to_num(frame).clip(0, 100)), find_bands(frame)
    strongest = np.unravel_index(half_dbz.argmax(), frame.shape)
    centre = np.mean(bands[0].pixels, 1) if bands else np.array(strongest)
    spare = np.maximum(np.subtract(frame.shape, _KEPT_PIXELS), 0)
    top, left = np.clip(centre - _KEPT_PIXELS // 2, 0, spare).astype(int)
    return half_dbz[top : top + _KEPT_PIXELS, left : left + _KEPT_PIXELS].astype(np.uint8)


def score_labels(timeline: xr.Dataset, labels: pd.Series) -> pd.DataFrame:
    """Counts and `SCORES` of the verdict, the rule and the network, over the labelled scans."""
    labels = labels[labels.index.isin(timeline["time"].values)]
    at = timeline.sel(time=labels.index.to_numpy())
    said = {
        "verdict": at["is_squall_line"],
        "rule": at["rule_is_line"],
        "network": at["network_probability"] >= 0.5,
    }
    counts = np.array([count_events(each.values, labels.to_numpy(bool)) for each in said.values()])
    columns = categorical_scores(counts, SCORES) | dict(zip(OUTCOMES, counts.T, strict=True))
    return pd.DataFrame(columns, index=list(said))
