"""Cases: what can I look at?"""

import streamlit as st

from nowcast.settings import ASSETS_DIR
from nowcast.ui import state
from nowcast.ui.cases import source
from nowcast.ui.cases.cards import CardGrids
from nowcast.ui.cases.downloads import show_archives
from nowcast.ui.cases.files import show_files
from nowcast.ui.cases.gallery import show_gallery
from nowcast.ui.cases.summary import show_summary
from nowcast.ui.router import ensure_routed

ensure_routed()
st.html(ASSETS_DIR / "gallery.css")
grids = CardGrids()
choosing, opened = st.columns([5, 2], gap="medium")

with choosing, state.plain_errors():
    view = source.view_picker()
    if view == source.FILES:
        show_files()
    elif view == source.ARCHIVES:
        show_archives()
    else:
        show_gallery(grids)

with opened, st.container(border=True), state.plain_errors():
    show_summary(with_notes=not (view == source.FILES and source.gave_open_case()))

grids.finish()
