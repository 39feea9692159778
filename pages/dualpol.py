"""What did ZDR and KDP add, and where?"""

import streamlit as st

from nowcast.ui import state
from nowcast.ui.dualpol import maps, statistics
from nowcast.ui.dualpol.question import ask
from nowcast.ui.jobs import Jobs
from nowcast.ui.router import ensure_routed

ensure_routed()

TABS = {
    "Contributions": maps.contributions,
    "By variable": maps.by_variable,
    "By height": maps.by_height,
    "ZH, ZDR, KDP": maps.moments,
    "Did it help?": maps.did_they_help,
    "Profiles": statistics.profiles,
    "Rain estimators": statistics.estimators,
    "Causal graph": statistics.causal_graph,
    "Extremes": statistics.extremes,
    "Nowcasts compared": statistics.nowcasts,
}

jobs = Jobs("dualpol")
question = ask(state.require_case("dualpol"), jobs)
tabs = st.tabs(list(TABS), key="tab", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab, state.plain_errors():
            show(question)
jobs.finish()
