"""Storm reports on the loop and on a timeline. They come as `workflows.storm_reports` has them."""

import pandas as pd
import plotly.graph_objects as go

from nowcast.figures.loop import Shape
from nowcast.figures.style import plain

LINGER_MINUTES = 20
LAYER = "Storm reports"
# Pale, since the echo under them has every strong colour. With each, its plotly symbol.
LOOKS = {
    "tornado": ("#ffb3c7", "triangle-down"),
    "hail": ("#ffffff", "triangle-up"),
    "wind": ("#8ff0ff", "square"),
    "rain": ("#c8ffb0", "circle"),
    "other": ("#d9d2c5", "diamond"),
}
_MOST_LABELLED = 12  # on the map at one time; more would hide the storm


def report_label(kind: str, size: str) -> str:
    return f"{kind.capitalize()} {size[:16]}".strip()


def report_shapes(reports: pd.DataFrame) -> list[Shape]:
    """A marker for each report, from its time for `LINGER_MINUTES`."""
    linger, times = pd.Timedelta(minutes=LINGER_MINUTES), reports["time"]
    crowds = times.searchsorted(times + linger / 2) - times.searchsorted(times - linger / 2)
    return [
        Shape(
            "marker",
            [report.x],
            [report.y],
            LOOKS[report.kind][0],
            report_label(report.kind, report.size) if crowd <= _MOST_LABELLED else "",
            LAYER,
            report.time.to_datetime64(),
            (report.time + linger).to_datetime64(),
        )
        for report, crowd in zip(reports.itertuples(), crowds, strict=True)
    ]


def with_reports(figure: go.Figure, reports: pd.DataFrame) -> go.Figure:
    """The squall timeline with a strip of reports beside its verdicts."""
    if reports.empty:
        return figure
    for kind, rows in reports.groupby("kind"):
        colour, symbol = LOOKS[kind]
        told = [
            plain(" · ".join(filter(None, (report_label(kind, r.size), r.place, r.remark[:80]))))
            for r in rows.itertuples()
        ]
        figure.add_scatter(
            x=rows["time"],
            y=["Reports"] * len(rows),
            name=f"{kind.capitalize()} report",
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9, "line_width": 1},
            marker_line_color="#2a3441",
            hovertext=told,
            hoverinfo="text",
            row=2,
            col=1,
        )
    strips = ["Reports", *figure.layout.yaxis2.categoryarray]
    return figure.update_layout(
        height=figure.layout.height + 24,
        yaxis_domain=[0.58, 1],
        yaxis2={"categoryarray": strips, "range": [-0.5, len(strips) - 0.5]},
        yaxis2_domain=[0.32, 0.54],
        yaxis3_domain=[0, 0.28],
    )
