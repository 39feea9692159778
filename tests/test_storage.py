import pytest

from nowcast import InputError
from nowcast.storage import atomic_path, read_json, write_json, write_text


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    target = tmp_path / "notes.txt"
    write_text(target, "飑线")
    with pytest.raises(KeyboardInterrupt), atomic_path(target) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert target.read_text(encoding="utf-8") == "飑线"
    assert list(tmp_path.iterdir()) == [target]


def test_an_unwritable_place_is_one_sentence(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Can't write"):
        write_text(tmp_path / "file" / "inside", "")


def test_a_later_format_is_refused(tmp_path):
    write_json(tmp_path / "a.json", {"x": 1}, version=2)
    assert read_json(tmp_path / "a.json", version=2) == {"x": 1}
    with pytest.raises(InputError, match="later"):
        read_json(tmp_path / "a.json", version=1)
