"""Radar nowcast: where will it be?"""

from nowcast.figures.loop_views import volume_products
from nowcast.ui import state
from nowcast.ui.desk_controls import show_desk
from nowcast.ui.jobs import Jobs
from nowcast.ui.router import ensure_routed

ensure_routed()
case = state.require_case("radar")
jobs = Jobs("desk")

views = ["Forecast", "Hits", "Probability", "Members", "Rain", "Motion", "Successive"]
if volume_products(case):
    views.append("Volume")
show_desk(case, views, jobs)

jobs.finish()
