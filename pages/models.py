"""What each model is, what it learned from, how good it is, and how to fit it to one's radar."""

import streamlit as st

from nowcast.forecasting.cards import all_cards
from nowcast.ui import model_cards
from nowcast.ui.router import ensure_routed
from nowcast.ui.seasons import Season, season_picker, show_season, slice_picker
from nowcast.ui.state import escape
from nowcast.verification.claims import measured_claims
from nowcast.workflows.verify_files import shipped_seasons

ensure_routed()

NO_RESULTS = "No results are installed. `nowcast verify FOLDER` measures the models on your cases."


def skill() -> None:
    with row:
        season = season_picker(shipped_seasons(), "result")
        season = season and slice_picker(season, "skill")
    if season:
        show_season(season, "skill_chart")
        st.caption("Choices were made on the validation events, so quote the test events.")
    else:
        st.info(NO_RESULTS)


def cards() -> None:
    with row:
        task = model_cards.task_picker(all_cards())
        trained = {card.name: card for card in all_cards(task)}
        models = {model.name: model for model in model_cards.forecast_models(task)} | trained
        name = st.selectbox(
            "Model",
            list(models),
            format_func=lambda name: models[name].title,
            key="card",
            width=300,
        )
    st.subheader(escape(models[name].title), anchor=False)
    st.markdown(f"{escape(models[name].summary)} In commands it is **{escape(name)}**.")
    if name in trained:
        model_cards.show_card(trained[name])
    else:
        st.caption("It has no weights, and learned from nothing.")


def curves() -> None:
    with row:
        task = model_cards.task_picker(all_cards())
    model_cards.show_curves(all_cards(task), "curves")


def claims() -> None:
    results = [path for path in shipped_seasons() if path.stem.endswith("-test")]
    if not results:
        st.info(NO_RESULTS)
    for path in results:
        season = Season.open(path).headline
        st.markdown(f"**{model_cards.task_title(season.tallies.attrs['kind'])}**")
        st.dataframe(measured_claims(season.tallies), hide_index=True, height="content")
        st.caption(f"On {season.scores.attrs['events']} test events that no model learned from.")
    for card in all_cards():
        if rows := card.skill.get(model_cards.CLAIMS):
            st.markdown(f"**{escape(model_cards.task_title(card.task))}**")
            st.dataframe(rows, hide_index=True, height="content")
    st.caption(
        "These networks are narrower than the papers' and learned from other data, "
        "so a claim that fails here may still hold there."
    )


def fitting() -> None:
    st.markdown(
        """
1. **Make a case of each storm day**, in one folder. Each needs at least twenty scans.
   ```bash
   nowcast convert scans/2024-06-01 -o cases/2024-06-01.nc
   ```
2. **Say which days are held out**, in `cases/index.csv` with the columns `file`, `split` (`train`,
   `validation` or `test`) and `event_group`. Files of one storm share a group and a split.
3. **Fine-tune.** A run that doesn't improve on the validation events keeps the starting weights.
   ```bash
   nowcast train cases --model steered --name my-radar --minutes 10
   ```
4. **Check it on days it never saw.** The result opens on the Verification page, under A season.
   ```bash
   nowcast verify cases --split test --model my-radar,steered,extrapolation
   ```

The new model and its card then stand beside the others on every page.
"""
    )


row = st.container(horizontal=True, vertical_alignment="bottom")
views = {
    "Skill": skill,
    "Cards": cards,
    "Learning curves": curves,
    "Papers' claims": claims,
    "Fit to your radar": fitting,
}
view = row.segmented_control(
    "Show", list(views), default="Skill", required=True, key="show", bind="query-params"
)
views[view]()
