import numpy as np
import pytest

from nowcast.io.opening import open_case
from nowcast.io.saving import save_case
from tests.sample_files import write_fmi
from tests.samples import radar_case

expect = pytest.importorskip("playwright.sync_api").expect


def test_an_uploaded_folder_is_read_saved_and_private(server, new_page, cases_folder, tmp_path):
    save_case(radar_case(2, (16, 16)), cases_folder / "small.nc")
    (tmp_path / "storm").mkdir()
    for minute in (10, 15, 20):
        write_fmi(tmp_path / f"storm/{minute}.pgm", np.full((20, 30), 144), f"2016092814{minute}")
    (tmp_path / "storm/notes.txt").write_text("hail")
    page = new_page()
    page.goto(f"{server}/cases?case=folder:small.nc")
    page.get_by_text("Your files").click()
    page.locator("input[webkitdirectory]").set_input_files(tmp_path / "storm")
    expect(page.get_by_text("Read 3 scans of FMI PGM, and skipped 1.")).to_be_visible()

    page.get_by_role("button", name="Save").click()
    with page.expect_download() as saving:
        page.get_by_role("button", name="NetCDF").click()
    assert open_case(saving.value.path()).DBZH.shape == (3, 20, 30)

    stranger = new_page()
    stranger.goto(page.url)
    expect(stranger.get_by_text("upload it again")).to_be_visible()
