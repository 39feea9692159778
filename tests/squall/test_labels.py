import numpy as np
import pytest

from nowcast.errors import InputError
from nowcast.forecasting.cards import load_card
from nowcast.squall import training
from nowcast.squall.detect import detect_squall_lines
from nowcast.squall.labels import LabelBook, score_labels
from nowcast.training.loop import Plan
from tests.storms import marching_line

CASE = marching_line(8)
TIMES = CASE["time"].values


def test_labels_are_kept_corrected_and_cleared(tmp_path):
    LabelBook(tmp_path).set_period(CASE, TIMES[5], TIMES[1], True)
    LabelBook(tmp_path).set_period(CASE, TIMES[4], TIMES[6], False)
    LabelBook(tmp_path).set_period(CASE, TIMES[2], TIMES[2], None)
    labels = LabelBook(tmp_path).labels(CASE)
    assert labels.index.tolist() == list(TIMES[[1, 3, 4, 5, 6]])
    assert labels.tolist() == [True, True, False, False, False]
    assert LabelBook(tmp_path).labels(marching_line(8, 20)).empty
    assert LabelBook(tmp_path / "another").labels(CASE).empty


def test_scores_count_the_labelled_scans_only(tmp_path):
    book = LabelBook(tmp_path)
    book.set_period(CASE, TIMES[0], TIMES[2], True)
    book.set_period(CASE, TIMES[7], TIMES[7], False)
    scores = score_labels(detect_squall_lines(CASE), book.labels(CASE)).loc["verdict"]
    assert scores[["csi", "ets", "pod", "far"]].tolist() == [0.75, 0, 1, 0.25]


def test_damaged_labels_are_reported_and_not_overwritten(tmp_path):
    book = LabelBook(tmp_path)
    book.set_period(CASE, TIMES[0], TIMES[1], True)
    (path,) = tmp_path.iterdir()
    path.write_bytes(cut := path.read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        book.set_period(CASE, TIMES[3], TIMES[4], True)
    assert path.read_bytes() == cut


def test_fine_tuning_moves_the_network_towards_the_labels(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_FINE_TUNING", Plan(steps=6, rate=1e-3, validations=1))
    monkeypatch.setattr(training, "_REHEARSED_STORMS", 3)
    book, weights = LabelBook(tmp_path), tmp_path / "squall-mine.safetensors"
    book.set_period(CASE, TIMES[0], TIMES[-1], False)
    book.fine_tune(weights)
    before, after = (
        detect_squall_lines(CASE, model=m)["network_probability"] for m in ("vgg", weights)
    )
    assert np.all(after < before - 0.1)
    assert "a user labelled" in load_card(weights).origin


def test_too_few_labels_write_no_model(tmp_path):
    book = LabelBook(tmp_path)
    book.set_period(CASE, TIMES[0], TIMES[1], True)
    with pytest.raises(InputError, match="at least four"):
        book.fine_tune(tmp_path / "squall-mine.safetensors")
    assert not list(tmp_path.glob("*.safetensors"))
