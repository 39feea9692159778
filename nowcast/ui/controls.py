"""The controls that pages share. Each shows what `state` holds and writes changes back to it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st
import xarray as xr

from nowcast.case import assumptions, kind_of, step_minutes
from nowcast.figures.labels import case_labels
from nowcast.forecasting.registry import DEFAULT_MODEL, Model, list_models
from nowcast.geo.grid import Grid
from nowcast.geo.outlines import cities
from nowcast.simulate.catalogue import EMBEDDED
from nowcast.ui import references, state

_FIRST_MODELS = (DEFAULT_MODEL, "extrapolation")


def case_picker() -> None:
    """The embedded cases of the open case's kind, this session's uploads, and the cases folder."""
    current, kind = state.case_reference(), kind_of(state.current_case())
    embedded = [name for name, entry in EMBEDDED.items() if entry.kind == kind]
    offered = [*embedded, *references.uploads(), *references.folder_references(), current]
    titles = _made_distinct({each: references.reference_title(each) for each in offered})
    st.session_state["case_picker"] = current
    st.selectbox(
        "Case",
        titles,
        format_func=titles.__getitem__,
        key="case_picker",
        on_change=lambda: state.choose_reference(st.session_state["case_picker"]),
    )


def _made_distinct(titles: dict[str, str]) -> dict[str, str]:
    """Streamlit tells options apart by their labels."""
    seen: dict[str, int] = {}
    distinct = {}
    for key, title in titles.items():
        seen[title] = seen.get(title, 0) + 1
        distinct[key] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    return distinct


def issue_time_picker(case: xr.Dataset) -> np.datetime64:
    issue, times = state.issue_time(case), case["time"].values
    labels = time_labels(case)
    if len(times) == 1:
        st.text_input("Issue time (UTC)", labels[0], disabled=True, help="The only scan.")
        return issue
    st.session_state["issue_picker"] = int(np.searchsorted(times, issue))
    st.select_slider(
        "Issue time (UTC)",
        range(len(times)),
        format_func=labels.__getitem__,
        key="issue_picker",
        on_change=lambda: state.set_issue_time(times[st.session_state["issue_picker"]]),
        help="The last scan that the models may see.",
    )
    return issue


def time_labels(case: xr.Dataset) -> list[str]:
    """The shortest labels that tell the scans apart."""
    times = pd.DatetimeIndex(case["time"].values)
    patterns = ["%H:%M", "%d %b %H:%M", "%d %b %H:%M:%S", "%Y-%m-%d %H:%M:%S.%f"]
    if times[-1] - times[0] >= pd.Timedelta(days=1):
        patterns.pop(0)
    return next(list(text) for text in map(times.strftime, patterns) if text.is_unique)


def model_picker(case: xr.Dataset) -> list[Model]:
    models = {model.name: model for model in list_models(kind_of(case))}
    titles = _made_distinct({name: model.title for name, model in models.items()})
    wanted = state.model_names()
    names = [name for name in dict.fromkeys(wanted or ()) if name in models]
    st.session_state["model_picker"] = names if names or wanted == [] else list(_FIRST_MODELS)
    chosen = st.multiselect(
        "Models",
        models,
        format_func=titles.__getitem__,
        key="model_picker",
        on_change=lambda: state.set_model_names(st.session_state["model_picker"]),
        placeholder="Observation only",
        wrap=False,
    )
    tints = (
        f'.st-key-model_picker [data-tag-index="{index}"] {{ border-color: {models[name].colour} }}'
        for index, name in enumerate(chosen)
    )
    if chosen:
        st.html(f"<style>{' '.join(tints)}</style>")
    return [models[name] for name in chosen]


def place_picker(case: xr.Dataset) -> None:
    """Sets the point to a city, as a click on the map would."""
    towns = cities(Grid.of(case))
    names = _made_distinct({str(number): town.name for number, town in enumerate(towns)})
    places = {name: (round(t.x), round(t.y)) for name, t in zip(names.values(), towns, strict=True)}
    point = state.point(case)
    st.session_state["place_picker"] = next((n for n, at in places.items() if at == point), None)
    st.selectbox(
        "Place",
        sorted(places),
        index=None,
        key="place_picker",
        on_change=lambda: state.set_point(places.get(st.session_state["place_picker"])),
        placeholder="City, or click the map" if places else "Click the map",
        disabled=not places,
    )


def case_header(
    case: xr.Dataset, models: Sequence[Model] = (), forecasts: Sequence[xr.Dataset] = ()
) -> None:
    """One line on what must not be overlooked. `forecasts` add their assumptions and the device."""
    grid, step = Grid.of(case), step_minutes(case)
    facts = [f"{grid.pixel_km:.3g} km", f"{step:.3g} min" if step else "one scan"]
    facts += dict.fromkeys(f"run on {ahead.attrs['device']}" for ahead in forecasts)
    assumed = dict.fromkeys(line for each in (case, *forecasts) for line in assumptions(each))
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        badges = [f":orange-badge[{state.escape(label)}]" for label in case_labels(case, models)]
        st.markdown(" ".join([*badges, f":small[:gray[{state.escape(' · '.join(facts))}]]"]))
        if assumed:
            with st.popover(f"Assumed ({len(assumed)})", type="tertiary"):
                st.markdown("\n".join(f"- {state.escape(line)}" for line in assumed))
