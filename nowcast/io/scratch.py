"""Temporary files that last exactly as long as the case that reads them."""

import shutil
import tempfile
import weakref
from pathlib import Path
from uuid import uuid4

import xarray as xr


class Scratch:
    """A private folder, deleted when nothing refers to this object any more."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="nowcast-"))
        self.delete = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def kept_by(self, case: xr.Dataset) -> xr.Dataset:
        """The same case; its lazy arrays, and all that are made from them, refer to this object."""
        if not any(self.path.iterdir()):
            return case
        kept = case.copy()
        for field in kept.data_vars.values():
            if field.chunks:
                field.data = field.data.map_blocks(
                    lambda block, _owner=self: block, name=f"kept-{uuid4().hex}", dtype=field.dtype
                )
        return kept
