"""The one look of every plotly chart."""

from html import escape

import plotly.graph_objects as go

# Half-transparent greys read on a dark page and on white paper alike.
MUTED = "#8a94a3"
GRID = "rgba(138, 148, 163, 0.2)"
# For lines that are not a forecast model, which has its own colour.
SERIES = ("#3d9be9", "#e8862e", "#3cb371", "#d9609b", "#9b7ede", "#c9a227", "#2bb5b8")
CONFIG = {
    "displaylogo": False,
    "modeBarButtons": [["toImage", "resetScale2d"]],
    "toImageButtonOptions": {"scale": 2},
}


def styled(
    figure: go.Figure, *, x_title: str | None = None, y_title: str | None = None, height: int = 340
) -> go.Figure:
    """The figure in the desk's look. In a row of panels the y title goes on the first."""
    axis = {"gridcolor": GRID, "zeroline": False, "automargin": True, "title_standoff": 8}
    figure.update_xaxes(axis | ({"title_text": x_title} if x_title else {}))
    figure.update_yaxes(axis)
    if y_title:
        figure.update_layout(yaxis_title_text=y_title)
    figure.update_annotations(font_size=14)
    return figure.update_layout(
        template="none",
        height=height,
        margin={"l": 8, "r": 12, "t": 28, "b": 8},
        paper_bgcolor="rgba(0, 0, 0, 0)",
        plot_bgcolor="rgba(0, 0, 0, 0)",
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0},
        hoverlabel_namelength=-1,
    )


def plain(text: str) -> str:
    """A user's text for a label, where plotly would read tags as markup."""
    return escape(text, quote=False)


def translucent(colour: str, opacity: float) -> str:
    """A #rrggbb colour for a band or a fill."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"
