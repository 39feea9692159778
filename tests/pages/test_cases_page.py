import gzip
from datetime import datetime

import numpy as np
import pytest
from PIL import Image

from nowcast.figures import thumbnails
from nowcast.io.opening import open_case
from nowcast.io.remote.gallery import GALLERY
from nowcast.io.saving import save_case
from nowcast.simulate.catalogue import EMBEDDED
from tests.mirror import mrms_key, serving
from tests.sample_files import write_fmi, write_mrms
from tests.samples import drifting_cells, radar_case


@pytest.fixture
def cases_page(open_page, monkeypatch):
    """The page on a small case, on a private server, without simulating the embedded ones."""
    blank = thumbnails.Subject("blank", lambda: (Image.new("RGB", (4, 4)), ""))
    for subject in ("embedded_subject", "place_subject"):
        monkeypatch.setattr(thumbnails, subject, lambda _: blank)
    monkeypatch.setattr("nowcast.ui.cases.source.show_loop", lambda: None)

    def run(view=None, shared=False):
        for module in ("state", "references"):
            monkeypatch.setattr(f"nowcast.ui.{module}.is_shared_server", lambda: shared)
        app = open_page("cases", radar_case(3, (16, 16)).assign_attrs(title="Small"))
        return app.segmented_control("cases_view").set_value(view).run() if view else app

    return run


def shown(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def cards(app):
    return [b.key.removeprefix("choose-") for b in app.button if b.key.startswith("choose-")]


def upload(app, *files):
    return (
        app.file_uploader[0]
        .set_value([(n, data, "application/octet-stream") for n, data in files])
        .run()
    )


def test_a_large_folder_is_paged_and_searched(cases_page, tmp_path, monkeypatch):
    content = save_case(radar_case(2, (8, 8), place=None), tmp_path / "storm-0.nc").read_bytes()
    for number in range(1, 15):
        (tmp_path / f"storm-{number}.nc").write_bytes(content)
    monkeypatch.setenv("NOWCAST_CASES", str(tmp_path))
    app = cases_page()
    assert cards(app) == [f"folder:storm-{n}.nc" for n in range(12)] + [*EMBEDDED, *GALLERY]
    assert "Radar · 2024-06-01 · 2 × 5 min" in shown(app)
    app.text_input("case_search").set_value("STORM 14").run()
    app.button("choose-folder:storm-14.nc").click().run()
    assert app.query_params["case"] in ("folder:storm-14.nc", ["folder:storm-14.nc"])


def test_an_upload_is_summarised_with_names_kept_as_text(cases_page, tmp_path):
    scan = write_fmi(tmp_path / "scan", np.full((6, 8), 144)).read_bytes()
    app = upload(cases_page("Your files"), ("a.pgm.gz", gzip.compress(scan)), ("<b>.txt", b"x"))
    text = shown(app)
    assert all(fact in text for fact in ("FMI PGM", "2016-09-28 14:45 UTC", "&lt;b&gt;.txt: It is"))


def test_a_wrong_file_gives_one_sentence_and_keeps_the_case(cases_page):
    app = upload(cases_page("Your files"), ("cut.nc", b"\x89HDF\r\n\x1a\n"))
    assert ["damaged or cut off" in error.value for error in app.error] == [True]
    assert "16 × 16" in shown(app)


def test_a_bare_array_is_asked_about_and_then_opens(cases_page, tmp_path, monkeypatch):
    monkeypatch.setenv("NOWCAST_CASES", str(tmp_path))
    np.save(tmp_path / "cells.npy", drifting_cells(3, (20, 30)))
    app = cases_page("Your files")
    app.text_input("case_path").set_value(f'"{tmp_path / "cells.npy"}"')
    app.button("open_path").click().run()
    assert "what its numbers mean" in app.info[0].value
    app.selectbox[0].set_value("dBZ")
    app.number_input[0].set_value(6)
    app.number_input[1].set_value(2)
    app.button("read_again").click().run()
    assert "30 × 20 pixels of 2 km" in shown(app)
    app.button("add_to_folder").click().run()
    assert open_case(tmp_path / "cells.nc").sizes["time"] == 3
    assert "already" in app.button("add_to_folder").click().run().error[0].value


def test_a_shared_server_takes_no_path_and_writes_no_case(cases_page, tmp_path, monkeypatch):
    monkeypatch.setenv("NOWCAST_CASES", str(tmp_path))
    app = cases_page("Your files", shared=True)
    assert not app.text_input
    assert "add_to_folder" not in [button.key for button in app.button]


@pytest.mark.parametrize("shared", [False, True])
def test_the_archive_form_opens_what_it_downloads(cases_page, tmp_path, monkeypatch, shared):
    with serving(monkeypatch, tmp_path) as mirror:
        scan = write_mrms(tmp_path / "scan", np.full((40, 50), 30.0))
        mirror.files[mrms_key(0)] = gzip.compress(scan.read_bytes())
        app = cases_page(shared=shared)
        assert "404" in app.button("choose-fmi-20170509").click().run().error[0].value
        app.segmented_control("cases_view").set_value("Open archives").run()
        app.segmented_control("archive").set_value("mrms").run()
        app.datetime_input("archive_start").set_value(datetime(2021, 6, 10))
        for number, edge in enumerate((-99.9, 34.7, -99.6, 34.9)):
            app.number_input(f"region{number}-archive").set_value(edge)
        assert "NOAA MRMS" in shown(app.button("download_archive").click().run())
