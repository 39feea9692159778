"""A loop as the bytes that the player reads: header length (uint32), JSON header, zlib frames.

Each frame is a byte a pixel, deflated on its own, so the player inflates only what it shows.
"""

import json
import math
import struct
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from nowcast.caching import BoundedCache, digest
from nowcast.case import MINUTE, as_utc, has_real_times, is_simulated
from nowcast.figures.colours import NO_DATA, Scale
from nowcast.figures.loop import MAX_FRAMES, Loop, Panel, window
from nowcast.figures.loop_map import describe_map, describe_shapes, milliseconds
from nowcast.geo.grid import Grid
from nowcast.verification.schedule import matching_scans

FORMAT_VERSION = 1
_MAX_SIDE = 1800
_deflated: BoundedCache[bytes] = BoundedCache(200)


class _Frames:
    """The distinct frames of a loop, at one coarsening."""

    def __init__(self, factor: int) -> None:
        self.factor = factor
        self.scales: list[Scale] = []
        self.streams: dict[bytes, int] = {}

    def add(self, values: np.ndarray, scale: Scale) -> dict[str, int]:
        if scale not in self.scales:
            self.scales.append(scale)
        key = (digest(values, scale.levels), scale.keep, self.factor)
        stream = _deflated.get(
            key,
            lambda: zlib.compress(scale.encode(coarsen(values, self.factor, scale.keep)).data, 1),
        )
        index = self.streams.setdefault(stream, len(self.streams))
        return {"stream": index, "scale": self.scales.index(scale)}


def coarsen(values: np.ndarray, factor: int, keep: str) -> np.ndarray:
    """One pixel for each block. Keeping the extreme keeps a storm's core in sight."""
    if factor == 1:
        return np.ascontiguousarray(values)
    padded = np.pad(values, [(0, -size % factor) for size in values.shape], mode="edge")
    if keep == "centre":
        return np.ascontiguousarray(padded[factor // 2 :: factor, factor // 2 :: factor])
    extreme = np.fmax if keep == "max" else np.fmin
    rows = extreme.reduce([padded[offset::factor] for offset in range(factor)])
    return extreme.reduce([rows[:, offset::factor] for offset in range(factor)])


def encode_loop(loop: Loop, megabytes: float = 40) -> bytes:
    """Frames are coarsened until they fit in `megabytes`, and the loop then says so."""
    grid = Grid.of(loop.case)
    times, step, notes = _timeline(loop)
    factor = math.ceil(max(grid.shape) / _MAX_SIDE)
    while True:
        frames = _Frames(factor)
        panels = _describe_panels(loop.panels, times, step, frames, grid)
        excess = sum(map(len, frames.streams)) / (megabytes * 1e6)
        if excess <= 1 or factor >= max(grid.shape):
            break
        factor = max(factor + 1, math.floor(factor * math.sqrt(excess)))
    if factor > 1:
        notes.append(
            f"Shown at {factor * grid.pixel_km:.3g} km; the data are {grid.pixel_km:.3g} km"
        )
    header = {
        "version": FORMAT_VERSION,
        "title": str(loop.case.attrs.get("title", "")) if loop.title is None else loop.title,
        "simulated": is_simulated(loop.case),
        "realTimes": has_real_times(loop.case),
        "timeZone": loop.time_zone,
        "clock": loop.clock,
        "notes": notes,
        "times": [milliseconds(time) for time in times],
        "issue": None if loop.issue_time is None else milliseconds(loop.issue_time),
        "factor": factor,
        "map": describe_map(loop.case),
        "noData": NO_DATA,
        "scales": [_describe_scale(scale) for scale in frames.scales],
        "panels": panels,
        "shapes": describe_shapes(loop.shapes, grid, times, step),
        "streams": [len(stream) for stream in frames.streams],
    }
    text = json.dumps(header, separators=(",", ":"), allow_nan=False).encode()
    return b"".join([struct.pack("<I", len(text)), text, *frames.streams])


def _timeline(loop: Loop) -> tuple[np.ndarray, float, list[str]]:
    """The loop's times, its step in minutes, and notes on any window.

    Scans seldom fall exactly on a forecast's valid times, so earlier panels' times win.
    """
    shown = [part for panel in loop.panels for part in (panel.lead_in, panel) if part]
    fields = [p.field for p in shown if p.field is not None and p.field.sizes.get("time")]
    steps = [np.median(np.diff(f["time"].values)) for f in fields if f.sizes["time"] > 1]
    step = float(min(steps, default=MINUTE) / MINUTE)
    times = np.array([], "datetime64[ns]")
    for field in fields:
        own = field["time"].values
        times = np.union1d(times, own[matching_scans(times, own, step) < 0] if len(times) else own)
    issue = as_utc(loop.case["time"].values[0] if loop.issue_time is None else loop.issue_time)
    notes = list(dict.fromkeys(f.attrs["note"] for f in fields if "note" in f.attrs))
    if len(times) > MAX_FRAMES:
        notes = [f"{MAX_FRAMES} of {len(times)} frames"]
        times = times[window(len(times), int(np.searchsorted(times, issue)), MAX_FRAMES)]
    return times if len(times) else np.array([issue]), step, notes


def _describe_panels(
    panels: Sequence[Panel],
    times: np.ndarray,
    step: float,
    frames: _Frames,
    grid: Grid,
) -> list[dict[str, Any]]:
    parts = dict.fromkeys(part for panel in panels for part in (panel, panel.lead_in) if part)
    own = {part: _describe_frames(part, times, step, frames) for part in parts}
    described = []
    for panel in panels:
        shown = own[panel]
        if panel.lead_in and panel.field is not None:
            first = next((i for i, frame in enumerate(shown) if frame), 0)
            borrowed = [
                frame and frame | {"borrowed": True} for frame in own[panel.lead_in][:first]
            ]
            shown = borrowed + shown[first:]
        described.append(
            {
                "title": panel.title,
                "colour": panel.colour,
                "message": panel.message,
                "frames": shown,
                "shapes": describe_shapes(panel.shapes, grid, times, step),
            }
        )
    return described


def _describe_frames(
    panel: Panel, times: np.ndarray, step: float, frames: _Frames
) -> list[dict[str, Any] | None]:
    field = panel.field
    if field is None or not field.size:
        return [None] * len(times)
    if "time" not in field.dims:
        still = frames.add(field.values, panel.scale) | {"still": True}
        return [still | _stamp(panel, field, 0)] * len(times)
    return [
        frames.add(field.variable[index].values, panel.scale) | _stamp(panel, field, index)
        if index >= 0
        else None
        for index in matching_scans(field["time"].values, times, step)
    ]


def _stamp(panel: Panel, field: xr.DataArray, index: int) -> dict[str, Any]:
    stamp: dict[str, Any] = {"caption": panel.captions[index]} if panel.captions else {}
    if "issue_time" in field.coords and "time" in field.dims:
        stamp["lead"] = round(
            float((field["time"].values[index] - field["issue_time"].values) / MINUTE), 1
        )
    return stamp | {"forecast": panel.is_forecast or "lead" in stamp}


def _describe_scale(scale: Scale) -> dict[str, Any]:
    shown = 100 if scale.units == "%" else 1
    return {
        "title": scale.title,
        "units": scale.units,
        "levels": (scale.levels * shown).round(6).tolist(),
        "decimals": scale.decimals,
        "lowestMeans": scale.lowest_means,
        "classes": scale.classes,
        "tables": [
            {
                "name": table.name,
                "bounds": [round(bound * shown, 6) for bound in table.bounds],
                "colours": table.colours,
                "palette": scale.palette(index).tobytes().hex(),
            }
            for index, table in enumerate(scale.tables)
        ],
    }
