"""Which model was right, on the open case or over a season."""

import streamlit as st

from nowcast.case import kind_of
from nowcast.forecasting.registry import get_model
from nowcast.ui import controls, score_controls, state
from nowcast.ui.jobs import Jobs
from nowcast.ui.router import ensure_routed
from nowcast.ui.score_views import PROBABILITIES, VIEWS, view_picker
from nowcast.ui.scores import scores_so_far, show_ranking, show_verdict
from nowcast.ui.seasons import Season, season_picker, show_season, slice_picker
from nowcast.verification.verdict import BASELINE
from nowcast.workflows.verify_case import Scoring
from nowcast.workflows.verify_files import kept_seasons, shipped_seasons

ensure_routed()

MEMBERS = 20


def season_page() -> None:
    with row:
        season = season_picker([*kept_seasons(), *shipped_seasons()], "season")
        with st.popover("Open a file", icon=":material/upload:"):
            upload = st.file_uploader("From `nowcast verify FOLDER -o season.nc`", type="nc")
        if upload:
            season = Season.read(upload.getvalue(), upload.name)
        season = season and slice_picker(season, "season")
    if upload:
        st.caption(f"Showing the uploaded {state.escape(upload.name)}.")
    if season:
        show_season(season, "season_chart")
    st.caption(
        "To score a folder of your own cases, run `nowcast verify FOLDER`; it then appears here."
    )


def case_page() -> None:
    case = state.require_case()
    with row:
        controls.case_picker()
        models = controls.model_picker(case)
        thresholds = score_controls.thresholds_picker(case)
        scope = score_controls.scope_picker()
        lead_minutes = score_controls.lead_picker(case)
    issue_time, period = score_controls.times_picker(case, scope)
    controls.case_header(case, models)
    verdict = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        view = view_picker(list(VIEWS), "chart")
        st.space("stretch")
        with_members = view == PROBABILITIES and st.toggle(
            "CRPS", key="crps_on", help=f"Draws {MEMBERS} members for each forecast, which is slow."
        )
        limited = st.toggle("Limit to an area", key="limit_area")
    area = score_controls.area_picker(case) if limited else None
    if BASELINE not in [model.name for model in models]:  # the verdict is always against it
        models.append(get_model(BASELINE, kind_of(case)))
    scoring = Scoring(
        thresholds,
        issue_time=issue_time,
        period=period,
        area=area,
        lead_minutes=lead_minutes,
        probabilities=view == PROBABILITIES,
        members=MEMBERS if with_members else 0,
    )
    jobs = Jobs("verification")
    scores, waiting = scores_so_far(case, models, scoring, jobs)
    with verdict:
        show_verdict(scores, waiting)
    if scores is not None:
        VIEWS[view](scores)
        show_ranking(scores, "case")
    jobs.finish()


row = st.container(horizontal=True, vertical_alignment="bottom")
pages = {"One case": case_page, "A season": season_page}
over = row.segmented_control(
    "Scores of", list(pages), default="One case", required=True, key="of", bind="query-params"
)
pages[over]()
