import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast.motion.advection import Window, displacements, warp
from nowcast.motion.flow import estimate_flow, gaussian_blur
from nowcast.motion.local import local_flows
from nowcast.motion.trec import trec_flow
from tests.samples import drifting_cells

speeds = st.floats(-5, 5)


def scaled(velocity, shape=(160, 192)):
    return torch.from_numpy(drifting_cells(5, shape, velocity))[None] / 70


def typical(flow):
    return flow[0].flatten(1).median(1).values.tolist()


@settings(derandomize=True, deadline=None, max_examples=10)
@given(speeds, speeds)
def test_both_trackers_find_a_uniform_motion(u, v):
    frames = scaled((u, v))
    assert typical(estimate_flow(frames, torch.ones_like(frames))) == pytest.approx(
        [u, v], abs=0.15
    )
    assert typical(trec_flow(*frames[0, -2:], reach_px=12)) == pytest.approx([u, v], abs=0.4)


def test_a_missing_scan_does_not_speed_the_flow_up():
    frames = scaled((3, -2))[:, [0, 1, 4]]
    flow = estimate_flow(frames, torch.ones_like(frames), intervals=[1, 3])
    assert typical(flow) == pytest.approx([3, -2], abs=0.2)


def test_clear_air_has_no_flow():
    frames = torch.zeros(1, 5, 64, 64)
    assert not estimate_flow(frames, frames + 1).any()
    assert not trec_flow(*frames[0, :2], reach_px=12).any()


def test_warping_follows_the_trajectory():
    image, flow = (
        torch.zeros(1, 1, 32, 32),
        torch.tensor([2.0, -4]).view(1, 2, 1, 1).expand(1, 2, 2, 2),
    )
    image[..., 20, 10] = 1
    assert warp(image, displacements(flow, [2.5])[0])[0, 0, 10, 15] == pytest.approx(1)


def test_a_large_grids_pairs_add_up_to_the_same_flow(monkeypatch):
    frames = scaled((3, -2))
    together = estimate_flow(frames, torch.ones_like(frames))
    monkeypatch.setattr("nowcast.motion.flow._LARGE_LEVEL", 0)
    torch.testing.assert_close(
        estimate_flow(frames, torch.ones_like(frames)), together, atol=1e-3, rtol=0
    )


def test_local_flows_tell_two_layers_apart():
    noise = torch.rand(1, 1, 96, 160, generator=torch.Generator().manual_seed(0))
    texture = gaussian_blur(noise, 2)
    shift = torch.zeros(1, 2, 96, 160)
    shift[:, 0, :, :80], shift[:, 1, :, 80:] = 0.5, -0.5
    aligned = torch.cat([warp(texture, -age * shift, "border") for age in range(5)], 1)
    flows = local_flows(aligned, torch.ones(1, 4, 96, 160, dtype=torch.bool))
    for flow in flows.unbind(1):
        assert typical(flow[..., :16]) == pytest.approx([0.5, 0], abs=0.17)
        assert typical(flow[..., 24:]) == pytest.approx([0, -0.5], abs=0.17)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 3), st.floats(0, 90), st.sampled_from(["zeros", "border"]))
def test_a_window_of_a_warp_is_that_part_of_the_whole(place, fastest_px, outside):
    seeded = torch.Generator().manual_seed(place)
    image = torch.rand(1, 2, 128, 160, generator=seeded)
    shift = torch.tensor([fastest_px, -fastest_px / 2]).view(1, 2, 1, 1).expand(1, 2, 8, 10)
    window = Window(slice(32 * place, 32 * place + 32), slice(64, 128), (128, 160))
    whole = window.cut(warp(image, shift, outside))
    torch.testing.assert_close(warp(image, shift, outside, window), whole, atol=1e-4, rtol=0)
