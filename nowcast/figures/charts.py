"""Score charts. Each takes the dataset of `nowcast.verify`, which carries titles and colours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import xarray as xr
from plotly.subplots import make_subplots

from nowcast.figures.style import GRID, MUTED, plain, styled, translucent
from nowcast.verification.contingency import UNITS
from nowcast.verification.tables import LABELS, label, threshold_label

_LEAD = "Lead (minutes)"
_GUIDE = {"color": MUTED, "width": 1, "dash": "dot"}
# The baselines are both grey.
_DASHES = {"persistence": "dash"}


def csi_by_lead(scores: xr.Dataset) -> go.Figure:
    """A panel for each threshold, with the frequency bias under it."""
    figure = _threshold_panels(
        scores, rows=2, row_heights=[0.72, 0.28], shared_xaxes=True, vertical_spacing=0.05
    )
    for column, at in _each_threshold(scores):
        _add_models(figure, at["lead"], at["csi"], column)
        _add_models(figure, at["lead"], at["bias"], column, row=2, digits=2)
        _add_guide(figure, at["lead"].values[[0, -1]], [1, 1], column, row=2)
    top = np.clip(1.05 * float(scores["bias"].fillna(0).max()), 2.05, 4)
    figure.update_yaxes(rangemode="tozero", row=1)
    if scores["csi"].isnull().all():
        figure.update_yaxes(range=[0, 1], row=1)
    figure.update_yaxes(range=[-0.05, top], dtick=1, row=2)
    figure.update_yaxes(title_text="Bias", row=2, col=1)
    figure.update_xaxes(title_text=_LEAD, row=2)
    return styled(figure, y_title="CSI", height=420).update_layout(hovermode="x")


def by_threshold_and_lead(scores: xr.Dataset, name: str) -> go.Figure:
    """One score of events, such as POD or Brier skill, in a panel for each threshold."""
    figure = _threshold_panels(scores)
    for column, at in _each_threshold(scores):
        _add_models(figure, at["lead"], at[name], column)
    if (scores[name] < -1).any():  # a skill score has no floor
        figure.update_yaxes(range=[-1, 1])
    return styled(figure, x_title=_LEAD, y_title=LABELS[name]).update_layout(hovermode="x")


def errors_by_lead(scores: xr.Dataset, names: Sequence[str] | None = None) -> go.Figure:
    """A panel for each score of the whole field: MAE, MSE, and for cloud PSNR and SSIM."""
    names = names or [name for name in ("mae", "mse", "psnr", "ssim", "crps") if name in scores]
    figure = make_subplots(cols=len(names), subplot_titles=[label(name, scores) for name in names])
    for column, name in enumerate(names, 1):
        _add_models(figure, scores["lead"], scores[name], column, digits=4 if "_" in name else 3)
    return styled(figure, x_title=_LEAD).update_layout(hovermode="x")


def performance_diagram(scores: xr.Dataset) -> go.Figure:
    """POD against success ratio (Roebber 2009). Each model's track runs from its first lead."""
    figure = _threshold_panels(scores)
    leads = scores["lead"].values
    for column, at in _each_threshold(scores):
        _add_performance_guides(figure, column)
        _add_models(
            figure,
            1 - at["far"],
            at["pod"],
            column,
            marker_size=[11, *[5] * (len(leads) - 1)],
            marker_opacity=1,
            marker_line_width=0,
            customdata=leads,
            hovertemplate="+%{customdata:.0f} min: POD %{y:.2f}, success ratio %{x:.2f}",
        )
    figure.update_xaxes(range=[0, 1.02], showgrid=False)
    figure.update_yaxes(range=[0, 1.02], showgrid=False)
    return styled(figure, x_title="Success ratio (1 − FAR)", y_title="POD", height=440)


def _add_performance_guides(figure: go.Figure, column: int) -> None:
    levels, biases = np.array([0.1, 0.3, 0.5, 0.7]), np.array([0.25, 0.5, 1, 2, 4])
    success = np.linspace(levels, 1, 30).T
    pod = 1 / (1 / levels[:, None] + 1 - 1 / success)
    _add_guide(figure, _strokes(success), _strokes(pod), column, line={"color": GRID, "width": 2})
    ends = np.minimum(1, 1 / biases), np.minimum(1, biases)
    across, up = (_strokes(np.outer(end, [0, 1])) for end in ends)
    _add_guide(figure, across, up, column)
    _add_guide(
        figure,
        [*np.full(len(levels), 0.93), *(0.8 * ends[0])],
        [*(1 / (1 / levels + 1 - 1 / 0.93)), *(0.8 * ends[1])],
        column,
        mode="text",
        text=[*(f"CSI {level:g}" for level in levels), *(f"×{bias:g}" for bias in biases)],
        textfont={"size": 10, "color": MUTED},
    )


def _strokes(lines: np.ndarray) -> np.ndarray:
    """Several lines (line, point) as one trace's values."""
    return np.pad(lines, [(0, 0), (0, 1)], constant_values=np.nan).ravel()


def fss_by_scale(scores: xr.Dataset, lead_minutes: float) -> go.Figure:
    """Above the dotted line, 0.5 + half the observed share, a forecast is useful at that scale."""
    figure = _threshold_panels(scores)
    scales = scores["scale_km"]
    for column, at in _each_threshold(scores):
        _add_models(
            figure, scales, at["fss"].sel(scale_lead=lead_minutes, method="nearest"), column
        )
        table = at.isel(model=0).sel(lead=lead_minutes, method="nearest")
        seen = int(table["hits"] + table["misses"])
        share = seen / max(1, seen + int(table["false_alarms"] + table["correct_negatives"]))
        _add_guide(figure, scales.values[[0, -1]], [0.5 + share / 2] * 2, column)
    figure.update_xaxes(type="log", tickvals=scales.values, tickformat=".3~r")
    figure.update_yaxes(range=[0, 1.02])
    styled(figure, x_title="Window (km)", y_title="Fractions skill score")
    return figure.update_layout(hovermode="x")


def spectrum(scores: xr.Dataset, lead_minutes: float) -> go.Figure:
    """Power by wavelength, and as a share of the observed: blur is a shortfall on the right."""
    at = scores.sel(scale_lead=lead_minutes, method="nearest")
    wavelengths = at["wavelength_km"]
    observed = at["observed_power"].where(at["observed_power"] > 0)
    titles = [f"Power ({UNITS[scores.attrs['kind']]}²)", "Forecast ÷ observed"]
    figure = make_subplots(cols=2, subplot_titles=titles)
    hover = "%{x:.3~r} km: %{y:.3~r}"
    line = {"color": translucent(MUTED, 0.35), "width": 10}
    _add_guide(figure, wavelengths, observed, 1, name="Observed", showlegend=True, line=line)
    _add_guide(figure, wavelengths.values[[0, -1]], [1, 1], 2, line=line)
    for column, reference in enumerate((xr.ones_like(observed), observed), 1):
        _add_models(
            figure, wavelengths, at["power"] / reference, column, mode="lines", hovertemplate=hover
        )
        if "member_power" in at:
            members = at["member_power"].where(at["member_power"] != at["power"]) / reference
            dotted: dict[str, Any] = {"mode": "lines", "line_dash": "dot", "showlegend": False}
            _add_models(
                figure, wavelengths, members, column, hovertemplate=f"A member, {hover}", **dotted
            )
    ticks = np.outer(10.0 ** np.arange(-1, 4), [1, 2, 5]).ravel()
    figure.update_xaxes(type="log", autorange="reversed", tickvals=ticks)
    figure.update_yaxes(type="log", dtick=1, tickformat="~g")
    return styled(figure, x_title="Wavelength (km)", height=380)


def reliability_diagram(scores: xr.Dataset) -> go.Figure:
    """How often the event came against the chance given, over how often each chance was given."""
    figure = _threshold_panels(
        scores, rows=2, row_heights=[0.75, 0.25], shared_xaxes=True, vertical_spacing=0.05
    )
    for column, at in _each_threshold(scores):
        chance, pixels = at["mean_probability"], at["forecasts_in_class"]
        _add_guide(figure, [0, 1], [0, 1], column)
        hover = "Given %{x:.0%}, came %{y:.0%}"
        _add_models(figure, chance, at["observed_frequency"], column, hovertemplate=hover)
        _add_models(figure, chance, pixels.where(pixels > 0), column, row=2, digits=0)
    figure.update_xaxes(range=[-0.03, 1.03], tickformat=".0%")
    figure.update_xaxes(title_text="Forecast probability", row=2)
    figure.update_yaxes(range=[-0.03, 1.03], tickformat=".0%", row=1)
    figure.update_yaxes(type="log", dtick=2, row=2)
    figure.update_yaxes(title_text="Pixels", row=2, col=1)
    return styled(figure, y_title="Observed frequency", height=480)


def _each_threshold(scores: xr.Dataset) -> list[tuple[int, xr.Dataset]]:
    return [(at + 1, scores.isel(threshold=at)) for at in range(scores.sizes["threshold"])]


def _threshold_panels(scores: xr.Dataset, **layout: Any) -> go.Figure:
    observed = (scores["hits"] + scores["misses"]).any(["model", "lead"]).values
    titles = [
        threshold_label(threshold, scores) + ("" if seen else " (never observed)")
        for threshold, seen in zip(scores["threshold"].values, observed, strict=True)
    ]
    return make_subplots(
        cols=len(titles),
        subplot_titles=titles,
        shared_yaxes=True,
        horizontal_spacing=0.09 / len(titles),
        **layout,
    )


def _add_models(
    figure: go.Figure,
    x: xr.DataArray,
    y: xr.DataArray,
    column: int,
    row: int = 1,
    digits: int = 3,
    **trace: Any,
) -> None:
    """A line for each model. One legend entry hides that model in every panel."""
    usual = {
        "mode": "lines+markers",
        "marker_size": 5,
        "showlegend": (row, column) == (1, 1),
        "hovertemplate": f"%{{y:,.{digits}f}}",
    }
    labels = (y[name].values.tolist() for name in ("model", "title", "colour"))
    values = (part.transpose("model", ...).values for part in xr.broadcast(x, y))
    lines = [
        go.Scatter(
            x=across,
            y=up,
            name=plain(title),
            legendgroup=name,
            line={"color": colour, "dash": _DASHES.get(name)},
            **usual | trace,
        )
        for name, title, colour, across, up in zip(*labels, *values, strict=True)
    ]
    figure.add_traces(lines, rows=row, cols=column)


def _add_guide(figure: go.Figure, x: Any, y: Any, column: int, row: int = 1, **trace: Any) -> None:
    usual = {"mode": "lines", "line": _GUIDE, "showlegend": False, "hoverinfo": "skip"}
    figure.add_trace(go.Scatter(x=x, y=y, **usual | trace), row=row, col=column)
