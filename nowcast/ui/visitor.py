"""Whose notes and labels these are.

On a shared server each browser holds a random token in a cookie. It is not in the URL, so a link
that is passed on shows the view without handing over the sender's work.
"""

import hashlib
import re
import secrets

import streamlit as st

from nowcast.ui.references import is_shared_server

_COOKIE = "nowcast_visitor"
_YEAR_SECONDS = 365 * 24 * 3600


def owner() -> str:
    """A folder name: always the same on a private desk, one for each browser on a shared one."""
    if not is_shared_server():
        return "local"
    return f"visitor-{hashlib.sha256(_token().encode()).hexdigest()[:20]}"


def remember_visitor() -> None:
    if is_shared_server():
        cookie = f"{_COOKIE}={_token()}; max-age={_YEAR_SECONDS}; path=/; samesite=lax"
        with st.container(key="unseen"):
            st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)


def _token() -> str:
    sent = str(st.context.cookies.get(_COOKIE))
    token = sent if re.fullmatch("[0-9a-f]{32}", sent) else secrets.token_hex(16)
    return st.session_state.setdefault("visitor", token)
