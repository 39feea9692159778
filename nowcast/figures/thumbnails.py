"""Small maps of cases for the gallery, drawn once and kept in the cache folder."""

import hashlib
import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo

from nowcast.case import has_real_times, kind_of, read_frames, step_minutes
from nowcast.errors import InputError
from nowcast.figures.colours import BACKGROUND, colourise, scale_for
from nowcast.geo.grid import Grid
from nowcast.settings import cache_dir
from nowcast.storage import atomic_path

WIDTH = 360
_VERSION = 1
_GLANCE_BYTES = 20 * 2**20
_SEA = "#111922"
_LINES = {"provinces": "#8793a155", "borders": "#aab4c0aa", "coast": "#aab4c0aa"}


@dataclass(frozen=True)
class Thumbnail:
    png: bytes
    caption: str = ""


def draw_scan(case: xr.Dataset, index: int, size: int = WIDTH) -> Image.Image:
    """A scan on its map, `size` pixels along the longer side."""
    grid = Grid.of(case)
    stride = max(1, max(grid.shape) // (2 * size))
    values = read_frames(case, [index])[0, ::stride, ::stride]
    return _map(grid, size, Image.fromarray(colourise(values, scale_for(case))))


def _map(grid: Grid, size: int, field: Image.Image | None) -> Image.Image:
    from nowcast.geo.outlines import outlines

    zoom = 2 * size / max(grid.shape)  # drawn double and halved, for smooth lines
    double = max(2, round(grid.shape[1] * zoom)), max(2, round(grid.shape[0] * zoom))
    layers = outlines(grid)

    def points(part: np.ndarray) -> list[float]:
        rows, columns = grid.to_pixel(*part.T)
        return ((np.stack([columns, rows], axis=1) + 0.5) * zoom).ravel().tolist()

    image = Image.new("RGB", double, _SEA if layers else BACKGROUND)
    pen = ImageDraw.Draw(image, "RGBA")
    for ring in layers.get("land", ()):
        pen.polygon(points(ring), fill=BACKGROUND)
    if field:
        field = field.resize(double, Image.Resampling.NEAREST)
        image.paste(field, mask=field)
    for name, colour in _LINES.items():
        for line in layers.get(name, ()):
            pen.line(points(line), fill=colour, width=2)
    return image.reduce(2)


def png_bytes(image: Image.Image, caption: str = "") -> bytes:
    text, buffer = PngInfo(), io.BytesIO()
    text.add_text("caption", caption)
    image.save(buffer, "PNG", pnginfo=text, compress_level=3)
    return buffer.getvalue()


def _caption(case: xr.Dataset, times: np.ndarray) -> str:
    step = step_minutes(xr.Dataset(coords={"time": times}))
    parts = [
        "Dual-pol radar" if "ZDR" in case or "KDP" in case else kind_of(case).capitalize(),
        str(np.datetime_as_string(times[0], "D")) if has_real_times(case) else "",
        f"{len(times)} × {step:.3g} min" if step else "one scan",
    ]
    return " · ".join(filter(None, parts))


def _cache_path(key: str) -> Path:
    name = hashlib.sha256(f"{_VERSION}{key}".encode(errors="replace")).hexdigest()[:24]
    return cache_dir() / "thumbnails" / f"{name}.png"


@dataclass(frozen=True)
class Subject:
    """Something that has a thumbnail. The key changes whenever the picture would."""

    key: str
    draw: Callable[[], tuple[Image.Image, str]]

    def cached(self) -> Thumbnail | None:
        try:
            png = _cache_path(self.key).read_bytes()
            return Thumbnail(png, Image.open(io.BytesIO(png)).info["caption"])
        except (OSError, KeyError):
            return None

    def render(self) -> Thumbnail:
        image, caption = self.draw()
        png = png_bytes(image, caption)
        with suppress(InputError), atomic_path(_cache_path(self.key)) as draft:  # a read-only home
            draft.write_bytes(png)
        return Thumbnail(png, caption)


def embedded_subject(name: str) -> Subject:
    """Shown at its issue time, never later: these cases are also drills."""
    from nowcast.simulate import catalogue

    def draw() -> tuple[Image.Image, str]:
        case = catalogue.embedded_case(name)
        index = catalogue.EMBEDDED[name].issue_index
        return draw_scan(case, index), _caption(case, case["time"].values)

    sources = Path(catalogue.__file__).parent.glob("*.py")
    return Subject(f"{name}{max((path.stat().st_mtime_ns for path in sources), default=0)}", draw)


def file_subject(path: Path) -> Subject:
    """The middle scan of a case file, or the middle file of a folder; only that is read."""

    def draw() -> tuple[Image.Image, str]:
        try:
            return _glance(path)
        except Exception:  # opening it says why, or asks for what is missing
            return Image.new("RGB", (WIDTH, WIDTH), BACKGROUND), "No preview"

    with suppress(OSError):
        return Subject(f"{path}{path.stat().st_mtime_ns}{path.stat().st_size}", draw)
    return Subject(str(path), draw)


def _glance(path: Path) -> tuple[Image.Image, str]:
    from nowcast.io.cf import middle_scan
    from nowcast.io.folders import CASE_SUFFIXES
    from nowcast.io.opening import open_case
    from nowcast.io.unpacking import walk

    if path.suffix.lower() in CASE_SUFFIXES:
        with suppress(InputError):  # a polar volume, perhaps
            case, times = middle_scan(path)
            return draw_scan(case, 0), _caption(case, times)
    files = list(walk(path)) if path.is_dir() else [path]
    middle = files[len(files) // 2]
    if middle.stat().st_size > _GLANCE_BYTES:
        raise InputError("It is too large to read for a preview.")
    case = open_case(middle)
    caption = f"{case.attrs['format']} · {len(files)} files"
    image = draw_scan(case, case.sizes["time"] // 2)
    return image, caption if len(files) > 1 else _caption(case, case["time"].values)


def place_subject(centre: tuple[float, float]) -> Subject:
    """An empty map around a place, for a case that is yet to be downloaded."""
    grid = Grid.centred((WIDTH, WIDTH), 4, centre)
    return Subject(f"place{centre}", lambda: (_map(grid, WIDTH, None), ""))
