"""A page of maps: its heading, its rows and columns, and its colour bar. Lengths are in inches."""

import io
import textwrap
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib
import xarray as xr
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.text import Text

from nowcast.figures.colours import Scale, matplotlib_colours
from nowcast.figures.fonts import CHINESE_FAMILY, CHINESE_FONT
from nowcast.figures.paper.maps import INK, MUTED, NO_DATA, Backdrop, Map, on_white

WIDTH = 7.1  # two columns of a journal: 180 mm
WARNING = "#b45309"
_LEAST_WIDTH, _TALLEST_MAP, _TALLEST_MAPS = 4.9, 3.6, 8.0
_MARGIN, _GAP, _LINE, _BAR = 0.08, 0.05, 0.14, 0.44
_LOCK = threading.RLock()


@dataclass(frozen=True)
class Heading:
    title: str
    subtitle: str = ""
    labels: Sequence[str] = ()  # such as "Simulated"
    footnote: str = ""


@contextmanager
def drawing() -> Iterator[None]:
    """Pages are made and saved inside this: matplotlib's settings belong to the whole process."""
    style: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", _chinese_family()],
        "font.size": 7,
        "text.color": INK,
        "text.parse_math": False,  # a $ in a title is a dollar
        "pdf.fonttype": 42,
    }
    with _LOCK, matplotlib.rc_context(matplotlib.rcParamsDefault | style):
        yield


@cache
def _chinese_family() -> str:
    """Its one weight stands for bold too."""
    font_manager.fontManager.ttflist += [
        font_manager.FontEntry(
            fname=str(CHINESE_FONT), name=CHINESE_FAMILY, weight=weight, size="scalable"
        )
        for weight in (400, 700)
    ]
    return CHINESE_FAMILY


class Page:
    """`left`, `head` and `under` leave room around the maps, and `above` over each row."""

    def __init__(
        self,
        case: xr.Dataset,
        heading: Heading,
        scale: Scale,
        layout: tuple[int, int],
        *,
        left: float = 0,
        head: float = 0,
        under: float = 0,
        above: float = 0.18,
    ) -> None:
        self.backdrop, (rows, columns) = Backdrop(case), layout
        aspect = case.sizes["y"] / case.sizes["x"]
        beside = 2 * _MARGIN + left + _GAP * (columns - 1)
        tallest = min(_TALLEST_MAP, _TALLEST_MAPS / rows - above)
        self._cell_width = min((WIDTH - beside) / columns, tallest / aspect)
        self._cell_height, self._above = self._cell_width * aspect, above
        used = beside + columns * self._cell_width
        self.width = max(used, _LEAST_WIDTH)
        self._left = _MARGIN + left + (self.width - used) / 2
        footnote = textwrap.wrap(heading.footnote, round(22 * self.width), max_lines=4)
        self._top = _MARGIN + 0.22 + _LINE * (1 + bool(heading.labels)) + head
        bottom = self._top + rows * (above + self._cell_height) + under
        self.height = bottom + _BAR + 0.1 * len(footnote) + _MARGIN
        self.figure = Figure((self.width, self.height), facecolor="white")
        self.canvas = FigureCanvasAgg(self.figure)
        title = self._write(" ".join(heading.title.split())[:150], _MARGIN, size=10, weight="bold")
        too_long = title.get_window_extent().width / self.figure.dpi / (self.width - 2 * _MARGIN)
        title.set_fontsize(10 / max(1, too_long))
        self.subtitle = self._write(heading.subtitle, _MARGIN + 0.2, size=7.5)
        self._write(" · ".join(heading.labels), _MARGIN + 0.35, color=WARNING, weight="bold")
        self._write("\n".join(footnote), bottom + _BAR, size=5.5, color=MUTED)
        self._add_colour_bar(on_white(scale), bottom + 0.09)

    def add_map(self, row: int, column: int) -> Map:
        left = self._left + column * (self._cell_width + _GAP)
        top = self._top + self._above + row * (self._above + self._cell_height)
        box = self._box(left, top, self._cell_width, self._cell_height)
        return Map(self.figure, box, self.backdrop, self._cell_width)

    def to_bytes(self, suffix: str, dpi: int = 300) -> bytes:
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format=suffix.removeprefix("."), dpi=dpi)
        return buffer.getvalue()

    def _box(
        self, left: float, top: float, width: float, height: float
    ) -> tuple[float, float, float, float]:
        bottom = self.height - top - height
        return left / self.width, bottom / self.height, width / self.width, height / self.height

    def _write(self, text: str, top: float, **looks: object) -> Text:
        written = self.figure.text(_MARGIN / self.width, 1 - top / self.height, text, va="top")
        written.update(looks)
        return written

    def _add_colour_bar(self, scale: Scale, top: float) -> None:
        length = 0.6 * self.width
        left = (self.width - length) / 2 - 0.3
        colours, norm = matplotlib_colours(scale)
        bounds = scale.tables[0].bounds
        bar = self.figure.colorbar(
            ScalarMappable(norm, colours),
            self.figure.add_axes(self._box(left, top, length, 0.08)),
            orientation="horizontal",
            spacing="proportional",
            ticks=bounds if len(bounds) <= 15 else bounds[1::5],
            format="{x:g}",
        )
        bar.minorticks_off()
        bar.set_label(f"{scale.title} ({scale.units})", size=6.5, labelpad=1.5)
        bar.ax.tick_params(labelsize=6, length=1.5, width=0.4, pad=1.5)
        key = self.figure.add_axes(self._box(left + length + 0.25, top, 0.3, 0.08), fc=NO_DATA)
        key.set(yticks=[], xticks=[0.5], xticklabels=["no data"])
        key.tick_params(labelsize=6, length=0, pad=3)
        for spine in (*key.spines.values(), *bar.ax.spines.values()):
            spine.set_linewidth(0.4)
