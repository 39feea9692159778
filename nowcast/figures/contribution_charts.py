"""Charts of contributions, of the causal graph, and of the extremes' tail."""

import numpy as np
import plotly.graph_objects as go
import xarray as xr
from plotly.subplots import make_subplots

from nowcast.dualpol.causal.association import LINKED, RegionRadius
from nowcast.dualpol.causal.history import Node
from nowcast.dualpol.causal.model import CausalModel, Link
from nowcast.dualpol.causal.peaks import Extremes
from nowcast.dualpol.moments import VARIABLES, level_name
from nowcast.dualpol.story import profile
from nowcast.figures.style import MUTED, SERIES, styled, translucent

COLOURS = {"ZH": MUTED, "ZDR": SERIES[2], "KDP": SERIES[4]}
_GUIDE = {"color": MUTED, "width": 1, "dash": "dot"}


def contribution_profiles(parts: xr.Dataset) -> go.Figure:
    """Against intensity, height, and lead or time: the mean, and the mean absolute size."""
    units = parts.attrs["units"]
    figure = make_subplots(cols=3, column_widths=[0.42, 0.2, 0.38], horizontal_spacing=0.05)
    for column, against in ((1, "intensity"), (3, "time")):
        table = profile(parts, against)
        for name in VARIABLES:
            for statistic, label, dash in (("mean", "mean", None), ("size", "mean size", "dot")):
                line = go.Scatter(
                    x=table.index,
                    y=table[statistic, name],
                    name=f"{name}, {label}",
                    mode="lines+markers",
                    line={"color": COLOURS[name], "dash": dash},
                    legendgroup=name + statistic,
                    showlegend=column == 1,
                    yhoverformat=".2f",
                )
                figure.add_trace(line, 1, column)
    heights = profile(parts, "height")
    for statistic, label, opacity in (("mean", "mean", 1), ("size", "mean size", 0.4)):
        bars = go.Bar(x=heights.index, y=heights[statistic], name=f"Both, {label}")
        bars.update(marker_color=translucent(SERIES[0], opacity), yhoverformat=".2f")
        figure.add_trace(bars, 1, 2)
    styled(figure, y_title=f"Contribution ({units})", height=420)
    figure.update_xaxes(title_text=f"Conventional result ({units})", type="category", col=1)
    figure.update_xaxes(title_text="Height", type="category", col=2)
    figure.update_xaxes(title_text="Lead (minutes)" if "lead" in parts else "Time (UTC)", col=3)
    if "lead" not in parts:
        figure.update_xaxes(tickformat="%H:%M", col=3)
    return figure.update_yaxes(zeroline=True, zerolinecolor=MUTED).update_layout(hovermode="x")


def radius_curves(radius: RegionRadius, pixel_km: float) -> go.Figure:
    distance = pixel_km * np.arange(1, len(radius.mic) + 1)
    curves = (("MIC", radius.mic), ("Pearson correlation", radius.pearson))
    figure = go.Figure(
        [
            go.Scatter(x=distance, y=values, name=name, line_color=colour, yhoverformat=".2f")
            for (name, values), colour in zip(curves, SERIES, strict=False)
        ]
    )
    figure.add_hline(LINKED, line=_GUIDE, annotation_text=f"Linked over {LINKED}")
    figure.add_vline(radius.pixels * pixel_km, line=_GUIDE)
    figure.update_yaxes(range=[0, 1.02])
    return styled(figure, x_title="Radius (km)", y_title="Pixel against its ring", height=440)


def _node_name(node: Node) -> str:
    return f"{node.variable}, {level_name(node.height_km)}"


def causal_graph(model: CausalModel) -> go.Figure:
    """Earlier scans on the left and the next on the right. Width grows with transfer entropy."""
    nodes = sorted(
        model.history.nodes, key=lambda n: (list(COLOURS).index(n.variable), -n.height_km)
    )
    row = {node: -index for index, node in enumerate(nodes)}
    pairs: dict[tuple[Node, Node], list[Link]] = {}
    for link in model.links:
        pairs.setdefault((link.source, link.target), []).append(link)
    figure = go.Figure([_edge(links, row, model.history.step_minutes) for links in pairs.values()])
    for side, position in ((0, "middle left"), (1, "middle right")):
        figure.add_scatter(
            x=[side] * len(nodes),
            y=list(row.values()),
            mode="markers+text",
            text=[f" {_node_name(node)} " for node in nodes],
            textposition=position,
            marker={"size": 14, "color": [COLOURS[node.variable] for node in nodes]},
            hoverinfo="skip",
        )
    styled(figure, height=440).update_layout(showlegend=False)
    sides = {"tickvals": [0, 1], "ticktext": ["Cause: earlier scans", "Effect: the next scan"]}
    figure.update_xaxes(sides, range=[-0.28, 1.28], showgrid=False, side="top")
    return figure.update_yaxes(visible=False)


def _edge(links: list[Link], row: dict[Node, int], step_minutes: float) -> go.Scatter:
    source, target = links[0].source, links[0].target
    along = np.linspace(0, 1, 25)
    lines = [
        f"{link.lag_steps * step_minutes:.0f} min earlier, "
        f"{'neighbours' if link.from_neighbours else 'same pixel'}: × {link.coefficient:+.2f}, "
        f"{link.entropy_nats:.3f} nats, p = {link.p_value:.3f}"
        for link in links
    ]
    into_zh = source.variable != "ZH" and target.variable == "ZH"
    return go.Scatter(
        x=along,
        y=row[source] + (row[target] - row[source]) * (1 - np.cos(np.pi * along)) / 2,
        mode="lines",
        line={
            "color": translucent(COLOURS[source.variable], 1 if into_zh else 0.4),
            "width": min(1 + 14 * sum(link.entropy_nats for link in links) ** 0.5, 8),
        },
        hovertext="<br>".join([f"<b>{_node_name(source)} → {_node_name(target)}</b>", *lines]),
        hoverinfo="text",
    )


def tail_fit(extremes: Extremes) -> go.Figure:
    """The share of cells whose peak reaches each value, with the fitted law if there is one."""
    peaks, tail = extremes.peaks, extremes.tail
    share = 1 - np.searchsorted(peaks, peaks) / max(len(peaks), 1)
    figure = go.Figure()
    figure.add_scatter(
        x=peaks, y=share, mode="markers", name=f"{len(peaks)} cells", marker_color=SERIES[0]
    )
    if tail:
        dbz = np.linspace(tail.threshold_dbz, tail.size_dbz(5 * len(peaks)), 80)
        fitted = tail.chance_over(dbz)
        figure.add_scatter(x=dbz, y=fitted, name="Generalised Pareto fit", line_color=SERIES[1])
    styled(figure, x_title="A cell's peak (dBZ)", y_title="Share of cells reaching it", height=300)
    figure.update_yaxes(type="log", tickvals=[0.001, 0.01, 0.1, 1], tickformat=".1~%")
    return figure.update_layout(showlegend=True)
