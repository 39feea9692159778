import numpy as np
import torch

from nowcast.io.folders import CaseEntry
from nowcast.io.saving import save_case
from nowcast.networks.squall_vgg import SquallVGG
from nowcast.squall.classifier import scaled_echo
from nowcast.squall.examples import Batches, Example, case_examples, shuffled
from tests.storms import case_of, cells, straight

RNG = np.random.default_rng(0)


def test_the_network_has_the_papers_layers():
    network = SquallVGG()
    kinds = [type(layer).__name__ for layer in network.modules()]
    assert [kinds.count(kind) for kind in ("Conv2d", "MaxPool2d", "Linear")] == [8, 5, 3]
    assert network.features(torch.zeros(1, 1, 360, 360)).shape[2:] == (5, 5)


def test_the_network_cannot_see_coverage_weak_echo_or_position():
    plain = straight()
    other = np.roll(np.maximum(plain, 25), 20, axis=1)
    other[:, :30] = np.nan
    np.testing.assert_array_equal(scaled_echo(other), scaled_echo(plain))


def test_labels_are_smoothed_over_time(tmp_path):
    line, none = straight(), cells([0])
    frames = [none, none, none, line, none, none, none, line, line, line, none, line, line, line]
    path = save_case(case_of(frames, step_minutes=10), tmp_path / "case.nc")
    labels = [example.is_line for example in case_examples([CaseEntry(path, "event")], RNG)]
    assert labels == [False] * 7 + [True] * 7


def test_shuffling_keeps_every_pixel():
    frame = straight()
    assert sorted(frame[frame > 0]) == sorted((dealt := shuffled(frame, RNG))[dealt > 0])


def test_half_of_a_batch_holds_the_line():
    examples = [Example.of(straight(), True, "a", "a"), Example.of(cells([0]), False, "b", "b")]
    scenes, labels = Batches(examples, 8)(RNG)
    assert scenes.shape == (8, 1, 360, 360)
    assert ((scenes > 0.5).sum((1, 2, 3)) > 200).tolist() == labels.bool().tolist() == [0, 1] * 4
