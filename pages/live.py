"""Live: what has just landed in this folder, and is it coming our way?"""

import streamlit as st

from nowcast.ui import live
from nowcast.ui.router import ensure_routed

ensure_routed()

folder, switch, chooser, place, reach, options = st.columns(
    [3.6, 1.9, 2.2, 2.2, 1.3, 1.2], vertical_alignment="bottom"
)
with folder:
    typed = live.folder_field()
with switch:
    following = st.toggle(
        "Follow this folder", key="follow", bind="query-params", persist_state="session"
    )
with chooser:
    models = live.model_picker()
with reach:
    radius_km = live.radius_picker()
with options, st.popover("Reading", width="stretch"):
    reading = live.reading_fields()

watch = live.chosen_watch(typed if following else "", models, reading)
if watch is None:
    with place:
        live.idle_place_picker()
    live.show_welcome(following)
else:
    live.show_desk(watch, radius_km, place)
