import numpy as np
import pandas as pd
import pytest
import torch

from nowcast.dualpol.estimators.typical import typical_kdp, typical_zdr
from nowcast.dualpol.truth import training
from nowcast.dualpol.truth.drops import FILES, DropMatcher, DropRecords
from nowcast.dualpol.truth.lessons import discover_links
from nowcast.dualpol.truth.overlay import Conditions, Window, overlay, size_anomalies
from nowcast.networks.rain_graph import Echo, RainGraphNetwork
from tests.dualpol_samples import smooth_noise

AGES = np.array([10.0, 5.0, 0.0])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Made-up records, in which larger drops bring less rain for their ZH."""
    folder, rng = tmp_path_factory.mktemp("truth"), np.random.default_rng(0)
    for name, site in zip(FILES, ("rd69", "mtview"), strict=True):
        zh, size = rng.uniform(5, 56, 6000), rng.lognormal(0, 0.3, 6000)
        moments = {"zh": zh, "zdr": typical_zdr(zh, "C") * size, "kdp": typical_kdp(zh, "C") / size}
        table = {f"{key}_{band}": value for key, value in moments.items() for band in "sc"}
        table |= {
            "site": site,
            "source_row": range(6000),
            "rain_mm_h": 10 ** (zh / 15 - 1.5) / size,
        }
        pd.DataFrame(table).to_csv(folder / name)
    return folder


def window(seed=0, side=64):
    zh = np.clip(33 + 9 * smooth_noise(np.random.default_rng(seed), (side, side), 5), 0, 60)
    return Window(np.stack([zh] * 3).astype(np.float32), AGES, f"event-{seed}")


def test_the_splits_share_no_record(folder):
    splits = [DropRecords.read(folder, split, "C") for split in ("train", "validation", "test")]
    assert [len(split.rain) for split in splits] == [4500, 1500, 6000]
    first, second = (set(splits[0].fold(index, 2).rain) for index in range(2))
    assert len(first & second) < 3 < len(first)


def test_anomalies_are_correlated_over_five_km_and_ten_minutes():
    sizes = size_anomalies(window(side=256), 5, np.random.default_rng(0))
    assert sizes.std() == pytest.approx(1, abs=0.07)
    assert np.mean(sizes[..., 5:] * sizes[..., :-5]) == pytest.approx(1 / np.e, abs=0.07)
    assert np.mean(sizes[0] * sizes[2]) == pytest.approx(1 / np.e, abs=0.07)


def test_records_meet_zh_and_the_measurement_has_the_stated_noise(folder):
    drops, scans = DropMatcher(DropRecords.read(folder, "train", "C")), window()
    (small, more), (large, less) = (drops.match(scans.zh, 0 * scans.zh + q) for q in (0.1, 0.9))
    assert np.allclose(small.zh, scans.zh) and (small.zdr <= large.zdr).all()
    assert more.mean() > 1.5 * less.mean()
    sample = overlay(scans, drops, Conditions(most_left_over=0), np.random.default_rng(0))
    assert (sample.inputs.now.zh - scans.zh[-1]).std() == pytest.approx(1, abs=0.05)
    assert sample.inputs.now.kdp[scans.zh[-1] < 25].std() == pytest.approx(0.3, abs=0.03)


def test_networks_and_the_stack_learn(folder):
    records = {band: DropRecords.read(folder, "train", band) for band in "SC"}
    folds = training.make_folds([window(seed, 48) for seed in range(4)], records)
    assert not {s.event for s in folds[0]} & {s.event for s in folds[1]}
    samples = folds[0] + folds[1]
    links = discover_links(samples)
    assert links[0, :, 0].any()
    for name in ("causal-graph", "dsarf"):
        _, outcome = training.train_network(name, links, samples, samples, 9)
        assert outcome.best["loss"] < outcome.curve[0]["loss"]
    rows = training.out_of_fold_estimates(links, folds, samples[:1], 1)
    _, outcome = training.train_stack(rows, rows, 30)
    assert outcome.best["loss"] < outcome.curve[0]["loss"]


@pytest.mark.parametrize(("linked", "heard"), [(None, False), (1, True), (2, False)])
def test_a_pixel_hears_a_neighbours_zdr_only_along_a_link(linked, heard):
    torch.manual_seed(0)
    network, features = RainGraphNetwork(), torch.randn(9, 3, 3, 5, requires_grad=True)
    if linked:
        network.links[0, 1, linked] = 1
    network(features, Echo(torch.ones(1, 3, 3, dtype=torch.bool)))[4].backward()
    assert bool(features.grad[0, :, 1].any()) == heard


@pytest.mark.parametrize("band", ["S", "C"])
def test_the_counterfactual_is_the_training_records_median(real_data, band):
    typical = DropRecords.read(real_data / "truth", "train", band).typical()[1:-1]
    np.testing.assert_allclose(typical_zdr(typical.zh, band), typical.zdr, atol=0.01)
    np.testing.assert_allclose(typical_kdp(typical.zh, band), typical.kdp, rtol=0.05)
