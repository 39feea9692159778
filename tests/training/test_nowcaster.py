import json
import socket
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

import nowcast
from nowcast.forecasting.cards import load_card
from nowcast.forecasting.registry import get_model
from nowcast.io.folders import case_entries
from nowcast.training.calibrating import AREA_FACTOR, fit_calibration
from nowcast.training.events import bootstrap_draws, split_by_event
from nowcast.training.loop import Plan
from nowcast.training.packs import pack_case
from nowcast.training.sampling import Sampler
from nowcast.workflows.train import Job, train
from tests.samples import radar_case, satellite_case

SMALL = {"batch": 2, "crop_px": 64, "validation_windows": 4}


def archive(folder, make=radar_case, events=3):
    for seed in range(events):
        case = make(20, (64, 64), seed=seed).assign_attrs(event_group=f"storm-{seed}")
        nowcast.save_case(case, folder / f"{seed}.nc")
    return folder


def run(folder, plan, **options):
    return train(Job(folder, plan, **SMALL, **options), "nowcast train", lambda *_: None)


def test_an_event_is_never_on_both_sides_and_test_events_on_neither(tmp_path):
    archive(tmp_path, events=4)
    rows = ["file,split,event", "0.nc,train,a", "1.nc,train,b", "2.nc,validation,b", "3.nc,test,c"]
    (tmp_path / "index.csv").write_text("\n".join(rows))
    assert [[entry.event for entry in side] for side in split_by_event(tmp_path)] == [
        ["a"],
        ["b", "b"],
    ]


def test_cases_of_one_day_are_one_event(tmp_path):
    for seed in range(2):
        nowcast.save_case(radar_case(12, (32, 32), seed=seed), tmp_path / f"{seed}.nc")
    with pytest.raises(nowcast.InputError, match="1 usable event"):
        split_by_event(tmp_path)


def test_windows_hold_the_cases_values_and_a_gap_is_no_truth(tmp_path):
    case = radar_case(20, (64, 64))
    case.DBZH[:] = np.arange(20, 40)[:, None, None]
    nowcast.save_case(case.drop_isel(time=11), tmp_path / "a.nc")
    sampler = Sampler([pack_case(case_entries(tmp_path)[0], "radar", None)], "radar", 32)
    frames, valid, _ = sampler.batch(np.random.default_rng(0), 1, [1, 2, 3], augment=False)
    assert (70 * frames[0, :, 16, 16]).round().tolist() == [*range(20, 31), 0, 32]
    assert valid[0, -3:, 16, 16].tolist() == [1, 0, 1]


def test_bagging_draws_as_many_events_as_there_are(tmp_path):
    entries = case_entries(archive(tmp_path, events=6))
    draws = [bootstrap_draws(entries, seed) for seed in (0, 1)]
    assert draws[0] != draws[1]
    assert [sum(draw.values()) for draw in draws] == [6, 6]


@pytest.mark.parametrize(
    ("make", "model"),
    [(radar_case, "steered"), (radar_case, "gca-ensemble"), (satellite_case, "sa-st-lstm")],
)
def test_a_fine_tuned_model_can_be_used_at_once(tmp_path, make, model):
    result = run(archive(tmp_path, make), Plan(steps=10, rate=3e-4, validations=2), model=model)
    assert result.improved
    assert result.card.origin.startswith("Fine-tuned")
    case = nowcast.open_case(split_by_event(tmp_path)[0][0].path)
    own, parent = (
        nowcast.forecast(case, name, calibrated=False) for name in (f"my-{model}", model)
    )
    assert own.attrs["trained_on_this_case"]
    assert not own.equals(parent)


def test_a_run_that_does_harm_keeps_the_weights_and_says_so(tmp_path):
    result = run(archive(tmp_path), Plan(steps=2, rate=5.0, validations=1), name="wild")
    assert not result.improved
    assert "didn't improve" in result.card.origin
    assert result.weights.read_bytes() == get_model("steered", "radar").weights.read_bytes()
    with pytest.raises(nowcast.InputError, match="already"):
        run(tmp_path, Plan(steps=1), name="wild")


def test_calibration_learns_that_a_model_runs_weak():
    case = radar_case(20, (200, 200), velocity=(0, 0))
    case.DBZH[10:] += 5 * (case.DBZH[10:] > 0)
    calibration = fit_calibration(get_model("persistence", "radar"), [case])
    corrected = case.DBZH.values[9:10].copy()
    calibration.correct(corrected, [1])
    assert (corrected >= 35).sum() / (case.DBZH[10] >= 35).sum() == pytest.approx(
        AREA_FACTOR, abs=0.06
    )


def test_two_processes_train_one_model(tmp_path):
    with closing(socket.create_server(("127.0.0.1", 0))) as probe:
        port = probe.getsockname()[1]
    launch = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    options = "--steps 4 --batch 1 --crop 64 --validations 1 --validation-windows 4 --json"
    folder = archive(tmp_path, satellite_case)
    command = [sys.executable, *launch.split(), "-m", "nowcast", "train", folder, *options.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    said = json.loads(done.stdout)
    card = load_card(get_model(said["name"], "satellite").weights)
    assert [point["step"] for point in card.curve] == [0, 4]
    assert {"mae", "mse", "psnr", "ssim"} <= set(card.curve[-1])
    assert str(tmp_path) not in card.command
