import numpy as np
from scipy import ndimage

from nowcast.case import assumptions, is_simulated
from nowcast.simulate.catalogue import embedded_case
from nowcast.simulate.dualpol import PLANTED, TRUE_RAIN


def test_it_says_that_it_is_simulated_and_its_gain_planted():
    case = embedded_case("dualpol-storm")
    assert is_simulated(case) and PLANTED in assumptions(case)


def test_echo_grows_under_a_zdr_column():
    case = embedded_case("dualpol-storm")
    zh, zdr = case["DBZH"].values, case["ZDR"].values
    # In two scans the wind carries a cell 4 km east and 2 km north.
    growth = ndimage.shift(zh[2:, 0], (0, 2, -4), order=0) - zh[:-2, 0]
    moderate = (zh[:-2, 0] > 20) & (zh[:-2, 0] < 40)
    column = zdr[:-2, 1] > 2
    assert growth[moderate & column].mean() > 5 > 1 > growth[moderate & ~column].mean()


def test_kdp_marks_the_rain_and_hail_lowers_zdr():
    low = embedded_case("dualpol-storm").isel(height=0)
    zh, zdr, kdp, rain = (low[name].values for name in ("DBZH", "ZDR", "KDP", TRUE_RAIN))
    assert np.corrcoef(kdp[zh > 40], rain[zh > 40])[0, 1] > 0.8
    assert (zh > 60).any() and np.median(zdr[zh > 60]) < 0.5 < np.median(zdr[abs(zh - 46) < 2])
