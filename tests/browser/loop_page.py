"""A page that uses everything the component offers."""

import streamlit as st

from nowcast.figures.colours import REFLECTIVITY
from nowcast.figures.loop import Loop, Panel, observation
from nowcast.ui.player import show_loop
from tests.samples import radar_case

case = radar_case(6)
seek = case["time"].values[4] if st.checkbox("Seek") else None
loop = Loop(case, [Panel("Observed", observation(case), REFLECTIVITY)])
events = show_loop(
    loop, key="test", seek=seek, draw="Draw", mark="Mark", autoplay=False, height=450
)
if events.polygon is not None:
    st.text(
        f"corners {len(events.polygon)}, first {round(abs(events.polygon[0]).max() / 1000)} km out"
    )
if events.marked is not None:
    st.text(f"marked {events.marked}")
