"""What the page was asked, and the answers, which are computed only when a tab wants them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import streamlit as st
import xarray as xr

from nowcast.caching import BoundedCache
from nowcast.case import until
from nowcast.dualpol.assessment import GaugeCheck, check_on_gauges
from nowcast.dualpol.contributions import NOWCAST_MODELS, TARGETS, contributions
from nowcast.dualpol.estimators.registry import estimators_for, get_estimator
from nowcast.dualpol.gauges import read_gauges
from nowcast.dualpol.moments import BANDS, band_of
from nowcast.dualpol.rain import MELTING_LEVEL_KM, RainSource
from nowcast.ui import controls, state
from nowcast.ui.jobs import Jobs

Answer = TypeVar("Answer")

_MOST_RAIN_SCANS, _RAIN_PIXELS = 8, 600_000
_ANSWERS: BoundedCache[Any] = BoundedCache(400, lambda answer: getattr(answer, "nbytes", 2**20))


@dataclass(frozen=True)
class Question:
    case: xr.Dataset
    issue: np.datetime64
    target: str
    model: str
    band: str | None
    melting_level_km: float | None
    gauges: bytes | None
    jobs: Jobs

    def answer(self, topic: Hashable, compute: Callable[[], Answer]) -> Answer | None:
        """None while it is being worked out. `topic` holds what else it depends on."""
        key = (state.case_key(), topic)
        return self.jobs.result(key, lambda: _ANSWERS.get(key, compute))

    @property
    def rain_options(self) -> tuple[str | None, float | None]:
        return self.band, self.melting_level_km

    @property
    def topic(self) -> Hashable:
        return self.issue, self.target, self.model, self.rain_options

    @property
    def rain_scans(self) -> int:
        pixels = self.case.sizes["y"] * self.case.sizes["x"]
        return min(max(_RAIN_PIXELS // pixels, 1), _MOST_RAIN_SCANS)

    def parts(self) -> xr.Dataset | None:
        return self.answer(("parts", self.topic), self._contributions)

    def _contributions(self) -> xr.Dataset:
        return contributions(
            self.case,
            self.target,
            model=self.model,
            issue_time=self.issue,
            scans=self.rain_scans,
            band=self.band,
            melting_level_km=self.melting_level_km,
        )

    def rain_until_issue(self) -> RainSource:
        return RainSource(until(self.case, self.issue), *self.rain_options)

    def gauge_check(self, gauges: bytes) -> GaugeCheck | None:
        name = self.model if self.target == "rain" else None

        def compute() -> GaugeCheck:
            source = RainSource(self.case, *self.rain_options)
            readings = read_gauges(gauges, self.case)
            return check_on_gauges(source, readings, get_estimator(name, source.band))

        return self.answer(("gauges", hash(gauges), name, self.rain_options), compute)


def ask(case: xr.Dataset, jobs: Jobs) -> Question:
    """The page's row of controls."""
    widths = [3, 3, 1.7, 2.5, 1.8]
    picker, clock, subject, chooser, more = st.columns(widths, vertical_alignment="bottom")
    with picker:
        controls.case_picker()
    with clock:
        issue = controls.issue_time_picker(case)
    target = subject.segmented_control(
        "Explain",
        TARGETS,
        default="rain",
        required=True,
        format_func=str.capitalize,
        key="explain",
        bind="query-params",
        help="The rain up to the issue time, or the reflectivity for ten steps after it.",
    )
    with more.popover("Radar and gauges", width="stretch"):
        band, melting_level_km, gauges = _radar_and_gauges(case)
    titles = NOWCAST_MODELS
    if target == "rain":
        titles = {estimator.name: estimator.title for estimator in estimators_for(band)}
    model = chooser.selectbox(
        "Model",
        list(titles),
        format_func=titles.__getitem__,
        key=f"{target}_model",
        bind="query-params",
    )
    return Question(case, issue, target, model, band, melting_level_km, gauges, jobs)


def _radar_and_gauges(case: xr.Dataset) -> tuple[str | None, float | None, bytes | None]:
    """What is stated here belongs to one case, so the widgets' keys hold that case's."""
    own, recorded = state.case_key(), band_of(case)
    band = st.selectbox(
        "Band",
        BANDS,
        BANDS.index(recorded) if recorded else None,
        key=f"band-{own}",
        placeholder="Unknown",
        help="KDP grows with the radar's frequency, so it can't be used without the band.",
    )
    melting_level_km = st.number_input(
        "Melting level (km)",
        0.1,
        10.0,
        None,
        0.5,
        "%.1f",
        key=f"melting-{own}",
        placeholder=f"Not stated: {MELTING_LEVEL_KM:g}",
        help="On the case's own scale of heights. Rain is given only below it.",
    )
    upload = st.file_uploader(
        "Rain gauges (CSV)",
        key=f"gauges-{own}",
        help="Columns time (UTC), lon, lat, and either 'rain (mm/h)' or 'rain (mm)'.",
    )
    return band, melting_level_km, upload.getvalue() if upload else None
