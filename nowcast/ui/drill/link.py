"""The drill and the attempt live in the URL, so a refresh returns to them."""

import streamlit as st

from nowcast.ui import state
from nowcast.workflows.drill import store
from nowcast.workflows.drill.attempt import Attempt
from nowcast.workflows.drill.definition import Exercise


def viewer() -> str | None:
    """None on a private desk, whose user sees all that is kept on the machine."""
    return state.owner() if state.is_shared_server() else None


def go_to(drill: str | None = None, attempt: str | None = None) -> None:
    for name, value in (("drill", drill), ("attempt", attempt)):
        if value is None:
            st.query_params.pop(name, None)
        else:
            st.query_params[name] = value


def linked_exercise() -> Exercise | None:
    if "drill" in st.query_params:
        with state.plain_errors(), st.spinner("Opening the drill…"):
            return store.load(st.query_params["drill"])
    return None


def linked_attempt(exercise: Exercise) -> Attempt | None:
    with state.plain_errors():
        return store.find_attempt(exercise.name, st.query_params.get("attempt", ""), viewer())
    return None


def share_link(exercise: Exercise) -> str:
    return f"{st.context.url or '/drill'}?drill={exercise.name}"
