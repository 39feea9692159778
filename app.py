"""Nowcast Desk. Start it with `nowcast`, or with `streamlit run app.py`."""

from nowcast.ui.router import route

route()
