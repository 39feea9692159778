"""Drawing a plotly figure on a page."""

import plotly.graph_objects as go
import streamlit as st

from nowcast.figures.style import CONFIG


def show_chart(figure: go.Figure, key: str) -> None:
    """Text and hover labels take the page's theme; everything else is the figure's own."""
    st.plotly_chart(figure, key=key, config=CONFIG)
