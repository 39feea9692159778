"""A season's result on a page: the leaderboard, its slices, and its best and worst cases."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st
import xarray as xr

from nowcast.caching import BoundedCache, digest
from nowcast.case import Kind
from nowcast.figures.charts_models import leaderboard
from nowcast.forecasting.registry import list_models
from nowcast.settings import ASSETS_DIR
from nowcast.ui import router, state
from nowcast.ui.charts import show_chart
from nowcast.ui.score_views import PROBABILITIES, VIEWS, view_picker
from nowcast.ui.scores import show_ranking, show_verdict
from nowcast.verification import season as seasons
from nowcast.verification.verdict import BASELINE, MERIT_NAMES
from nowcast.workflows.season_counts import find_case
from nowcast.workflows.verify_files import load_season

_LEADERBOARD, _PROVIDERS, _CASES = "Leaderboard", "By provider", "Best and worst cases"
_CASES_SHOWN = 5

_datasets: BoundedCache[xr.Dataset] = BoundedCache(256)


@dataclass(frozen=True)
class Season:
    """Tallies, and a key that names them for the cache."""

    tallies: xr.Dataset
    key: Hashable

    @classmethod
    def read(cls, content: bytes, name: str) -> "Season":
        key = digest(np.frombuffer(content, np.uint8))
        return cls(_datasets.get(key, partial(load_season, content, name)), key)

    @classmethod
    def open(cls, path: Path) -> "Season":
        return cls.read(path.read_bytes(), path.name)

    def part(self, name: Hashable, tallies: xr.Dataset) -> "Season":
        return Season(tallies, (self.key, name))

    @property
    def headline(self) -> "Season":
        return self.part(*next(iter(seasons.sources(self.tallies).items())))

    @property
    def scores(self) -> xr.Dataset:
        return _datasets.get((self.key, "scores"), partial(seasons.season_scores, self.tallies))


def season_picker(paths: Sequence[Path], key: str) -> Season | None:
    named = {f"{path.stem.replace('-', ' ')}{_origin(path)}".capitalize(): path for path in paths}
    name = st.selectbox("Result", list(named), key=key, width=290, placeholder="None yet")
    return Season.open(named[name]) if name else None


def _origin(path: Path) -> str:
    return " (the project's events)" if path.is_relative_to(ASSETS_DIR) else ""


def slice_picker(season: Season, key: str) -> Season:
    """Numeric or picture-derived cases, of all providers or one, at all leads or one."""
    sources = seasons.sources(season.tallies)
    source = next(iter(sources))
    if len(sources) > 1:
        source = st.selectbox(
            "Cases",
            list(sources),
            format_func=str.capitalize,
            key=f"{key}-source",
            width=170,
            help="Cases recovered from pictures have coarse classes, so they are scored apart.",
        )
    season = season.part(source, sources[source])
    providers = seasons.providers(season.tallies)
    if providers.nunique() > 1:
        named = sorted(providers.unique())
        provider = st.selectbox(
            "Provider", named, None, key=f"{key}-provider", placeholder="All", width=200
        )
        if provider:
            season = season.part(
                provider, season.tallies.isel(case=providers.to_numpy() == provider)
            )
    leads = [m for m in (30, 60, 90, 120) if seasons.steps_at(season.tallies, m).any()]
    minutes = st.selectbox(
        "Lead",
        [0, *leads],
        format_func=lambda minutes: f"{minutes} minutes" if minutes else "Mean over the steps",
        key=f"{key}-lead",
        width=200,
    )
    return season.part(minutes, seasons.at_minutes(season.tallies, minutes)) if minutes else season


def show_season(season: Season, key: str) -> None:
    scores = season.scores
    show_verdict(scores)
    hidden = {"Skill by scale", "Spectrum", *([] if "brier" in scores else [PROBABILITIES])}
    curves = [name for name in VIEWS if name not in hidden and scores.sizes["lead"] > 1]
    view = view_picker([_LEADERBOARD, _PROVIDERS, _CASES, *curves], key)
    if view == _LEADERBOARD:
        show_chart(leaderboard(scores), f"{key}-leaderboard")
        st.caption(
            "Lines are 95 % intervals from a bootstrap over events, given three or more. "
            "Events differ far more than models do, so judge by the paired gain on the right."
        )
    elif view == _PROVIDERS:
        _show_providers(season)
    elif view == _CASES:
        _show_cases(season, key)
    else:
        VIEWS[view](scores)
        _explain_bins(scores)
    show_ranking(scores, key)
    installed = {model.name: model.version for model in list_models(scores.attrs["kind"])}
    labels = zip(*(scores[name].values for name in ("model", "version", "title")), strict=True)
    if stale := [
        title for name, version, title in labels if installed.get(name, version) != version
    ]:
        st.caption(
            f"Scored with another version than this one's: {state.escape(', '.join(stale))}."
        )


def _explain_bins(scores: xr.Dataset) -> None:
    cases = scores["cases_at_lead"].to_series()
    if cases.nunique() > 1:
        reach = cases.drop_duplicates(keep="last")
        counts = ", ".join(
            f"{count} as far as +{minutes:.0f} min" for minutes, count in reach.items()
        )
        st.caption(f"Cases behind the curves, which jump where some drop out: {counts}.")


def _show_providers(season: Season) -> None:
    table = seasons.by_provider(season.tallies)
    radar = season.tallies.attrs["kind"] == "radar"
    best = table.style.highlight_max if radar else table.style.highlight_min
    marked = best(props="background-color: rgba(76, 179, 255, 0.25)")
    st.dataframe(marked.format(precision=3 if radar else 1, na_rep="–"), height="content")
    merit = MERIT_NAMES[season.tallies.attrs["kind"]]
    st.caption(
        f"Each provider's {merit}, the best marked. A lead on one or two events may be luck."
    )


def _show_cases(season: Season, key: str) -> None:
    ranked = season.scores.sortby("rank")
    titles = dict(zip(ranked["model"].values.tolist(), ranked["title"].values, strict=True))
    model = st.selectbox(
        "Model", list(titles), format_func=titles.__getitem__, key=f"{key}-model", width=300
    )
    table = seasons.by_case(season.tallies, model)
    best = table.head(min(_CASES_SHOWN, -(-len(table) // 2)))
    worst = table.drop(best.index).tail(_CASES_SHOWN).iloc[::-1]
    for column, heading, cases in zip(st.columns(2), ("Best", "Worst"), (best, worst), strict=True):
        with column:
            st.markdown(f"**{heading}{' against extrapolation' * ('gain' in table)}**")
            for name, row in cases.iterrows():
                _show_case(str(name), row, season.tallies.attrs["kind"], model, key)


def _show_case(name: str, row: pd.Series, kind: Kind, model: str, key: str) -> None:
    digits = 3 if kind == "radar" else 1
    figures = f"{MERIT_NAMES[kind]} {row['merit']:.{digits}f}"
    if "gain" in row:
        figures += f" against {row['baseline']:.{digits}f}"
    place = find_case(row["digest"], name)
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.button(
            state.escape(name),
            key=f"{key}-open-{name}",
            icon=":material/play_arrow:",
            disabled=place is None,
            help=None if place else "Not on this machine. Put it in the cases folder to open it.",
        )
        st.caption(figures)
    if chosen and place:
        with state.plain_errors():
            state.open_path(place[0], **place[1])
            state.set_model_names(list(dict.fromkeys([model, BASELINE])))
            st.switch_page(router.page(kind))
