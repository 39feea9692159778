"""Drill: can I beat the models without seeing the future?"""

import streamlit as st

from nowcast.settings import ASSETS_DIR
from nowcast.ui.drill import link
from nowcast.ui.drill.briefing import show_briefing
from nowcast.ui.drill.debrief import show_debrief
from nowcast.ui.drill.lobby import show_lobby
from nowcast.ui.drill.play import show_play
from nowcast.ui.jobs import Jobs
from nowcast.ui.router import ensure_routed

ensure_routed()
st.html(ASSETS_DIR / "drill.css")
jobs = Jobs("drill")

exercise = link.linked_exercise()
attempt = link.linked_attempt(exercise) if exercise else None
if exercise is None:
    show_lobby()
elif attempt is None:
    show_briefing(exercise)
elif attempt.finished:
    show_debrief(exercise, attempt, jobs)
else:
    show_play(exercise, attempt, jobs)

jobs.finish()
