"""What a gridded case says about its radars and about how its fields were made."""

from collections.abc import Sequence

import xarray as xr

from nowcast.case import with_assumptions
from nowcast.io.volumes.columns import ECHO_TOP_DBZ
from nowcast.io.volumes.gridding import Radar


def labelled(case: xr.Dataset, radars: Sequence[Radar]) -> xr.Dataset:
    case = with_assumptions(case, *(note for radar in radars for note in radar.notes))
    bands = {radar.site.band for radar in radars}
    case.attrs |= {"band": min(bands)} if len(bands) == 1 and all(bands) else {}
    case.attrs |= {"station": " ".join(filter(None, (radar.site.station for radar in radars)))}
    if len(radars) == 1:
        case.attrs |= _site_attrs(radars[0])
    else:
        case = with_assumptions(case, *_mosaic_notes(case, len(radars), len(bands)))
    if "height" in case.dims:
        case = _with_heights(case, radars)
    if "VRADH" in case:
        case["VRADH"].attrs |= _folding(radars[0].nyquists_m_s)
    if "KDP" in case:
        case["KDP"].attrs["derived"] = int(any(radar.has_derived_kdp for radar in radars))
    return _with_zdr_offsets(case, radars) if "ZDR" in case else case


def _site_attrs(radar: Radar) -> dict[str, float]:
    lon, lat = radar.site.lonlat or (None, None)
    known = {
        "site_lon": lon,
        "site_lat": lat,
        "site_altitude_m": radar.site.altitude_m,
        "lowest_elevation_deg": radar.lowest_elevation_deg,
        "range_km": radar.range_km,
    }
    return {name: float(value) for name, value in known.items() if value is not None}


def _mosaic_notes(case: xr.Dataset, radars: int, bands: int) -> list[str]:
    notes = [
        f"A mosaic of {radars} radars: the largest composite, echo top and VIL, and other fields "
        "from the nearest radar. A scan may be up to 12 minutes older than its frame."
    ]
    if bands > 1 and "KDP" in case:
        notes.append("The radars differ in band, so their KDP differs for the same rain.")
    return notes


def _with_heights(case: xr.Dataset, radars: Sequence[Radar]) -> xr.Dataset:
    if case.sizes["height"] == 1:
        return with_assumptions(case, "There is one tilt only: height 0 stands for that sweep.")
    case["height"].attrs["long_name"] = "height above the antenna"
    if "echo_top" in case:
        is_known = all(radar.site.altitude_m is not None for radar in radars)
        datum = "sea level" if is_known else "the antenna"
        case["echo_top"].attrs["comment"] = (
            f"Of {ECHO_TOP_DBZ:g} dBZ, above {datum}; 0 is none. Too low where the steepest beam "
            "is still in echo."
        )
    return with_assumptions(case, "Levels are heights above the antenna.")


def _folding(nyquists_m_s: set[float]) -> dict[str, str | float]:
    low, high = min(nyquists_m_s), max(nyquists_m_s)
    if not low:
        return {"folding": "Not unfolded; the files don't state the Nyquist velocity."}
    limit = f"{low:g}" if low == high else f"{low:g} to {high:g}"
    return {"nyquist_m_s": high, "folding": f"Not unfolded: speeds beyond ±{limit} m/s wrap round."}


def _with_zdr_offsets(case: xr.Dataset, radars: Sequence[Radar]) -> xr.Dataset:
    offsets = [o for radar in radars if (o := radar.zdr_offset_db) is not None]
    if not offsets:
        return with_assumptions(case, "There was too little light rain to check ZDR's offset.")
    if len(radars) == 1:
        case["ZDR"].attrs["offset_removed_db"] = round(offsets[0], 2)
    listed = ", ".join(f"{offset:+.2f}" for offset in offsets)
    return with_assumptions(case, f"A ZDR offset of {listed} dB, found in light rain, was removed.")
