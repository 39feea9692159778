import pytest
import torch
from torch.nn import functional as F

from nowcast.networks.bagging import Bagged
from nowcast.networks.crevnet import TwoWayAutoencoder
from nowcast.networks.distribution import Distribution
from nowcast.networks.sa_st_lstm import DEPTH, CausalConv3d
from nowcast.networks.steered import Past, Steered
from nowcast.networks.steered_cloud import SteeredCloud
from nowcast.networks.tiling import Tiling


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def test_the_autoencoder_inverts():
    coder, patches = TwoWayAutoencoder(), torch.randn(2, 16, 8, 8)
    code = coder.encode(patches)
    assert not torch.allclose(F.pixel_shuffle(code, 2), patches, atol=0.01)
    torch.testing.assert_close(coder.decode(code), patches)


def test_the_cells_convolution_is_three_dimensional():
    layer, volume = CausalConv3d(3, 5), torch.randn(2, 3, DEPTH, 6, 6)
    kernel = torch.stack([layer.previous.weight, layer.present.weight], 2)
    expected = F.conv3d(F.pad(volume, (1, 1, 1, 1, 1, 0)), kernel, layer.present.bias)
    found = layer(volume.movedim(2, 0).flatten(0, 1))
    torch.testing.assert_close(found.unflatten(0, (DEPTH, 2)).movedim(0, 2), expected)


def test_members_weigh_inversely_to_their_error():
    ensemble = Bagged([torch.nn.Identity(), torch.nn.ReLU()])
    ensemble.weigh([1.0, 3.0])
    assert ensemble(torch.tensor([-4.0])).item() == pytest.approx(-3)


def test_quantile_exceedance_and_mean_describe_one_distribution():
    distribution = Distribution(*torch.tensor([[1.0], [0.5], [0.05]]))
    assert distribution.exceedance(distribution.exceeded_with(0.3)).item() == pytest.approx(0.3)
    quantiles = distribution.exceeded_with((torch.arange(2000) + 0.5) / 2000)
    assert quantiles.mean().item() == pytest.approx(distribution.mean().item(), abs=1e-3)


def test_the_cloud_networks_additions_start_at_nothing():
    plain, cloud = Steered(5, 5, 5).eval(), SteeredCloud(5, 5, 5).eval()
    for parameter in plain.parameters():
        parameter.add_(0.02 * torch.randn_like(parameter))
    cloud.load_state_dict(plain.state_dict(), strict=False)
    frames = torch.rand(2, 5, 32, 64)
    past = Past(frames, torch.ones_like(frames), torch.randn(2, 2, 2, 4), torch.zeros(2, 2))
    torch.testing.assert_close(cloud(past, [1, 3.5]), plain(past, [1, 3.5]))


def smooth_and_pool(image):
    smooth = F.avg_pool2d(image, 5, 1, 2)
    return smooth, F.avg_pool2d(smooth, 4)


@pytest.mark.parametrize("shape", [(96, 416), (288, 160), (32, 32)])
def test_tiles_leave_no_seams(shape):
    image = torch.randn(1, 2, *shape)
    found = Tiling(64, 32).run(lambda window: smooth_and_pool(window.cut(image)), shape)
    torch.testing.assert_close(tuple(found), smooth_and_pool(image))


def test_running_out_of_memory_leads_to_smaller_tiles():
    def on_a_small_device(window):
        if window.cut(image).shape[-1] > 130:
            raise torch.OutOfMemoryError
        return smooth_and_pool(window.cut(image))

    image = torch.randn(1, 1, 256, 256)
    found = Tiling(256, 32).run(on_a_small_device, (256, 256))
    torch.testing.assert_close(tuple(found), smooth_and_pool(image))
