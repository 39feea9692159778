"""The list of pages, and what every page gets before it runs."""

from contextvars import ContextVar

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from nowcast.settings import APP_DIR, ASSETS_DIR
from nowcast.ui import state
from nowcast.ui.imports import import_parents_first
from nowcast.ui.jobs import wait_for_torch_import
from nowcast.ui.visitor import remember_visitor

PAGES = {
    "cases": "Cases",
    "radar": "Radar nowcast",
    "verification": "Verification",
    "squall": "Squall lines",
    "dualpol": "Dual polarisation",
    "satellite": "Satellite",
    "drill": "Drill",
    "review": "Review",
    "live": "Live",
    "models": "Models",
}
_FIRST_PAGE = "radar"
_routing = ContextVar("routing", default=False)


def page(name: str) -> StreamlitPage:
    """A page of `PAGES`, for `st.switch_page` and `st.page_link`."""
    script = APP_DIR / "pages" / f"{name}.py"
    first = name == _FIRST_PAGE
    return st.Page(script, title=PAGES[name], url_path="first" if first else name, default=first)


def _to_first_page() -> None:
    """Streamlit serves the first page at / only, and people also link to it by its name."""
    st.switch_page(page(_FIRST_PAGE), query_params=st.query_params.to_dict())


def route() -> None:
    import_parents_first()
    st.set_page_config(page_icon=ASSETS_DIR / "icon.svg", layout="wide")
    alias = st.Page(
        _to_first_page, title=PAGES[_FIRST_PAGE], url_path=_FIRST_PAGE, visibility="hidden"
    )
    chosen = st.navigation([*map(page, PAGES), alias], position="top")
    st.set_page_config(page_title=f"{chosen.title} · Nowcast Desk")
    st.logo(ASSETS_DIR / "logo.svg")
    st.html(ASSETS_DIR / "app.css")
    state.carry_over()
    remember_visitor()
    wait_for_torch_import()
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
