"""A model's card on a page."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from nowcast.figures.charts_models import learning_curves
from nowcast.figures.style import SERIES
from nowcast.forecasting.cards import Card
from nowcast.forecasting.registry import Model, list_models
from nowcast.ui.charts import show_chart
from nowcast.ui.seasons import Season
from nowcast.ui.state import escape
from nowcast.verification.tables import describe, label, threshold_label
from nowcast.workflows.verify_files import shipped_seasons

# A card's skill may hold, under this key, rows that set its paper's claims beside our figures.
CLAIMS = "claims"
_TASK_TITLES = {
    "radar": "Radar nowcast",
    "satellite": "Satellite nowcast",
    "squall": "Squall lines",
    "rain": "Rain estimation",
}


def task_title(task: str) -> str:
    return _TASK_TITLES.get(task, task.replace("-", " ").capitalize())


def task_picker(cards: Sequence[Card]) -> str:
    tasks = {card.task for card in cards}
    ordered = [task for task in _TASK_TITLES if task in tasks] + sorted(tasks - {*_TASK_TITLES})
    return st.selectbox("Task", ordered, format_func=task_title, key="task", width=220)


def forecast_models(task: str) -> list[Model]:
    """With the baselines, which have no card. Empty for a task that isn't a nowcast."""
    return [model for kind in ("radar", "satellite") if kind == task for model in list_models(kind)]


def show_curves(cards: Sequence[Card], key: str) -> None:
    colours = {model.name: model.colour for model in forecast_models(cards[0].task)}
    curves = {
        card.title: (card.curve, colours.get(card.name, SERIES[index % len(SERIES)]))
        for index, card in enumerate(cards)
        if card.curve
    }
    if curves:
        show_chart(learning_curves(curves), key)
    if missing := [card.title for card in cards if not card.curve]:
        st.caption(f"No learning curve was recorded for {escape(', '.join(missing))}.")


def _tested_skill(card: Card) -> dict[str, str]:
    """The model's headline figures in the project's test results."""
    path = next((path for path in shipped_seasons() if path.stem == f"{card.task}-test"), None)
    if path is None or card.name not in (scores := Season.open(path).headline.scores)["model"]:
        return {}
    own = scores.sel(model=card.name)
    facts = {
        "Test split": describe(scores)[0],
        label("mse", scores): f"{float(own['headline_mse']):.1f}",
    }
    for threshold in scores["threshold"].values:
        at = own.sel(threshold=threshold)
        csi, low, high = (float(at[f"headline_csi{end}"]) for end in ("", "_low", "_high"))
        limits = "" if math.isnan(low) else f" (95 % interval {low:.2f} to {high:.2f})"
        bias = float(at["headline_bias"])
        facts[f"CSI {threshold_label(threshold, scores)}"] = f"{csi:.3f}{limits}, bias {bias:.2f}"
    return facts


def show_card(card: Card) -> None:
    about, limits = st.columns(2, gap="large")
    with about:
        _facts("What it is", _description(card))
        _section("How its weights came to be", [card.origin])
        if card.command:
            st.code(card.command, "bash", wrap_lines=True)
    with limits:
        _facts("Skill on unseen events", _tested_skill(card))
        measured = {name: value for name, value in card.skill.items() if name != CLAIMS}
        _facts("Measured skill", {name: _written(value) for name, value in measured.items()})
        _section("Not measured", card.unmeasured)
        _section("How it departs from the paper", card.departures)
    st.markdown("**Learning curve**")
    show_curves([card], "card-curve")
    if card.training_events:
        with st.expander(f"What it learned from: {len(card.training_events)} events, with terms"):
            events = pd.DataFrame(card.training_events).rename(columns=str.capitalize)
            st.dataframe(events, hide_index=True)


def _description(card: Card) -> dict[str, str]:
    facts = {
        "Paper": card.paper,
        "Architecture": card.architecture,
        "Mixed with": card.partner,
        "Reads": ", ".join(card.variables),
        "Scaling": card.scaling,
        "Steps in training": _span(card.step_minutes, "minutes"),
        "Pixels in training": _span(card.pixel_km, "km"),
    }
    return {name: text for name, text in facts.items() if text}


def _span(limits: Sequence[float] | None, units: str) -> str:
    return f"{' to '.join(dict.fromkeys(map(_written, limits)))} {units}" if limits else ""


def _written(value: Any) -> str:
    """A card's number, or its list or table of them, as text."""
    if isinstance(value, dict):
        return ", ".join(f"{name} {_written(part)}" for name, part in value.items())
    if isinstance(value, list):
        return " / ".join(map(_written, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _facts(heading: str, facts: dict[str, str]) -> None:
    _section(heading, [f"{name}: {text}" for name, text in facts.items()])


def _section(heading: str, lines: Iterable[str]) -> None:
    if items := [f"- {escape(line)}" for line in lines]:
        st.markdown("\n".join([f"**{heading}**", *items]))
