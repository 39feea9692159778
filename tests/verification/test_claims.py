import numpy as np
import pytest
import xarray as xr

from nowcast.verification.claims import measured_claims

RIVALS = ["convlstm", "trajgru", "predrnn", "metnet", "smaat-unet"]


def season_with_gains(gains):
    """One case an event, on which the ensemble's CSI at 25 dBZ is the rivals' 0.4 plus a gain."""
    hits = 400 + 1000 * np.outer(gains, [1, 0, 0, 0, 0, 0])[:, :, None, None]
    counts = np.stack([hits, 1000 - hits, 0 * hits, 0 * hits], -1)
    coords = {
        "model": ["gca-ensemble", *RIVALS],
        "threshold": [25.0],
        "event": ("case", [f"event {number}" for number in range(len(gains))]),
    }
    dims = ("case", "model", "lead", "threshold", "outcome")
    return xr.Dataset({"counts": (dims, counts)}, coords, {"kind": "radar"})


@pytest.mark.parametrize(
    ("gains", "measured", "finding"),
    [
        ([0.14, 0.15, 0.16], "+0.150", "Holds here"),
        ([0.04, 0.05, 0.06], "+0.050", "Better, but by less than claimed"),
        ([-0.01, 0.01, 0.03], "+0.010", "Not reproduced"),
        ([-0.2, 0.1, 0.4], "+0.100", "Too close to call"),
        ([-0.04, -0.05, -0.06], "-0.050", "The opposite holds here"),
        ([0.1, 0.2], "+0.150", "Too few events to tell"),
    ],
)
def test_a_claim_is_judged_by_its_interval(gains, measured, finding):
    (row,) = measured_claims(season_with_gains(gains)).to_dict("records")
    assert (row["Paper"], row["Measured"], row["Finding"]) == ("+0.149", measured, finding)
