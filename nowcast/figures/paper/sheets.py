"""A loop on paper: its panels at one time, by lead, or scan by scan. Call within `drawing()`."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from nowcast.case import MINUTE, as_utc
from nowcast.figures.loop import Loop, Panel
from nowcast.figures.loop_views import hour_minute
from nowcast.figures.paper.maps import INK, MUTED, Map
from nowcast.figures.paper.page import WARNING, Heading, Page
from nowcast.verification.schedule import matching_scans

_ALERT = "#d62718"


@dataclass(frozen=True)
class Scan:
    """One picture of a contact sheet. One that stands out gets a red frame."""

    time: np.datetime64
    clock: str
    verdict: str = ""
    stands_out: bool = False


def lead_text(loop: Loop, time: np.datetime64) -> str:
    assert loop.issue_time is not None
    return f"{(time - as_utc(loop.issue_time)) / MINUTE:+.0f} min"


class MapPanels:
    """The loop's panels side by side, which can be moved to any of its times."""

    def __init__(self, loop: Loop, heading: Heading, *, for_print: bool) -> None:
        count = len(loop.panels)
        columns = 2 if count == 4 else min(count, 3 if count <= 9 else 4)
        layout = math.ceil(count / columns), columns
        ruled = for_print and "crs" in loop.case.coords
        margins = {"left": 0.36, "under": 0.12} if ruled else {}
        self.page = Page(loop.case, heading, loop.panels[0].scale, layout, **margins)
        self._loop, self._lettered = loop, for_print and 1 < count <= len(ascii_lowercase)
        self._maps = [self.page.add_map(*divmod(index, columns)) for index in range(count)]
        self._maps[0].add_scale_bar()
        for index, each in enumerate(self._maps if ruled else ()):
            each.add_graticule(left=index % columns == 0, bottom=index + columns >= count)

    def show(self, time: np.datetime64) -> Page:
        loop = self._loop
        for index, (panel, each) in enumerate(zip(loop.panels, self._maps, strict=True)):
            each.clear()
            shown = _draw(self.page, each, loop, panel, time)
            letter = f"({ascii_lowercase[index]}) " if self._lettered else ""
            each.caption(letter + panel.title, weight="bold")
            if shown and shown.field is not None and "issue_time" in shown.field.coords:
                each.caption(lead_text(loop, time), "right", color=WARNING, weight="bold")
            elif shown and shown is panel.lead_in:
                each.caption("observed", "right", color=MUTED)
        return self.page


def lead_sheet(loop: Loop, heading: Heading, times: Sequence[np.datetime64]) -> Page:
    """A row for each panel, and a column for each valid time."""
    layout = len(loop.panels), len(times)
    page = Page(loop.case, heading, loop.panels[0].scale, layout, left=0.26, above=0.05, head=0.24)
    for row, panel in enumerate(loop.panels):
        maps = [page.add_map(row, column) for column in range(len(times))]
        for each, time in zip(maps, times, strict=True):
            _draw(page, each, loop, panel, time, brief=True)
            if row == 0:
                each.caption(f"{lead_text(loop, time)}\n{hour_minute(time)} UTC", "center")
        maps[0].label_row(textwrap.fill(panel.title, 14, max_lines=2))
        if row == 0:
            maps[0].add_scale_bar()
    return page


def scan_sheet(loop: Loop, heading: Heading, scans: Sequence[Scan]) -> Page:
    """The first panel's scans in order, each under its time and its verdict."""
    columns = min(5, math.ceil(math.sqrt(len(scans))))
    layout = math.ceil(len(scans) / columns), columns
    page = Page(loop.case, heading, loop.panels[0].scale, layout)
    for index, scan in enumerate(scans):
        each = page.add_map(*divmod(index, columns))
        _draw(page, each, loop, loop.panels[0], scan.time, brief=True)
        each.caption(scan.clock, size=6.5, weight="bold")
        each.caption(scan.verdict, "right", size=6, color=_ALERT if scan.stands_out else INK)
        if scan.stands_out:
            each.frame(_ALERT, 1.1)
        if index == 0:
            each.add_scale_bar()
    return page


def _draw(
    page: Page, each: Map, loop: Loop, panel: Panel, time: np.datetime64, *, brief: bool = False
) -> Panel | None:
    """Returns the panel whose frame was drawn: before a forecast begins, that is its lead-in."""
    field = panel.field
    if field is not None and field.size:
        times = field["time"].values
        (index,) = matching_scans(times, np.array([time]), page.backdrop.step_minutes)
        if index >= 0:
            each.show(field.values[index], panel.scale)
            each.overlay([*loop.shapes, *panel.shapes], time)
            return panel
        if panel.lead_in and time < times[0]:
            return _draw(page, each, loop, panel.lead_in, time, brief=brief)
    each.show(textwrap.fill(panel.message, 16 if brief else 36), panel.scale)
    return None
