"""The tabs behind the map."""

import pandas as pd
import streamlit as st

from nowcast.dualpol import assessment, story
from nowcast.dualpol.estimators.errors import HEAVY_MM_H, RAIN_MM_H
from nowcast.figures import contribution_charts as charts
from nowcast.figures.contribution_maps import extremes_panels
from nowcast.figures.loop import Loop
from nowcast.io.tables import to_csv
from nowcast.simulate.dualpol import TRUE_RAIN
from nowcast.ui.charts import show_chart
from nowcast.ui.dualpol.maps import WORKING, headline
from nowcast.ui.dualpol.question import Question
from nowcast.ui.player import show_loop

_HEADINGS = {"mae": "MAE", "mse": "MSE", "rmse": "RMSE", "csi": "CSI"}
_NOT_OBSERVED = "The case has no scans after the issue time to score against."


def _table(table: pd.DataFrame, name: str) -> None:
    shown = table.reset_index().rename(columns=_heading)
    formats = {c: st.column_config.NumberColumn(format="%.2f") for c in shown.select_dtypes(float)}
    st.dataframe(shown, hide_index=True, height="content", column_config=formats, placeholder="–")
    st.download_button("CSV", to_csv(shown), f"{name}.csv", key=f"csv-{name}", on_click="ignore")


def _heading(name: str) -> str:
    first, _, rest = name.partition("_")
    return f"{_HEADINGS.get(first, first.capitalize())} {rest}".strip()


def profiles(question: Question) -> None:
    parts = question.parts()
    headline(question, WORKING if parts is None else story.summary(parts), parts)
    if parts is not None:
        show_chart(charts.contribution_profiles(parts), "profiles")
        st.caption(
            "Over the pixels with rain or echo. The mean lets rises and falls cancel; the mean "
            "size doesn't. A contribution is a change, not skill: see “Did it help?”."
        )


def causal_graph(question: Question) -> None:
    from nowcast.dualpol.causal.forecast import causal_model

    case, issue = question.case, question.issue
    model = question.answer(("model", issue), lambda: causal_model(case, issue))
    headline(question, story.graph_sentence(model) if model else WORKING)
    if model:
        graph, radius = st.columns([3, 2], gap="large")
        with graph:
            show_chart(charts.causal_graph(model), "graph")
            st.caption(
                "A link is drawn where the cause's past improves the prediction of the effect "
                "beyond shuffled data (transfer entropy). ZDR and KDP count only for how they "
                "depart from what ZH implies. Point at a link for its lags."
            )
        with radius:
            show_chart(charts.radius_curves(model.radius, model.history.pixel_km), "radius")
            st.caption("The neighbourhood widens while both measures stay over 0.8.")


def extremes(question: Question) -> None:
    from nowcast.dualpol.causal import comparison, forecast

    case, issue = question.case, question.issue
    found = question.answer(
        ("tail", issue), lambda: forecast.extremes_of(forecast.causal_model(case, issue).history)
    )
    both = question.answer(
        ("extremes", issue), lambda: comparison.with_and_without_extremes(case, issue)
    )
    headline(question, story.extremes_sentence(found) if found else WORKING)
    if found is None or both is None:
        return
    fit, loop = st.columns([2, 5], gap="medium")
    with fit:
        show_chart(charts.tail_fit(found), "tail")
        st.caption("A cell counts once, however many scans and pixels it spans.")
    with loop:
        show_loop(Loop(case, extremes_panels(both), issue), key="extremes", height=400)
    if both["observed"].notnull().any():
        scores = comparison.extremes_scores(both)
        _table(scores[["csi_45", "bias_45", "csi_35", "bias_35", "mae", "rmse"]], "extremes")
    else:
        st.caption(_NOT_OBSERVED)


def nowcasts(question: Question) -> None:
    from nowcast.dualpol.causal.comparison import compare_nowcasts

    case, issue = question.case, question.issue
    if issue == case["time"].values[-1]:
        headline(question, _NOT_OBSERVED)
        return
    scores = question.answer(("rivals", issue), lambda: compare_nowcasts(case, issue))
    said = "Ten steps from one issue time, too few to name a winner. Errors are in dBZ."
    headline(question, "Fitting the rivals on this case…" if scores is None else said)
    if scores is not None:
        _table(scores, "nowcasts")


def estimators(question: Question) -> None:
    source, scans = question.rain_until_issue(), question.rain_scans
    topic = (question.issue, question.rain_options)
    if question.gauges:
        check = question.gauge_check(question.gauges)
        against = check and f"{check.used} gauge readings ({check.left_out} left out)"
        _errors(question, check.errors if check else None, f"{against}")
    elif TRUE_RAIN in question.case:
        errors = question.answer(
            ("known", topic), lambda: assessment.errors_on_known_rain(source, scans)
        )
        _errors(question, errors, "the simulator's known rain")
    else:
        table = question.answer(("side", topic), lambda: assessment.side_by_side(source))
        said = "Rain in mm/h at the issue time. To score it, load gauges under “Radar and gauges”."
        headline(question, WORKING if table is None else said)
        if table is not None:
            cores = f"mean_from {assessment.CORE_DBZ} dBZ"
            _table(table.rename(columns={"mean": "mean_where it rains", "cores": cores}), "rain")


def _errors(question: Question, errors: pd.DataFrame | None, against: str) -> None:
    if errors is None:
        headline(question, WORKING)
        return
    headline(question, f"Errors in mm/h against {against}, best first.")
    wanted = [("mae", "all"), ("rmse", "all"), ("bias", "all")]
    wanted += [(score, rain) for rain in ("light", "heavy") for score in ("mae", "mse")]
    wide = errors.unstack("rain")[wanted].sort_values(wanted[0])
    _table(wide.set_axis(["_".join(pair) for pair in wanted], axis=1), "estimators")
    st.caption(
        f"Rain counts where the truth or the estimate reaches {RAIN_MM_H:g} mm/h, and is heavy "
        f"where either reaches {HEAVY_MM_H:g}. The networks learnt from semi-synthetic truth."
    )
