"""Gridded scans in a row: all in memory if they are few, else made when read and kept on disk."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from nowcast.io.netcdf import LOCK
from nowcast.io.scans import lazy_stack
from nowcast.io.scratch import Scratch
from nowcast.io.volumes.gridding import Fields
from nowcast.storage import atomic_path

Shapes = dict[str, tuple[int, ...]]


def stacked(scans: Mapping[int, Fields]) -> dict[str, np.ndarray]:
    """Each field over time."""
    return {
        name: np.stack([_fitted(scans[number].get(name), shape) for number in sorted(scans)])
        for name, shape in _shapes(scans).items()
    }


class Spool:
    """`samples` are the scans that are gridded already; they tell which fields there are."""

    def __init__(self, samples: Mapping[int, Fields], grid_scan: Callable[[int], Fields]) -> None:
        self._scratch = Scratch()
        self._shapes, self._grid_scan = _shapes(samples), grid_scan
        for number, fields in samples.items():
            self._save(number, fields)

    def stacks(self, count: int) -> dict[str, Any]:
        """Each field over time. They keep the folder for as long as they are in use."""
        return {
            name: lazy_stack(name, count, shape, partial(self._read, name))
            for name, shape in self._shapes.items()
        }

    def _save(self, number: int, fields: Fields) -> None:
        """Packed lightly, since `savez_compressed` takes longer than the gridding."""
        with (
            atomic_path(self._scratch.path / f"{number}.npz") as path,
            ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for name, values in fields.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, values)

    def _read(self, name: str, number: int) -> np.ndarray:
        path = self._scratch.path / f"{number}.npz"
        if not path.exists():
            # One volume at a time bounds the memory. A lock of its own could deadlock with a save.
            with LOCK:
                if not path.exists():
                    self._save(number, self._grid_scan(number))
        with np.load(path) as stored:
            return _fitted(stored.get(name), self._shapes[name])


def _shapes(scans: Mapping[int, Fields]) -> Shapes:
    shapes: Shapes = {}
    for fields in scans.values():
        for name, values in fields.items():
            shapes[name] = max(shapes.get(name, ()), values.shape)
    levels = shapes.get("DBZH", (0,))[0]
    return {name: shape for name, shape in shapes.items() if len(shape) == 2 or shape[0] == levels}


def _fitted(values: np.ndarray | None, shape: tuple[int, ...]) -> np.ndarray:
    """A field that a scan lacks, or has on other levels than the rest, is no data there."""
    if values is not None and values.shape == shape:
        return values
    return np.full(shape, np.nan, np.float32)
