"""What the radar and satellite papers claim, measured again on a season."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import Kind
from nowcast.verification.bootstrap import Interval, interval
from nowcast.verification.pooling import ratio
from nowcast.verification.season import by_event
from nowcast.verification.verdict import headline_tallies, merit_of


@dataclass(frozen=True)
class Claim:
    """`model` beats the mean of `rivals`: in CSI for radar, by a share of MSE for satellite."""

    wording: str
    model: str
    rivals: tuple[str, ...]
    published: float | None = None  # None where the paper claims only that it is better
    threshold_dbz: float | None = None  # None is the mean over thresholds


_FIVE_NETWORKS = ("convlstm", "trajgru", "predrnn", "metnet", "smaat-unet")
CLAIMS: dict[Kind, tuple[Claim, ...]] = {
    "radar": (
        *(
            Claim(
                f"GCA ensemble over five networks' mean, CSI at {dbz} dBZ",
                "gca-ensemble",
                _FIVE_NETWORKS,
                gain,
                dbz,
            )
            for dbz, gain in ((25, 0.149), (35, 0.192), (45, 0.085))
        ),
        Claim(
            "Attention helps: GCA-ConvLSTM over ConvLSTM, mean CSI", "gca-convlstm", ("convlstm",)
        ),
        Claim(
            "Bagging helps: three GCA networks over one, mean CSI",
            "gca-ensemble",
            ("gca-convlstm",),
        ),
    ),
    "satellite": (
        Claim("3D SA-ST-LSTM over CrevNet, MSE saved", "sa-st-lstm", ("crevnet",), 0.12),
        Claim(
            "3D SA-ST-LSTM over the three recurrent networks' mean, MSE saved",
            "sa-st-lstm",
            ("convlstm", "predrnn", "predrnn++"),
        ),
    ),
}


def measured_claims(season: xr.Dataset) -> pd.DataFrame:
    """A row for each claim whose models and threshold the season holds."""
    kind: Kind = season.attrs["kind"]
    events = headline_tallies(by_event(season), kind, "event")
    number = ("{:+.3f}" if kind == "radar" else "{:+.1%}").format
    rows = []
    for claim in CLAIMS[kind]:
        if not {claim.model, *claim.rivals} <= set(season["model"].values):
            continue
        if claim.threshold_dbz not in [None, *season["threshold"].values]:
            continue
        gain = _gain(claim, events.sel(model=[claim.model, *claim.rivals]), kind)
        rows.append(
            {
                "Claim": claim.wording,
                "Paper": "better" if claim.published is None else number(claim.published),
                "Measured": number(gain.estimate),
                "95 % interval": "–"
                if np.isnan(gain.low)
                else f"{number(gain.low)} to {number(gain.high)}",
                "Finding": _finding(claim, gain),
            }
        )
    return pd.DataFrame(rows)


def _gain(claim: Claim, events: xr.Dataset, kind: Kind) -> Interval:
    if claim.threshold_dbz is not None:
        events = events.sel(threshold=[claim.threshold_dbz])
    merit, sums = merit_of(events, kind)

    def gain(pooled: np.ndarray) -> np.ndarray:
        merits = merit(pooled)
        own, rivals = merits[:, 0], merits[:, 1:].mean(1)
        return own - rivals if kind == "radar" else 1 - ratio(own, rivals)

    return interval(gain, sums)


def _finding(claim: Claim, gain: Interval) -> str:
    short = claim.published is not None and gain.high < claim.published
    if np.isnan(gain.low):
        return "Too few events to tell"
    if gain.high < 0:
        return "The opposite holds here"
    if gain.low > 0:
        return "Better, but by less than claimed" if short else "Holds here"
    return "Not reproduced" if short else "Too close to call"
