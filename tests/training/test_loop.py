import pytest
import torch
from torch import nn

from nowcast import InputError
from nowcast.training.loop import Objective, Plan, fit


def network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(32, 32), nn.Dropout(0.1), nn.Linear(32, 1))


def objective(validation_sign=1):
    held_out = torch.randn(64, 32, generator=torch.Generator().manual_seed(1))

    def loss(model, x, sign=1):
        return (model(x).float() - sign * x[:, :1]).square().mean()

    return Objective(
        lambda rng: [torch.from_numpy(rng.normal(size=(16, 32))).float()],
        loss,
        lambda model: {"loss": loss(model, held_out, validation_sign).item()},
    )


def test_training_learns_and_records_its_curve():
    outcome = fit(network(), objective(), Plan(steps=100, rate=0.02, validations=4))
    assert [point["step"] for point in outcome.curve] == [0, 25, 50, 75, 100]
    assert outcome.best["loss"] < 0.05 * outcome.curve[0]["loss"]


def test_a_run_that_does_not_improve_keeps_the_starting_weights():
    model = network()
    outcome = fit(model, objective(validation_sign=-1), Plan(steps=60, rate=0.02, validations=1))
    assert not outcome.improved
    torch.testing.assert_close(model.state_dict(), network().state_dict(), rtol=0, atol=0)


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    plan, whole, resumed, steps = Plan(steps=40, rate=0.02, validations=4), network(), network(), []
    fit(whole, objective(), plan)

    def kill(share, outcome):
        if outcome.steps == 25:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(network(), objective(), plan, tmp_path / "run", kill)
    fit(
        resumed, objective(), plan, tmp_path / "run", lambda _, outcome: steps.append(outcome.steps)
    )
    assert steps[0] == 21
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


@pytest.mark.parametrize("limits", [{}, {"steps": 0}, {"minutes": float("nan")}])
def test_a_plan_must_end(limits):
    with pytest.raises(InputError):
        Plan(**limits)
