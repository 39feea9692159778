"""The charts behind a verdict, one view at a time."""

from collections.abc import Callable

import streamlit as st
import xarray as xr

from nowcast.figures import charts
from nowcast.ui.charts import show_chart
from nowcast.verification.tables import LABELS, MEANINGS

PROBABILITIES = "Probabilities"


def _csi(scores: xr.Dataset) -> None:
    show_chart(charts.csi_by_lead(scores), "csi")
    st.caption(f"{MEANINGS['csi']} {MEANINGS['bias']}")


def _categorical(scores: xr.Dataset) -> None:
    names = ["pod", "far", "ets", "hss"]
    name = st.radio(
        "Score",
        names,
        format_func=LABELS.__getitem__,
        horizontal=True,
        key="score",
        label_visibility="collapsed",
    )
    show_chart(charts.by_threshold_and_lead(scores, name), "categorical")
    st.caption(MEANINGS[name])


def _errors(scores: xr.Dataset) -> None:
    scaled = "ssim" in scores and st.toggle("On the paper's 0 to 1 scale", key="scaled")
    names = ["mae_scaled", "mse_scaled", "psnr", "ssim"] if scaled else None
    show_chart(charts.errors_by_lead(scores, names), "errors")
    st.caption(" ".join(MEANINGS[name] for name in ("mse", "psnr", "ssim") if name in scores))


def _performance(scores: xr.Dataset) -> None:
    show_chart(charts.performance_diagram(scores), "performance")
    st.caption(
        "Top right is perfect. Each track starts at its large dot, the first lead. "
        "Curves are lines of equal CSI, and dotted rays of equal bias."
    )


def _scale_lead(scores: xr.Dataset, key: str) -> float | None:
    """A choice among the leads at which skill by scale was measured."""
    measured = scores["observed_power"].dropna("scale_lead", how="all") if "fss" in scores else None
    if measured is None or not measured.size:
        st.info("The case ends before the first lead at which skill by scale is measured.")
        return None
    leads = measured["scale_lead"].values.tolist()
    return st.radio(
        "Lead",
        leads,
        len(leads) // 2,
        format_func="+{:.0f} min".format,
        horizontal=True,
        key=key,
        label_visibility="collapsed",
    )


def _fss(scores: xr.Dataset) -> None:
    if lead := _scale_lead(scores, "fss_lead"):
        show_chart(charts.fss_by_scale(scores, lead), "fss")
        st.caption(
            "The fractions skill score forgives a miss by less than the window. "
            "Where a model crosses the dotted line is the smallest scale at which it is useful."
        )


def _spectrum(scores: xr.Dataset) -> None:
    if lead := _scale_lead(scores, "spectrum_lead"):
        show_chart(charts.spectrum(scores, lead), "spectrum")
        st.caption("A model that falls under the thick line has blurred away detail of that size.")


def _probabilities(scores: xr.Dataset) -> None:
    show_chart(charts.reliability_diagram(scores), "reliability")
    st.caption(
        "On the diagonal, an event given 30 % comes 30 % of the time. "
        "A model without probabilities only ever says 0 or 100 %."
    )
    show_chart(charts.by_threshold_and_lead(scores, "brier_skill"), "brier")
    st.caption(MEANINGS["brier_skill"])
    if "crps" in scores:
        show_chart(charts.errors_by_lead(scores, ["crps"]), "crps")
        st.caption(MEANINGS["crps"])
    if "member_power" in scores and (lead := _scale_lead(scores, "member_lead")):
        show_chart(charts.spectrum(scores, lead), "member-spectrum")
        st.caption("Dotted: one ensemble member, which should keep the observed detail.")


VIEWS: dict[str, Callable[[xr.Dataset], None]] = {
    "CSI and bias": _csi,
    "POD, FAR, ETS, HSS": _categorical,
    "Errors": _errors,
    "Performance diagram": _performance,
    "Skill by scale": _fss,
    "Spectrum": _spectrum,
    PROBABILITIES: _probabilities,
}


def view_picker(names: list[str], key: str) -> str:
    return st.segmented_control(
        "Chart",
        names,
        default=names[0],
        required=True,
        key=key,
        bind="query-params",
        label_visibility="collapsed",
    )
