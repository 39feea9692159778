"""After the end: what happened, and the trainee's scores beside the models'."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from nowcast.errors import InputError
from nowcast.figures.drill import warning_timeline
from nowcast.forecasting.registry import Model
from nowcast.ui import controls, state
from nowcast.ui.charts import show_chart
from nowcast.ui.drill import link
from nowcast.ui.drill.briefing import bullets
from nowcast.ui.drill.tables import show_reports, show_table
from nowcast.ui.jobs import Jobs
from nowcast.ui.player import show_loop
from nowcast.workflows.drill import debrief
from nowcast.workflows.drill.attempt import Attempt
from nowcast.workflows.drill.debrief import Entrant
from nowcast.workflows.drill.definition import Exercise
from nowcast.workflows.drill.loops import debrief_loop
from nowcast.workflows.drill.truth import Truth, truth_of

_LOOP_PIXELS = 440
_CITIES_CHARTED = 25


def show_debrief(exercise: Exercise, attempt: Attempt, jobs: Jobs) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        heading = f"Debrief of {attempt.name} · {exercise.drill.title}"
        st.subheader(state.escape(heading), anchor=False, width="content")
        threshold_dbz = _threshold_picker(exercise, attempt)
        models = controls.model_picker(exercise.case)
        st.button("Try again", on_click=link.go_to, args=(exercise.name,))
        st.button("All drills", on_click=link.go_to)
    controls.case_header(exercise.case, models)
    with st.spinner("Scoring…"):
        truth = truth_of(exercise, threshold_dbz)
        you = jobs.now((attempt.token, threshold_dbz), partial(debrief.trainee, attempt, truth))
        baseline = jobs.now((exercise.name, threshold_dbz), partial(debrief.baseline, truth))
    with st.container():
        rivals, waiting = _rivals(exercise, models, truth, jobs)
        verdict = debrief.verdict(you, [*rivals, baseline], truth)
        if waiting:
            verdict += f" Still scoring {', '.join(waiting)}…"
        st.info(state.escape(verdict), icon="spinner" if waiting else ":material/flag:")
    loop = debrief_loop(exercise, attempt, [you, *rivals], truth)
    show_loop(loop, key="debrief", height=_LOOP_PIXELS)
    _scores([you, *rivals, baseline], truth)
    if exercise.drill.debrief_points:
        st.markdown("**To take away**")
        bullets(exercise.drill.debrief_points)
    _cities([you, *rivals], truth)
    if len(reports := debrief.report_table(exercise, attempt.warnings)):
        warned = reports["lead_minutes"].count()
        st.markdown(f"**Storm reports** · {warned} of {len(reports)} lay in a warning of yours")
        show_reports(reports)
    st.markdown("**How this is scored**")
    bullets(debrief.rules(exercise))


def _threshold_picker(exercise: Exercise, attempt: Attempt) -> float:
    """Opens on the highest that the trainee warned of."""
    levels = exercise.drill.thresholds_dbz
    return st.segmented_control(
        "Threshold",
        levels,
        default=max((each.threshold_dbz for each in attempt.warnings), default=levels[0]),
        format_func="{:g} dBZ".format,
        required=True,
        key=f"debrief_dbz_{attempt.token}",
    )


def _rivals(
    exercise: Exercise, models: Sequence[Model], truth: Truth, jobs: Jobs
) -> tuple[list[Entrant], list[str]]:
    """The models that have been scored, and the titles of those still at work."""
    scored, waiting = [], []
    for model in models:
        key = (exercise.name, truth.threshold_dbz, model.name, model.version)
        try:
            entrant = jobs.result(key, partial(debrief.rival, exercise, model, truth))
        except InputError as error:
            st.caption(state.escape(f"{model.title} can't be scored. {error}"))
            continue
        if entrant is None:
            waiting.append(model.title)
        else:
            scored.append(entrant)
    return scored, waiting


def _scores(entrants: Sequence[Entrant], truth: Truth) -> None:
    table = debrief.score_table(entrants)
    by_area, by_city = st.columns(2, gap="medium")
    with by_area:
        st.markdown("**By area**")
        show_table(table.filter(regex="^(who|area_|warned_)"))
    with by_city:
        st.markdown("**By city**")
        if truth.places.city_names:
            show_table(table.filter(regex="^(who|city_)"))
        else:
            st.caption("No city is known on this map, so the drill is scored by area alone.")


def _cities(entrants: Sequence[Entrant], truth: Truth) -> None:
    spans = debrief.city_spans(entrants, truth)
    if spans.empty:
        return
    chart, table = st.columns([2, 3], gap="medium")
    with chart:
        more = spans["row"].max() >= _CITIES_CHARTED
        st.markdown(
            f"**Warnings and the storm**{f' · the first {_CITIES_CHARTED} cities' * int(more)}"
        )
        figure = warning_timeline(
            spans[spans["row"] < _CITIES_CHARTED],
            {each.title: each.colour for each in entrants},
            truth.times,
            f"{truth.threshold_dbz:g} dBZ observed",
        )
        show_chart(figure, "warning_timeline")
    with table:
        st.markdown("**Each city** · the scores are yours")
        cities = debrief.city_table(entrants, truth)
        show_table(cities, height=figure.layout.height if more else None)
