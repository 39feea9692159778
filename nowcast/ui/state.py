"""What carries over between pages and lives in the URL: case, issue time, models and point."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
import streamlit as st
import xarray as xr

from nowcast.case import TimeLike, as_utc, kind_of
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.simulate.catalogue import EMBEDDED
from nowcast.ui import references
from nowcast.ui.references import is_shared_server as is_shared_server
from nowcast.ui.visitor import owner as owner
from nowcast.verification.schedule import middle_issue_time

Need = Literal["radar", "satellite", "dualpol"]

_CARRIED = ("case", "issue", "models", "point")
# What a page needs: how to say it, and the embedded case that has it.
_NEEDS = {
    "radar": ("a radar case", "squall-line"),
    "satellite": ("a satellite case", "satellite-convection"),
    "dualpol": ("a dual-polarisation radar case, with ZDR or KDP", "dualpol-storm"),
}


def escape(text: object) -> str:
    """Text that Markdown shows as it is, on one line."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Bare addresses and emoji codes are recognised after the backslashes are gone.
    return re.sub(r"(\\@|\\:(?=[\w\\])(?!\d\d)|www(?=\\\.))", "\\1\u2060", escaped)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show an `InputError` as its sentence, and go on after the block."""
    try:
        yield
    except InputError as error:
        st.error(escape(error))


def carry_over() -> None:
    """Take the view from the URL, or put it back there: changing page clears the URL."""
    linked = {name: st.query_params[name] for name in _CARRIED if name in st.query_params}
    view = st.session_state.get("carried", {})
    if linked.get("case", view.get("case")) != view.get("case"):
        view = {}
    st.session_state["carried"] = {}
    _remember(**(view | linked))


def _recall(name: str) -> str | None:
    return st.session_state.get("carried", {}).get(name)


def _remember(**values: str | None) -> None:
    view = st.session_state.get("carried", {}) | values
    st.session_state["carried"] = {name: text for name, text in view.items() if text is not None}
    for name, text in values.items():
        if text is None and name in st.query_params:
            del st.query_params[name]
    changed = {k: v for k, v in values.items() if v is not None and st.query_params.get(k) != v}
    if changed:
        st.query_params.update(changed)


def case_reference() -> str:
    """Until the user chooses a case, each page opens the embedded one that suits it."""
    return _recall("case") or _NEEDS[st.session_state.get("page_needs", "radar")][1]


def current_case() -> xr.Dataset:
    return references.load_case(case_reference())


def case_key() -> str:
    """Identifies the open case's content, for cache keys."""
    return references.content_key(case_reference())


def case_title(case: xr.Dataset) -> str:
    return str(case.attrs.get("title") or references.reference_title(case_reference()))


def open_reference(reference: str) -> None:
    references.load_case(reference)
    choose_reference(reference)


def choose_reference(reference: str) -> None:
    """Like `open_reference`, but a case that can't be read is left for the page to report."""
    if reference == case_reference():
        _remember(case=reference)
    else:
        _remember(case=reference, issue=None, point=None)


def open_path(path: str | Path, **reading: Any) -> None:
    open_reference(references.path_reference(path, **reading))


def open_private(case: xr.Dataset) -> None:
    open_reference(references.private_reference(case))


def require_case(kind: Need | None = None) -> xr.Dataset:
    """The open case. If the page can't use it, says why, offers one that it can, and stops."""
    if kind and _recall("case") is None and not (_recall("issue") or _recall("point")):
        st.session_state["page_needs"] = kind
    wording, offer = _NEEDS[kind or "radar"]
    with plain_errors():
        with st.spinner("Opening the case…"):
            case = current_case()
        if kind is None or _suits(case, kind):
            return case
        st.info(f"This page needs {wording}, and “{escape(case_title(case))}” is not one.")
    label = f"Open “{EMBEDDED[offer].title}”"
    st.button(label, key="open_offered", type="primary", on_click=choose_reference, args=(offer,))
    st.stop()


def _suits(case: xr.Dataset, kind: Need) -> bool:
    return "ZDR" in case or "KDP" in case if kind == "dualpol" else kind_of(case) == kind


def issue_time(case: xr.Dataset) -> np.datetime64:
    """The chosen scan's time, or else one with both a past to learn from and a future to check."""
    times = case["time"].values
    chosen = _recall("issue")
    if chosen is None:
        return times[_default_issue_index(case)]
    try:
        wanted = as_utc(chosen) + np.timedelta64(999, "ms")  # the URL holds whole seconds
    except InputError:
        return times[_default_issue_index(case)]
    return times[max(0, int(np.searchsorted(times, wanted, side="right")) - 1)]


def _default_issue_index(case: xr.Dataset) -> int:
    count, reference = case.sizes["time"], case_reference()
    if reference in EMBEDDED:
        return min(EMBEDDED[reference].issue_index, count - 1)
    return int(np.searchsorted(case["time"].values, middle_issue_time(case)))


def set_issue_time(time: TimeLike) -> None:
    _remember(case=case_reference(), issue=str(np.datetime_as_string(as_utc(time), "s")))


def model_names() -> list[str] | None:
    """None until the user has chosen."""
    text = _recall("models")
    return None if text is None else [name for name in text.split(",") if name]


def set_model_names(names: Sequence[str]) -> None:
    _remember(models=",".join(names))


def point(case: xr.Dataset) -> tuple[float, float] | None:
    """The clicked point's x and y in metres, if it lies on the case's grid."""
    try:
        x, y = map(float, (_recall("point") or "").split(","))
    except ValueError:
        return None
    grid = Grid.of(case)
    inside = (
        -0.5 <= at < size - 0.5 for at, size in zip(grid.to_pixel(x, y), grid.shape, strict=True)
    )
    return (x, y) if all(inside) else None


def set_point(xy: Sequence[float] | None) -> None:
    _remember(case=case_reference(), point=None if xy is None else f"{xy[0]:.0f},{xy[1]:.0f}")
