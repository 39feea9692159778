"""Grey pictures, a frame each. Transparent pixels are no data."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from nowcast.errors import InputError
from nowcast.geo.axes import Window, check_shape
from nowcast.io.reader import ReadOptions
from nowcast.io.research.stated import Frame, frame_reader
from nowcast.io.unpacking import check_ending

_MAGICS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"P5\n", b"P5 ")
_FORMATS = ("PNG", "JPEG", "GIF", "PPM")


def _recognises(path: Path, head: bytes) -> bool:
    return head.startswith(_MAGICS)


def _open(path: Path) -> Image.Image:
    """From memory, because on a file Pillow allocates whatever length a damaged chunk claims."""
    return Image.open(io.BytesIO(path.read_bytes()), formats=_FORMATS)


def _frames(path: Path, options: ReadOptions) -> list[Frame]:
    with _open(path) as image:
        shape, mode = (image.height, image.width), image.mode
        if getattr(image, "is_animated", False):
            raise InputError("It is an animation; give one grey picture for each time.")
    check_shape(shape)
    if image.format == "PNG":
        check_ending(path, b"IEND\xaeB`\x82")
    deep = mode.startswith("I")

    def read(window: Window) -> np.ndarray:
        with _open(path) as image:
            if deep or (mode == "L" and not image.has_transparency_data):
                return np.asarray(image)[window].astype(np.float32)
            red, green, blue, alpha = np.moveaxis(np.asarray(image.convert("RGBA"))[window], -1, 0)
        if (((red != green) | (red != blue)) & (alpha > 0)).any():
            raise InputError("It is a colour picture; only grey ones hold values that can be read.")
        return np.where(alpha > 0, red, np.float32("nan"))

    if not (deep or mode == "L" or options.scale):
        read((slice(None), slice(None)))  # refuses colour before the user is asked for a scale
    return [Frame(path, shape, read, 65535 if deep else 255)]


READERS = (frame_reader("grey pictures", _recognises, _frames),)
