"""NumPy's .npy and .npz, holding one frame or a stack. Nothing is ever unpickled."""

import io
import math
import zipfile
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from nowcast.errors import InputError
from nowcast.geo.axes import Window, check_shape
from nowcast.io.names import natural_order
from nowcast.io.reader import ReadOptions
from nowcast.io.research.stated import Frame, frame_reader
from nowcast.io.scans import DAMAGED, MAX_SCANS
from nowcast.io.unpacking import HEAD_BYTES

_MAGIC = b"\x93NUMPY"
_MAX_PACKED_BYTES = 2 * 2**30  # an .npz can't be read in parts
_NOT_FRAMES = {"lon", "lat", "lons", "lats", "longitude", "latitude", "x", "y", "mask"}


def _recognises(path: Path, head: bytes) -> bool:
    return head.startswith((_MAGIC, b"PK\x03\x04"))  # other zips have been unpacked by now


def mapped(path: Path) -> np.ndarray:
    """A .npy file's array, left on disk."""
    with path.open("rb") as stream:
        _header(stream)
    return np.load(path, mmap_mode="r")


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    head = io.BytesIO(stream.read(HEAD_BYTES))  # whatever length a damaged header claims
    first = npy.read_magic(head) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(head)
    if dtype.hasobject:
        raise InputError("It holds pickled objects, which are never loaded; save a plain array.")
    return shape, dtype


def _frames(path: Path, options: ReadOptions) -> list[Frame]:
    with path.open("rb") as stream:
        plain = stream.read(len(_MAGIC)) == _MAGIC
    if plain:
        array = mapped(path)
        return _split(path, array.shape, array.dtype, partial(mapped, path))
    modified_ns = path.stat().st_mtime_ns
    return [
        frame
        for name, (shape, dtype) in _members(path).items()
        for frame in _split(path, shape, dtype, partial(_unpacked, path, name, modified_ns))
    ]


def _members(path: Path) -> dict[str, tuple[tuple[int, ...], np.dtype]]:
    """One stack, or several single frames."""
    found = {}
    with zipfile.ZipFile(path) as archive:
        for name in sorted(archive.namelist(), key=lambda name: natural_order(Path(name))):
            with archive.open(name) as stream:
                shape, dtype = _header(stream)
            size = math.prod(shape) * dtype.itemsize
            if size > archive.getinfo(name).file_size:
                raise InputError(DAMAGED)
            if size > _MAX_PACKED_BYTES:
                raise InputError("An array in an .npz may be up to 2 GB; save it as .npy.")
            if len(_squeezed(shape)) >= 2:
                found[name.removesuffix(".npy")] = shape, dtype
    stacks = {name: told for name, told in found.items() if len(_squeezed(told[0])) > 2}
    chosen = stacks or {n: told for n, told in found.items() if n.lower() not in _NOT_FRAMES}
    series = not stacks and len({name.rstrip("0123456789") for name in chosen}) == 1
    if len(chosen) != 1 and not series:
        listed = ", ".join(list(chosen)[:6]) or "none"
        raise InputError(f"It must hold one array of frames, but holds {listed}.")
    return chosen


@lru_cache(maxsize=1)
def _unpacked(path: Path, name: str, modified_ns: int) -> np.ndarray:
    with np.load(path) as archive:
        return archive[name]


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(size for size in shape if size != 1)


def _split(
    path: Path, shape: tuple[int, ...], dtype: np.dtype, load: Callable[[], np.ndarray]
) -> list[Frame]:
    sizes = _squeezed(shape)
    if len(sizes) not in (2, 3) or dtype.kind not in "fiu":
        raise InputError(f"It holds {dtype} shaped {shape}, not numbers as (time, y, x) or (y, x).")
    # SEVIR and MATLAB put time last, which shows as a square of frames before a shorter axis.
    time_last = len(sizes) == 3 and sizes[0] == sizes[1] > sizes[2]
    count, rows, columns = (sizes[2], *sizes[:2]) if time_last else (1, *sizes)[-3:]
    check_shape((rows, columns))
    if count > MAX_SCANS:
        raise InputError(f"It holds over {MAX_SCANS:,} frames; cut it to the event.")

    def read(index: int, window: Window) -> np.ndarray:
        stack = load().squeeze()
        stack = np.moveaxis(stack, -1, 0) if time_last else stack
        return np.array((stack[index] if stack.ndim == 3 else stack)[window], np.float32)

    top_code = 255 if dtype == np.uint8 else None
    return [Frame(path, (rows, columns), partial(read, i), top_code) for i in range(count)]


READERS = (frame_reader("NumPy arrays", _recognises, _frames),)
