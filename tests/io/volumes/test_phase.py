import numpy as np
import pytest
import xradar

from nowcast import open_case
from nowcast.io.volumes.phase import ATTENUATION, has_usable_kdp, with_phase_products
from tests.io.volumes.synthetic import START, sweep, write_odim

RANGE_KM = (np.arange(320) + 0.5) / 4
IN_CORE = (RANGE_KM > 20) & (RANGE_KM < 35)


def rain(band="S", system_deg=0.0, lowest_deg=0.0, period=360, zdr_offset=0.0, time=START):
    """Light rain around a ring of heavy rain with a KDP of 2, as this band measures it."""
    rng = np.random.default_rng(0)
    rise = np.cumsum(np.where(IN_CORE, 2.0, 0)) * 2 / 4 + np.zeros((360, 1))
    loss, differential = ATTENUATION.get(band, (0, 0))
    phase = rise + system_deg + rng.normal(0, 2, rise.shape)
    return sweep(
        gate_km=0.25,
        time=time,
        DBZH=np.where(IN_CORE, 48, np.where(RANGE_KM < 20, 23, 33)) - loss * rise,
        ZDR=np.where(IN_CORE, 2, 0.27) - differential * rise + zdr_offset,
        PHIDP=(phase - lowest_deg) % period + lowest_deg,
        RHOHV=np.full(rise.shape, 0.99),
    )


@pytest.mark.parametrize(
    "folding", [(60, 0, 360), (340, 0, 360), (150, -180, 360), (0, 0, 360), (150, 0, 180)]
)
def test_kdp_is_the_same_wherever_the_phase_folds(folding):
    kdp = with_phase_products(rain("S", *folding), "S", derive_kdp=True).moments["KDP"]
    assert np.nanmean(kdp[:, 92:128]) == pytest.approx(2, abs=0.05)
    assert np.nanmax(np.abs(kdp[:, 170:300])) < 0.6


def test_gates_of_low_rhohv_do_not_disturb_kdp():
    tilt = rain()
    tilt.moments["RHOHV"][:, 200:220] = 0.5
    tilt.moments["PHIDP"][:, 200:220] += np.linspace(0, 200, 20)
    kdp = with_phase_products(tilt, "S", derive_kdp=True).moments["KDP"]
    assert np.isnan(kdp[:, 200:220]).all() and np.nanmax(np.abs(kdp[:, 170:300])) < 0.7


@pytest.mark.parametrize("band", ["S", "C", "X"])
def test_attenuation_is_undone_behind_the_core(band):
    moments = with_phase_products(rain(band, 100), band, derive_kdp=True).moments
    assert moments["DBZH"][:, 200:].mean() == pytest.approx(33, abs=0.5)
    assert moments["ZDR"][:, 200:].mean() == pytest.approx(0.27, abs=0.1)


def test_recorded_kdp_is_used_unless_it_is_blank_or_noise():
    dbz = rain().moments["DBZH"]
    noise = np.random.default_rng(0).normal(0, 1, dbz.shape)
    usable = [has_usable_kdp([sweep(DBZH=dbz, KDP=size * noise)]) for size in (0, 0.3, 5)]
    assert usable == [False, True, False]


def test_one_low_sweep_gives_a_calibrated_dual_polarisation_case(tmp_path):
    case = open_case(
        write_odim(tmp_path / "a", [rain("C", 350, zdr_offset=0.8)], wavelength_cm=5.3)
    )
    core = case.sel(x=28_000, y=0).squeeze()
    assert case["height"].values.tolist() == [0] and case.attrs["band"] == "C"
    assert [core[name] for name in ("DBZH", "ZDR", "KDP")] == pytest.approx([48, 2, 2], abs=0.4)
    assert case["ZDR"].attrs["offset_removed_db"] == pytest.approx(0.8, abs=0.05)
    assert case["KDP"].attrs["derived"] == 1


@pytest.mark.parametrize(
    ("name", "long_name", "came_corrected"),
    [
        ("corrected_reflectivity", "", True),
        ("DBZ", "Attenuation-corrected reflectivity", True),
        ("DBZ", "Reflectivity, not corrected for attenuation", False),
        ("DBZ", "Reflectivity, not attenuation-corrected", False),
        ("DBZ", "Reflectivity corrected for clutter", False),
    ],
)
def test_attenuation_is_undone_once(tmp_path, name, long_name, came_corrected):
    tilt = rain("C")
    if came_corrected:
        tilt.moments["DBZH"] = rain("S").moments["DBZH"]
    tree = xradar.io.open_odim_datatree(write_odim(tmp_path / "a", [tilt]))
    tree["sweep_0"] = tree["sweep_0"].to_dataset().rename(DBZH=name)
    tree["sweep_0"][name].attrs["long_name"] = long_name
    tree["frequency"], tree.attrs["history"] = 5.6e9, ""
    xradar.io.to_cfradial1(tree, tmp_path / "a.nc")
    behind = open_case(tmp_path / "a.nc").sel(x=55_000, y=0).squeeze()
    assert [behind["DBZH"], behind["ZDR"]] == pytest.approx([33, 0.27], abs=0.5)


def test_a_later_scan_does_not_change_an_earlier_offset(tmp_path):
    first = write_odim(tmp_path / "a", [rain(zdr_offset=0.5)])
    write_odim(tmp_path / "b", [rain(zdr_offset=3, time=START + 300)])
    assert open_case(tmp_path)["ZDR"][:1].equals(open_case(first)["ZDR"])
