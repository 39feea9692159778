"""`nowcast.verify`: which model was right, on one case or over a folder of them."""

import os
from collections.abc import Sequence
from pathlib import Path

import xarray as xr

from nowcast.case import TimeLike, as_case
from nowcast.errors import InputError
from nowcast.io.opening import PathLike, open_case
from nowcast.verification.area import Area
from nowcast.verification.schedule import Period
from nowcast.verification.season import season_scores
from nowcast.workflows.season import is_season, tally_season
from nowcast.workflows.verify_case import Scoring, score_case


def verify(
    case: xr.Dataset | PathLike | Sequence[PathLike],
    models: str | Sequence[str] | None = None,
    *,
    thresholds: Sequence[float] | None = None,
    every: int = 5,
    split: str | None = None,
    issue_time: TimeLike | None = None,
    period: Period | None = None,
    area: Area | None = None,
    lead_minutes: float | None = None,
    calibrated: bool | None = None,
    members: int = 0,
    probabilities: bool = False,
    picture_derived: bool | None = None,
    workers: int = 1,
    scheduler: str | None = None,
) -> xr.Dataset:
    """Score models against what was then observed.

    `case` is a case, anything that `open_case` takes, or a folder of cases. Without `models` these
    are the default model, the paper's network, extrapolation and persistence.

    Forecasts are issued at the tenth scan (satellite: fifth) and then at `every` scans; or only at
    `issue_time`; or only within `period`, a (start, end). `area` is (west, south, east, north) in
    degrees or a polygon's (x, y) corners in metres. `probabilities` adds reliability and Brier
    skill, and `members` CRPS.

    For a folder, `split` chooses rows of its index. Numeric cases are scored if there are any,
    unless `picture_derived` is true. They run in `workers` processes or on the dask `scheduler`.

    The result lies over model, threshold and lead (minutes): csi, bias, pod, far, ets, hss, their
    counts, mse, mae and more. The `headline_` variables sum up the leads, and the attribute
    `verdict` says which model led.
    """
    scoring = Scoring(
        thresholds,
        every,
        issue_time,
        period,
        area,
        lead_minutes,
        calibrated,
        members,
        probabilities,
    )
    if isinstance(case, str | os.PathLike) and is_season(Path(case), split):
        season = tally_season(
            Path(case),
            models,
            scoring,
            split=split,
            source={None: "headline", False: "numeric", True: "pictures"}[picture_derived],
            workers=workers,
            scheduler=scheduler,
        )
        return season_scores(season)
    if split is not None:
        raise InputError("A split can only be chosen from a folder of cases with an index.csv.")
    return score_case(
        as_case(case) if isinstance(case, xr.Dataset) else open_case(case), models, scoring
    )
