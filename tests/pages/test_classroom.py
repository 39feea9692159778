"""Every page as a server beyond loopback shows it. Each AppTest is a visitor of its own."""

import io
import pickle

import h5py
import numcodecs
import numpy as np
import pytest
import streamlit as st

from nowcast import settings
from nowcast.errors import InputError
from nowcast.figures import thumbnails
from nowcast.forecasting.cards import model_path, user_model_path
from nowcast.forecasting.methods import loading
from nowcast.io import opening
from nowcast.io.saving import save_case
from nowcast.ui.router import PAGES
from nowcast.workflows.verify_files import load_season
from tests.loops import Decoded
from tests.samples import radar_case

CASE = {"case": "folder:in.nc", "models": "persistence"}


@pytest.fixture
def outside(tmp_path, monkeypatch):
    """A case beside the cases folder. Fails the test if anything reads it."""
    save_case(radar_case(12, (48, 48)), tmp_path / "cases" / "in.nc")
    private = save_case(radar_case(3, (16, 16)), tmp_path / "private" / "out.nc")
    monkeypatch.setenv("NOWCAST_CASES", str(tmp_path / "cases"))
    option = st.get_option
    monkeypatch.setattr(
        st, "get_option", lambda k: "0.0.0.0" if k == "server.address" else option(k)
    )
    read, glance, open_files = [], thumbnails._glance, opening._from_files
    monkeypatch.setattr(thumbnails, "_glance", lambda path: read.append(path) or glance(path))
    monkeypatch.setattr(
        opening, "_from_files", lambda paths, how: read.extend(paths) or open_files(paths, how)
    )
    yield private
    assert not [path for path in read if path.resolve().is_relative_to(private.parent)]


def refuses(app):
    return any("This server is shared" in error.value for error in app.error)


@pytest.mark.parametrize("name", [name for name in PAGES if name not in ("models", "live")])
def test_no_page_follows_a_link_out_of_the_cases_folder(open_page, outside, name):
    for reference in (f"path:{outside}", "folder:../private/out.nc", f"folder:{outside}"):
        assert refuses(open_page(name, reference))


def test_the_live_desk_follows_no_folder_outside(open_page, outside):
    for folder in (str(outside.parent), "../private"):
        assert refuses(open_page("live", folder=folder, follow="true"))


def test_the_gallery_shows_nothing_that_an_index_lists_outside(open_page, outside):
    (settings.cases_dir() / "index.csv").write_text("file\nin.nc\n../private/out.nc\n")
    keys = [button.key for button in open_page("cases", **CASE).button]
    assert [key for key in keys if "folder:" in str(key)] == ["choose-folder:in.nc"]


def test_notes_are_private(open_page, outside):
    ana = open_page("review", **CASE)
    assert ana.text_area[0].set_value("Ana's own").run().text_area[0].value == "Ana's own"
    assert open_page("review", **CASE).text_area[0].value == ""


def test_labels_and_the_network_tuned_to_them_are_private(open_page, outside):
    ana = open_page("squall", **CASE).button(key="label_True").click().run()
    assert not ana.button(key="fine_tune").disabled
    (folder,) = (settings.data_dir() / "squall-labels").iterdir()
    tuned = folder / user_model_path("squall", "my-labels").name
    tuned.write_bytes(model_path("squall", "vgg").read_bytes())
    assert "Network tuned to my labels" in ana.run().selectbox(key="detector").options
    ben = open_page("squall", detector="my-labels", **CASE)
    assert ben.button(key="fine_tune").disabled
    assert not any("labels" in option for option in ben.selectbox(key="detector").options)


def test_drills_are_private_and_a_link_gives_no_results(open_page, outside):
    teacher = open_page("drill", **CASE).button(key="practise").click().run()
    name = teacher.code[0].value.rpartition("=")[2]
    assert f"choose-{name}" not in [button.key for button in open_page("drill", **CASE).button]
    ana = open_page("drill", drill=name, models="persistence")
    ana.text_input(key="trainee_name").set_value("Ana")
    ana.button(key="start_drill").click().run()
    assert Decoded.shown_on(ana).titles == ["Observed", "Persistence"]
    ben = open_page("drill", **ana.query_params)
    assert ben.text_input(key="trainee_name").value == "" and not ben.toggle and not ben.code
    table = teacher.toggle(key="drill_results").set_value(True).run().dataframe[0].value
    assert set(table["name"]) == {"Ana"}


def test_visitors_share_a_loaded_network(open_page, outside):
    loading._loaded.cache_clear()
    for seed in (101, 102):
        app = open_page("radar", radar_case(10, (32, 32), seed=seed), models="steered")
        assert Decoded.shown_on(app).panels[1]["frames"][-1]["forecast"]
    assert loading._loaded.cache_info()[:2] == (1, 1)  # hits, misses


def test_an_uploaded_season_draws_on_no_other_file(tmp_path):
    (tmp_path / "private").write_bytes(bytes(8))
    with h5py.File(content := io.BytesIO(), "w") as file:
        file.create_dataset(
            "cases/counts", (8,), "u1", external=[(str(tmp_path / "private"), 0, 8)]
        )
    with pytest.raises(InputError, match="other files"):
        load_season(content.getvalue(), "season.nc")


def test_an_uploaded_zarr_store_is_never_unpickled(tmp_path, monkeypatch):
    """Up to numcodecs, so this holds its version."""
    store = tmp_path / "case.zarr"
    codecs = {"filters": [numcodecs.VLenUTF8()], "compressors": [numcodecs.Pickle()]}
    case = radar_case(2, (8, 8), place=None).assign_coords(label=np.array(["a"], object))
    case.to_zarr(store, zarr_format=2, encoding={"label": codecs})
    loaded, loads = [], pickle.loads
    monkeypatch.setattr(pickle, "loads", lambda data: loaded.append(data) or loads(data))
    with pytest.raises(InputError):
        opening.open_case(store)
    assert not loaded
