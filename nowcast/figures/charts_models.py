"""Charts about the models themselves: the leaderboard, and how each learned."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
import xarray as xr
from plotly.subplots import make_subplots

from nowcast.figures.style import MUTED, plain, styled
from nowcast.verification.tables import LABELS, label, threshold_label

Curve = Sequence[Mapping[str, float]]


def leaderboard(scores: xr.Dataset) -> go.Figure:
    """Each model's CSI, best at the top, and its paired gain over extrapolation, with intervals."""
    scores = scores.sortby("rank")
    panels = [
        (
            f"CSI {threshold_label(threshold, scores)}",
            "headline_csi",
            scores.sel(threshold=threshold),
        )
        for threshold in scores["threshold"].values
    ]
    radar = scores.attrs["kind"] == "radar"
    if not radar:
        panels.insert(0, (label("mse", scores), "merit", scores))
    if "gain" in scores:
        panels.append(
            (f"{'Mean CSI gained' if radar else 'MSE saved'} over extrapolation", "gain", scores)
        )
    figure = make_subplots(
        cols=len(panels),
        shared_yaxes=True,
        subplot_titles=[title for title, _, _ in panels],
        horizontal_spacing=0.03,
    )
    for column, (_, name, at) in enumerate(panels, 1):
        figure.add_traces(_dots(at, name), rows=1, cols=column)
    rows = np.arange(scores.sizes["model"])
    names = [plain(title) for title in scores["title"].values]
    figure.update_yaxes(tickvals=rows, ticktext=names, range=[len(rows) - 0.5, -0.5])
    styled(figure, height=80 + 28 * len(rows)).update_layout(showlegend=False)
    if "gain" in scores:
        figure.update_xaxes(zeroline=True, zerolinecolor=MUTED, col=len(panels))
    return figure


def _dots(scores: xr.Dataset, name: str) -> list[go.Scatter]:
    """A dot for each model, on the line that spans its interval."""
    values = np.stack([scores[f"{name}{end}"].values for end in ("_low", "", "_high")], axis=1)
    hovers = ["%{x:.3f}"] * len(values)
    if name == "headline_csi":
        hovers = [f"%{{x:.3f}}, bias {bias:.2f}" for bias in scores["headline_bias"].values]
    labels = zip(scores["title"].values, scores["colour"].values, hovers, strict=True)
    return [
        go.Scatter(
            x=values[row],
            y=[row] * 3,
            name=plain(title),
            mode="lines+markers",
            line_color=colour,
            marker={"size": [0, 10, 0], "opacity": 1, "line_width": 0},
            hovertemplate=["from %{x:.3f}", hover, "to %{x:.3f}"],
        )
        for row, (title, colour, hover) in enumerate(labels)
    ]


def learning_curves(curves: Mapping[str, tuple[Curve, str]]) -> go.Figure:
    """A panel for each recorded figure, and a line for each title's (curve, colour)."""
    points = [point for curve, _ in curves.values() for point in curve]
    along = "epoch" if all("epoch" in point for point in points) else "step"
    recorded = dict.fromkeys(name for point in points for name in point)
    names = [name for name in recorded if name not in ("step", "epoch", "minutes")]
    columns = min(len(names), 4) if len(names) not in (5, 6) else 3
    rows = -(-len(names) // columns)
    titles = [_curve_title(name) for name in names]
    figure = make_subplots(rows, columns, subplot_titles=titles, vertical_spacing=0.44 / rows)
    for index, name in enumerate(names):
        for title, (curve, colour) in curves.items():
            line = go.Scatter(
                x=[point.get(along) for point in curve],
                y=[point.get(name) for point in curve],
                name=plain(title),
                legendgroup=title,
                showlegend=index == 0 and len(curves) > 1,
                mode="lines+markers",
                line_color=colour,
                marker_size=5,
            )
            figure.add_trace(line, row=index // columns + 1, col=index % columns + 1)
    return styled(figure, x_title=along.capitalize(), height=30 + 230 * rows)


def _curve_title(name: str) -> str:
    title = " ".join(LABELS.get(word, word) for word in name.split("_"))
    return "Validation loss" if name == "loss" else plain(title[:1].upper() + title[1:])
