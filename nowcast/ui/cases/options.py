"""A field for each reading option. All start empty: nothing is assumed for the user."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from nowcast.errors import InputError

_UNITS = ("dBZ", "mm/h", "mm", "K")
# name: (label, help, the parts of a list)
_FIELDS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "units": ("Units", "Of the values, after the scale is applied.", ()),
    "scale": (
        "Scale",
        "What the lowest and the highest code stand for: black and white in a picture.",
        ("lowest code", "highest code"),
    ),
    "step_minutes": ("Step (min)", "Between frames that carry no time.", ()),
    "pixel_km": ("Pixel size (km)", "Of bare arrays; other files are resampled to it.", ()),
    "region": ("Region (°)", "Only this part is kept.", ("west", "south", "east", "north")),
    "site": ("Site (°)", "The radar, or a bare array's centre.", ("longitude", "latitude")),
    "range_km": ("Range (km)", "How far from the radar a volume is gridded, up to 460.", ()),
    "wavelength_um": ("Channel (µm)", "10.8 is the infrared window, 6.2 to 7.4 water vapour.", ()),
}
ORDER = tuple(_FIELDS)


def option_fields(
    names: Sequence[str], given: Mapping[str, Any], key: str
) -> dict[str, Callable[[], Any]]:
    """Draws the fields. Each function gives its option's value or None, or raises `InputError`."""
    stated: dict[str, Callable[[], Any]] = {}
    row = st.container(horizontal=True)
    for name in names:
        label, explanation, parts = _FIELDS[name]
        with row.container(horizontal=True, width="content"):
            if name == "units":
                index = _UNITS.index(given[name]) if given.get(name) in _UNITS else None
                values: list[Any] = [
                    st.selectbox(
                        label, _UNITS, index, key=f"{name}-{key}", help=explanation, width=160
                    )
                ]
            else:
                values = _numbers(name, given.get(name), key)
        stated[name] = partial(_value, label, parts, values)
    return stated


def _numbers(name: str, given: Any, key: str) -> list[float | None]:
    label, explanation, parts = _FIELDS[name]
    labels = (
        [f"{label}: {parts[0]}", *(part.capitalize() for part in parts[1:])] if parts else [label]
    )
    starts = (given or [None] * len(parts)) if parts else [given]
    return [
        st.number_input(
            text,
            value=None if start is None else float(start),
            step=1.0,
            format="%g",
            key=f"{name}{number}-{key}",
            help=None if number else explanation,
            width=160,
        )
        for number, (text, start) in enumerate(zip(labels, starts, strict=True))
    ]


def _value(label: str, parts: Sequence[str], values: Sequence[Any]) -> Any:
    if all(value is None for value in values):
        return None
    if None in values:
        raise InputError(f"{label} needs all of {', '.join(parts)}.")
    return tuple(values) if parts else values[0]
