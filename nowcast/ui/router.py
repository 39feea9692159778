"""The list of pages, and what every page gets before it runs."""

from contextvars import ContextVar

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from nowcast.settings import APP_DIR, ASSETS_DIR
from nowcast.ui import state

PAGES = {
    "cases": "Cases",
    "radar": "Radar nowcast",
    "verification": "Verification",
    "squall": "Squall lines",
    "dualpol": "Dual polarisation",
    "satellite": "Satellite",
    "drill": "Drill",
    "models": "Models",
}
_FIRST_PAGE = "radar"
_routing = ContextVar("routing", default=False)


def page(name: str) -> StreamlitPage:
    """A page of `PAGES`, for `st.switch_page` and `st.page_link`."""
    script = APP_DIR / "pages" / f"{name}.py"
    return st.Page(script, title=PAGES[name], url_path=name, default=name == _FIRST_PAGE)


def route() -> None:
    st.set_page_config(page_icon=ASSETS_DIR / "icon.svg", layout="wide")
    names = [name for name in PAGES if (APP_DIR / "pages" / f"{name}.py").is_file()]
    chosen = st.navigation([page(name) for name in names], position="top")
    st.set_page_config(page_title=f"{chosen.title} · Nowcast Desk")
    st.html(ASSETS_DIR / "app.css")
    state.carry_over()
    token = _routing.set(True)
    try:
        with state.plain_errors():
            chosen.run()
    finally:
        _routing.reset(token)


def ensure_routed() -> None:
    """Every page starts with this.

    When a server's first request names a page, Streamlit runs that page without app.py.
    """
    if not _routing.get():
        route()
        st.stop()
