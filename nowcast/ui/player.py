"""The loop player as a Streamlit component."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import streamlit as st

from nowcast.case import TimeLike
from nowcast.figures.loop import Loop
from nowcast.figures.loop_encoding import encode_loop
from nowcast.figures.loop_html import PLAYER_DIR, player_script, player_style
from nowcast.figures.loop_map import milliseconds
from nowcast.ui import state


@dataclass(frozen=True)
class LoopEvents:
    """What the user has just done. Each is reported on one run only."""

    polygon: np.ndarray | None  # (n, 2): x and y in metres
    marked: np.datetime64 | None


@cache
def _components() -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Two, so that a new point or time doesn't send the frames again."""
    remote = (PLAYER_DIR / "streamlit_remote.js").read_text(encoding="utf-8")
    return (
        st.components.v2.component("loop", css=player_style(), js=player_script("streamlit.js")),
        st.components.v2.component("loop_remote", js=remote),
    )


def show_loop(
    loop: Loop,
    *,
    key: str,
    seek: TimeLike | None = None,
    draw: str | None = None,
    mark: str | None = None,
    point_notes: Sequence[str] = (),
    height: int | None = None,
    leave: int = 0,
    autoplay: bool = True,
) -> LoopEvents:
    """Play a loop in the rest of the window, or in `height` pixels. A click sets `state.point`.

    `leave` keeps that many pixels of the window free for what stands under the loop.
    The loop goes to `seek` whenever that changes. `draw` and `mark` are the labels of buttons
    for drawing a polygon and for marking the frame. `point_notes` stand under the point's chart.
    """
    player, remote = _components()
    frames_key = f"frames-{key}"
    with st.container(key=f"loop-{key}", gap=None):
        fixed = json.dumps({"key": key, "height": height, "leave": leave, "autoplay": autoplay})
        sent = player(
            data=b"\n".join([fixed.encode(), encode_loop(loop)]),
            key=frames_key,
            on_point_change=lambda: state.set_point(st.session_state[frames_key]["point"]["at"]),
            on_polygon_change=lambda: None,
            on_mark_change=lambda: None,
        )
        options = {
            "seek": None if seek is None else milliseconds(seek),
            "draw": draw,
            "mark": mark,
            "point": state.point(loop.case),
            "pointNotes": list(point_notes),
        }
        remote(data={"key": key, "options": options}, key=f"remote-{key}")
    polygon, marked = sent.get("polygon"), sent.get("mark")
    return LoopEvents(
        None if polygon is None else np.array(polygon, float).reshape(-1, 2),
        None if marked is None else np.datetime64(int(marked), "ms").astype("datetime64[ns]"),
    )
