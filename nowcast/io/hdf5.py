"""HDF5 attributes come as bytes, strings and arrays of one; these give plain values."""

from pathlib import Path
from typing import IO, Any

import h5py
import numpy as np

from nowcast.errors import InputError

MAGIC = b"\x89HDF\r\n\x1a\n"


def attributes(file: h5py.Group, *groups: str) -> dict[str, Any]:
    """Those of the groups that exist; later groups win."""
    return {
        key: _plain(value)
        for group in groups
        if group in file
        for key, value in file[group].attrs.items()
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.item() if value.size == 1 else value.tolist()
    return value.decode(errors="replace").strip("\0 ") if isinstance(value, bytes) else value


def top_names(path: Path, head: bytes) -> set[str]:
    """What lies at the root of a file; nothing if it isn't HDF5."""
    if not head.startswith(MAGIC):
        return set()
    with h5py.File(path) as file:
        return set(file)


def read_part(path: Path, name: str, part: Any) -> np.ndarray:
    with h5py.File(path) as file:
        return file[name][part]


def check_self_contained(source: Path | IO[bytes]) -> None:
    """HDF5 can draw its values from any other file, and an upload must not read the server's."""
    with h5py.File(source) as file:

        def leads_outside(name: bytes, link: h5py.h5l.LinkInfo) -> bool | None:
            if link.type != h5py.h5l.TYPE_HARD:
                return link.type != h5py.h5l.TYPE_SOFT or None
            item = h5py.h5o.open(file.id, name)
            if not isinstance(item, h5py.h5d.DatasetID):
                return None
            storage = item.get_create_plist()
            return storage.get_external_count() or storage.get_layout() == h5py.h5d.VIRTUAL or None

        if file.id.links.visit(leads_outside, info=True):
            raise InputError("Its values lie in other files, which are not followed.")
