"""A review's contribution maps, for a case with ZDR or KDP."""

from dataclasses import dataclass, replace
from functools import partial

import plotly.graph_objects as go

from nowcast.dualpol import story
from nowcast.dualpol.contributions import contributions
from nowcast.dualpol.gain import did_it_help
from nowcast.dualpol.moments import polarimetric_variables
from nowcast.figures.contribution_charts import contribution_profiles
from nowcast.figures.contribution_maps import result_panels, variable_panels
from nowcast.figures.loop import Loop
from nowcast.workflows.review.content import Review, or_reason

_TITLES = {"rain": "To the rain estimate", "nowcast": "To the nowcast"}
_RAIN_SCANS = 6


@dataclass(frozen=True)
class Explanation:
    target: str
    title: str
    sentences: list[str]
    loop: Loop | None = None
    chart: go.Figure | None = None


def explanations(review: Review) -> list[Explanation]:
    """What ZDR and KDP added to the rain estimate and to the nowcast; empty without them."""
    if not polarimetric_variables(review.case):
        return []
    found = {target: or_reason(partial(_explain, review, target)) for target in _TITLES}
    return [
        Explanation(target, _TITLES[target], [each]) if isinstance(each, str) else each
        for target, each in found.items()
    ]


def _explain(review: Review, target: str) -> Explanation:
    case, issue = review.case, review.issue_time
    parts = contributions(case, target, issue_time=issue, scans=_RAIN_SCANS)
    check = did_it_help(case, parts)
    helped = check.gain.sentence if check else "The case holds no truth to say whether they helped."
    observed, *shares = variable_panels(case, parts)
    if target == "nowcast" and observed.field is not None:  # or the loop opens on empty maps
        observed = replace(observed, field=observed.field[1:])
    panels = [*result_panels(parts), observed, *shares]
    loop = review.loop(panels, issue if target == "nowcast" else None)
    sentences = [story.summary(parts), helped, *story.labels(parts)["notes"]]
    return Explanation(target, _TITLES[target], sentences, loop, contribution_profiles(parts))
