import dataclasses
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nowcast
from nowcast.forecasting.calibration import Calibration
from nowcast.forecasting.cards import all_cards, load_card, model_path, save_card, user_model_path
from nowcast.forecasting.registry import get_model, list_models
from nowcast.io.folders import case_entries
from nowcast.settings import ASSETS_DIR
from tests.samples import radar_case


def own_model(name, like):
    path = user_model_path("radar", name)
    save_card(dataclasses.replace(load_card(model_path("radar", like)), name=name), path)
    shutil.copyfile(model_path("radar", like), path)
    return path


def test_every_shipped_weight_has_a_card_and_all_fit_in_45_mb():
    weights = list((ASSETS_DIR / "weights").glob("*.safetensors"))
    assert len(all_cards()) == len(weights)
    assert all(card.origin and card.training_events for card in all_cards())
    assert sum(path.stat().st_size for path in weights) < 45e6


@pytest.mark.parametrize("kind", ["radar", "satellite"])
def test_no_model_learned_from_a_held_out_event(real_data, kind):
    entries = case_entries(real_data / "cases" / kind)
    held_out = {entry.event for entry in entries if entry.split != "train"}
    for card in all_cards(kind):
        assert not held_out & {event["event"] for event in card.training_events}


@pytest.mark.parametrize("kind", ["radar", "satellite"])
def test_each_model_has_its_own_colour(kind):
    models = list_models(kind)
    assert len({model.colour for model in models}) == len(models)


def test_listing_models_does_not_load_torch():
    script = (
        "import sys; from nowcast.forecasting import registry, runner;"
        "registry.list_models('radar'); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_pickle_is_never_loaded():
    own_model("pickled", "convlstm").write_bytes(pickle.dumps({"weight": [1.0]}))
    with pytest.raises(nowcast.InputError, match="not a safetensors"):
        nowcast.forecast(radar_case(10, (32, 32)), "pickled")


def test_weights_of_another_network_are_refused():
    shutil.copyfile(model_path("radar", "metnet"), own_model("mixed-up", "convlstm"))
    with pytest.raises(nowcast.InputError, match="doesn't fit"):
        nowcast.forecast(radar_case(10, (32, 32)), "mixed-up")


def test_a_damaged_card_hides_only_its_own_model():
    own_model("fine", "metnet")
    own_model("broken", "metnet").with_suffix(".json").write_text("{")
    assert {"fine", "broken"} & {model.name for model in list_models("radar")} == {"fine"}
    with pytest.raises(nowcast.InputError, match="damaged"):
        get_model("broken", "radar")


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.sampled_from(sorted((ASSETS_DIR / "calibration").iterdir())), st.floats(0.3, 40))
def test_calibrations_are_monotone_and_keep_clear_air(path, lead):
    corrected = np.arange(80, dtype=np.float32)
    Calibration.load(path).correct(corrected[None, None], [lead])
    assert corrected[0] == 0
    assert (np.diff(corrected) > 0).all()


def test_networks_are_calibrated_by_default_and_baselines_on_request():
    case = radar_case(10, (64, 64))
    for name, by_default in (("convlstm", True), ("extrapolation", False)):
        default = nowcast.forecast(case, name).DBZH
        assert default.equals(nowcast.forecast(case, name, calibrated=by_default).DBZH)
        assert not default.equals(nowcast.forecast(case, name, calibrated=not by_default).DBZH)
