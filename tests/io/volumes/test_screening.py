import numpy as np
import pytest

from nowcast import open_case
from nowcast.geo.beam import beam_height_km
from nowcast.io.volumes import gridding
from nowcast.io.volumes.polar import NO_ECHO
from nowcast.io.volumes.screening import screened
from tests.io.volumes.synthetic import GATES, TILTS, east_north, storm, sweep

RANGE_KM = np.arange(GATES) + 0.5


def lowest_after_screening(lowest, tilts=TILTS, **moments):
    above = [sweep(tilt, DBZH=storm(tilt), **moments) for tilt in tilts[1:]]
    return screened([sweep(DBZH=lowest, **moments), *above])[0].moments["DBZH"]


@pytest.mark.parametrize("tilts", [TILTS, TILTS[:1]])
@pytest.mark.parametrize("rays", [[200], [0, 359], range(200, 208), [53]])
def test_spokes_go_and_the_storm_stays(tilts, rays):
    dbz = storm()
    dbz[rays] = np.maximum(dbz[rays], 20 * np.log10(RANGE_KM) - 12)
    cleaned = lowest_after_screening(dbz, tilts)
    assert (cleaned[storm() <= 0] > 12).sum() <= 2
    assert np.array_equal(cleaned[storm() > 35], storm()[storm() > 35])


@pytest.mark.parametrize(
    ("tilts", "moments"),
    [(TILTS, {}), (TILTS[:1], {"VRADH": 0.2}), (TILTS[:1], {"RHOHV": 0.6})],
)
def test_ground_clutter_goes(tilts, moments):
    dbz = storm()
    dbz[200:260, 5:30] = np.random.default_rng(0).normal(38, 10, (60, 25))
    moments = {name: np.full(dbz.shape, value) for name, value in moments.items()}
    if "VRADH" in moments:
        moments["VRADH"][:100] = 12
    cleaned = lowest_after_screening(dbz, tilts, **moments)
    assert (cleaned[200:260] > 0).sum() < 0.03 * 60 * 25
    assert np.array_equal(cleaned[storm() > 20], storm()[storm() > 20])


@pytest.mark.parametrize("tilts", [TILTS, TILTS[:1]])
def test_a_hail_core_is_kept_whatever_its_rhohv_and_velocity(tilts):
    dbz = storm()
    moments = {"RHOHV": np.where(dbz > 40, 0.6, 0.98), "VRADH": np.zeros(dbz.shape)}
    assert np.array_equal(lowest_after_screening(dbz, tilts, **moments)[dbz > 20], dbz[dbz > 20])


def test_a_smooth_still_core_with_nothing_above_it_goes():
    dbz = storm()
    dbz[200:230, 10:30] = 50
    cleaned = lowest_after_screening(dbz, VRADH=np.zeros(dbz.shape))
    assert (cleaned[200:230] <= 0).all() and cleaned.max() == storm().max()


def test_weak_shallow_snow_survives():
    rng = np.random.default_rng(0)
    wind = np.broadcast_to(6 * east_north()[0] / RANGE_KM, (360, GATES))
    snow = [
        np.where(beam_height_km(RANGE_KM, tilt) < 1.5, rng.normal(8, 1.5, wind.shape), NO_ECHO)
        for tilt in TILTS
    ]
    cleaned = screened([sweep(t, DBZH=z, VRADH=wind) for t, z in zip(TILTS, snow, strict=True)])
    assert (cleaned[0].moments["DBZH"] > 0).sum() > 0.995 * (snow[0] > 0).sum()


def test_a_band_of_rain_along_a_ray_is_no_spoke():
    east, north = east_north()
    band = 42 - 2.0 * north**2 + 4 * np.sin(east / 6)
    dbz = np.where((band > 0) & (east > 10), band, NO_ECHO).astype(np.float32)
    assert (lowest_after_screening(dbz, TILTS[:1])[dbz > 30] > 30).mean() > 0.98


@pytest.mark.parametrize(
    ("pattern", "threshold_dbz", "least", "most"),
    [
        ("cinrad_sa/*", 20, 0.995, 1),  # a typhoon
        ("nexrad_level2/KHTX*", 35, 0.995, 1),  # a squall line
        ("odim/*", 5, 0, 0.02),  # clear-air echo at night
    ],
)
def test_share_of_real_echo_that_is_kept(
    real_data, monkeypatch, pattern, threshold_dbz, least, most
):
    paths = list((real_data / "native").glob(pattern))
    kept = (open_case(paths)["composite_reflectivity"] >= threshold_dbz).sum()
    monkeypatch.setattr(gridding, "screened", list)
    assert (
        least <= kept / (open_case(paths)["composite_reflectivity"] >= threshold_dbz).sum() <= most
    )
