import numpy as np
import pytest
from PIL import Image

from nowcast.case import gaps, has_real_times, step_minutes
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.io.opening import open_case
from nowcast.io.units import MissingOptions
from tests.samples import drifting_cells

STATED = {"units": "dBZ", "step_minutes": 6, "pixel_km": 2}
CELLS = drifting_cells(4, (24, 24))


def asked_for(path, **options):
    with pytest.raises(MissingOptions) as raised:
        open_case(path, **options)
    return raised.value.options


def test_only_what_is_missing_is_asked_for(tmp_path):
    np.save(tmp_path / "a.npy", CELLS)
    Image.new("L", (8, 8)).save(tmp_path / "202308010600.png")
    assert asked_for(tmp_path / "a.npy") == ("units", "step_minutes", "pixel_km")
    assert asked_for(tmp_path / "202308010600.png", units="K") == ("scale", "pixel_km")


@pytest.mark.parametrize("stored", [CELLS, CELLS[:, None], np.moveaxis(CELLS, 0, -1)])
def test_a_stack_opens_in_any_usual_layout(tmp_path, stored):
    np.save(tmp_path / "a.npy", stored)
    np.savez_compressed(tmp_path / "a.npz", radar=stored, lon=np.ones((24, 24)), step=6)
    for name in ("a.npy", "a.npz"):
        case = open_case(tmp_path / name, **STATED)
        np.testing.assert_array_equal(case.DBZH, CELLS)
        assert (step_minutes(case), Grid.of(case).pixel_km) == (6, 2)
        assert Grid.of(case).crs is None and not has_real_times(case)


def test_frames_follow_their_numbers_and_a_missing_one_is_a_gap(tmp_path):
    for number in (1, 2, 3, 4, 10, 11):
        np.save(tmp_path / f"frame_{number}.npy", np.full((4, 4), 20.0 + number))
    case = open_case(tmp_path, **STATED)
    assert case.DBZH[:, 0, 0].values.tolist() == [21, 22, 23, 24, 30, 31]
    assert [(b - a) / np.timedelta64(1, "m") for a, b in gaps(case)] == [36]


def test_sequences_in_two_folders_do_not_run_together(tmp_path):
    for event in ("a", "b"):
        (tmp_path / event).mkdir()
        for number in range(3):
            np.save(tmp_path / event / f"{number}.npy", CELLS[number])
    case = open_case(tmp_path, **STATED)
    assert case.sizes["time"] == 3
    assert case.skipped.startswith("b: It is another sequence")


def test_normalised_values_need_a_scale_and_share_it(tmp_path):
    np.save(tmp_path / "a.npy", CELLS / 70)
    assert asked_for(tmp_path / "a.npy", **STATED) == ("scale",)
    case = open_case(tmp_path / "a.npy", scale=(0, 70), **STATED)
    np.testing.assert_allclose(case.DBZH, CELLS, atol=1e-4)
    np.save(tmp_path / "b.npy", np.stack([np.full((4, 5), 1.0), np.full((4, 5), 255.0)]))
    case = open_case(tmp_path / "b.npy", scale=(0, 51), **STATED)
    assert case.DBZH[:, 0, 0].values == pytest.approx([0.2, 51])


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "P"])
def test_grey_pictures_take_their_times_from_their_names(tmp_path, mode):
    for start in ("060000", "061500"):
        picture = Image.fromarray(np.uint8([[0, 255], [51, 102]])).convert(mode)
        picture.save(tmp_path / f"20230801{start}_20230801062959_bright_img.png.png")
    case = open_case(tmp_path, units="K", scale=(320, 180), pixel_km=4)
    np.testing.assert_allclose(case.brightness_temperature[1], [[320, 180], [292, 264]], atol=1e-4)
    assert case.time[1] == np.datetime64("2023-08-01T06:15") and has_real_times(case)


def test_colour_pickles_and_unclear_bundles_are_refused(tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "a.png")
    np.save(tmp_path / "a.npy", np.array([{}, {}]))
    np.savez(tmp_path / "a.npz", inputs=CELLS, targets=CELLS)
    for name, cause in (("a.png", "colour"), ("a.npy", "pickled"), ("a.npz", "inputs, targets")):
        with pytest.raises(InputError, match=cause):
            open_case(tmp_path / name)


def test_any_folder_of_an_nju_event_brings_the_rest(tmp_path):
    root = tmp_path / "NJU_CPOL_update2308"
    values = {
        f"NJU_CPOL_update2308/{name}/{km}.0km": base + km
        for km in (1, 3, 7)
        for name, base in (("dBZ", 30), ("ZDR", 0), ("KDP", -1))
    }
    for folder, value in (values | {"NJU_CPOL_kdpRain": 9}).items():
        for event in ("data_dir_001", "data_dir_002"):
            (tmp_path / folder / event).mkdir(parents=True)
            for frame in range(2):
                np.save(tmp_path / folder / event / f"frame_{frame:03}.npy", np.full((4, 4), value))
    case = open_case(root / "ZDR/3.0km/data_dir_002")
    pixel = case.isel(time=1, y=0, x=0)
    assert pixel.height.values.tolist() == [1000, 3000, 7000]
    assert pixel[["DBZH", "ZDR", "KDP"]].to_array().values.tolist() == [
        [31, 33, 37],
        [1, 3, 7],
        [0, 2, 6],
    ]
    assert (pixel.rain_rate, step_minutes(case), case.event_group) == (9, 6, "nju-cpol-002")
    assert open_case(tmp_path).skipped.startswith("data_dir_002: It is another event")


def test_real_nju_frames_are_the_first_scan_of_their_case(real_data):
    found = open_case(real_data / "native/nju_cpol/NJU_CPOL_update2308")
    expected = open_case(real_data / "cases/dualpol/nju-undated-cpol001.nc")
    np.testing.assert_allclose(found.DBZH[0], expected.DBZH[0], atol=0.2501)
    assert "units" in asked_for(real_data / "native/nju_cpol/probable_kdpRain_frame_000.npy")
