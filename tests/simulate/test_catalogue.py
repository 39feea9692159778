import numpy as np
import pytest

from nowcast.case import is_simulated, kind_of, read_frames, step_minutes
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.geo.outlines import cities
from nowcast.simulate.catalogue import EMBEDDED, embedded_case


def at_city(case, name):
    city = next(city for city in cities(Grid.of(case)) if city.name == name)
    return case["DBZH"].sel(x=city.x, y=city.y, method="nearest").values


@pytest.mark.parametrize("name", EMBEDDED)
def test_every_case_is_labelled_placed_and_can_be_verified(name):
    case, entry = embedded_case(name), EMBEDDED[name]
    assert is_simulated(case) and kind_of(case) == entry.kind
    assert cities(Grid.of(case))
    assert 9 <= entry.issue_index < case.sizes["time"] - 10


@pytest.mark.parametrize(
    "name", ["squall-line", "scattered-convection", "typhoon", "afternoon-cells"]
)
def test_radar_cases_have_clear_air_cores_and_a_fixed_edge_of_coverage(name):
    frames = read_frames(embedded_case(name))
    assert 50 < np.nanmax(frames) < 68
    assert (frames == 0).mean() > 0.2
    assert 0.01 < np.isnan(frames[0]).mean() < 0.3
    assert (np.isnan(frames) == np.isnan(frames[0])).all()


def test_a_case_is_the_same_at_every_build():
    np.testing.assert_array_equal(
        EMBEDDED["afternoon-cells"].build()["DBZH"], embedded_case("afternoon-cells")["DBZH"]
    )


def test_one_caller_cannot_change_the_case_for_another():
    case = embedded_case("afternoon-cells")
    case.attrs["title"] = "mine"
    with pytest.raises(ValueError, match="read-only"):
        case["DBZH"].values[0] = 1
    assert embedded_case("afternoon-cells").attrs["title"] != "mine"


def test_the_line_grows_strikes_a_city_and_leaves_stratiform_rain():
    case = embedded_case("squall-line")
    frames = read_frames(case)
    cores, rain = ((frames >= dbz).sum((1, 2)) for dbz in (45, 20))
    assert max(cores[0], cores[-1]) < 0.1 * cores.max()
    assert rain[-1] > 0.6 * rain.max()
    struck = at_city(case, "Changzhou")
    assert struck.max() >= 50 and struck.argmax() > EMBEDDED["squall-line"].issue_index


def test_the_afternoon_cells_threaten_and_then_fizzle():
    case, issue = embedded_case("afternoon-cells"), EMBEDDED["afternoon-cells"].issue_index
    cores = (read_frames(case) >= 45).sum((1, 2))
    assert cores[issue] > 200 and cores[issue + 10] < 0.05 * cores[issue]
    assert all(at_city(case, name).max() < 35 for name in ("Zhengzhou", "Xinxiang", "Xuchang"))


def test_the_satellite_case_has_cold_tops_over_warm_ground():
    case = embedded_case("satellite-convection")
    kelvin = read_frames(case)
    assert (step_minutes(case), Grid.of(case).pixel_km, case.attrs["wavelength_um"]) == (
        15,
        4,
        10.8,
    )
    assert 185 < kelvin.min() < 210 and 295 < kelvin.max() < 315


def test_an_unknown_name_lists_the_known():
    with pytest.raises(InputError, match="typhoon"):
        embedded_case("tornado")
