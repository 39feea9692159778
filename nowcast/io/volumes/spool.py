"""Gridded scans in a row: in memory while they are few, then in a temporary folder."""

import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from nowcast.io.scans import stays_lazy
from nowcast.io.volumes.gridding import Fields


class Spool:
    """A field that a scan lacks, or has on other levels than the rest, is no data there."""

    def __init__(self) -> None:
        self._held: dict[int, Fields] = {}
        self._folder: Path | None = None
        self._shapes: dict[str, tuple[int, ...]] = {}
        self._count = self._bytes = 0

    def add(self, fields: Fields) -> None:
        self._held[self._count] = fields
        self._count += 1
        for name, values in fields.items():
            self._shapes[name] = max(self._shapes.get(name, ()), values.shape)
            self._bytes += values.nbytes
        if self._count > 1 and stays_lazy(self._count, self._bytes):
            self._spill()

    def _spill(self) -> None:
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="nowcast-"))
            weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        for number, fields in self._held.items():
            arrays: dict[str, Any] = fields
            np.savez_compressed(self._folder / f"{number}.npz", **arrays)
        self._held.clear()

    def _read(self, name: str, number: int) -> np.ndarray:
        if self._folder is None:
            values = self._held[number].get(name)
        else:
            with np.load(self._folder / f"{number}.npz") as stored:
                values = stored.get(name)
        shape = self._shapes[name]
        fits = values is not None and values.shape == shape
        return values if fits and values is not None else np.full(shape, np.nan, np.float32)

    def stacks(self) -> dict[str, Any]:
        """Each field over time. Lazy ones keep the folder for as long as they are in use."""
        levels = self._shapes.get("DBZH", (0,))[0]
        names = [n for n, shape in self._shapes.items() if len(shape) == 2 or shape[0] == levels]
        if self._folder:
            return {name: self._lazy(name) for name in names}
        return {name: np.stack([self._read(name, n) for n in range(self._count)]) for name in names}

    def _lazy(self, name: str) -> Any:
        import dask.array

        shape = self._shapes[name]
        return dask.array.arange(self._count, chunks=1).map_blocks(
            lambda index: self._read(name, int(index[0]))[None],
            name=f"{name}-{uuid4().hex}",
            chunks=(1, *shape),
            new_axis=list(range(1, len(shape) + 1)),
            meta=np.empty((0,) * (len(shape) + 1), np.float32),
        )
