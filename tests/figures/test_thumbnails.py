import os

from nowcast.figures import thumbnails
from nowcast.io.saving import save_case
from nowcast.simulate import catalogue
from tests.samples import radar_case


def test_an_embedded_thumbnail_shows_nothing_after_the_issue_time(monkeypatch):
    case, pictures = radar_case(40, (24, 24), place=None), []
    issue = case.time[catalogue.EMBEDDED["afternoon-cells"].issue_index]
    for ending in (case.DBZH, 60):
        changed = case.assign(DBZH=case.DBZH.where(case.time <= issue, ending))
        monkeypatch.setattr(catalogue, "embedded_case", lambda name, changed=changed: changed)
        pictures.append(thumbnails.embedded_subject("afternoon-cells").draw()[0].tobytes())
    assert pictures[0] == pictures[1]


def test_a_thumbnail_is_kept_until_its_file_changes(tmp_path):
    path = save_case(radar_case(3, (24, 24), place=None), tmp_path / "a.nc")
    drawn = thumbnails.file_subject(path).render()
    assert thumbnails.file_subject(path).cached() == drawn
    os.truncate(path, 100)
    assert thumbnails.file_subject(path).cached() is None
    assert thumbnails.file_subject(path).render().caption == "No preview"
