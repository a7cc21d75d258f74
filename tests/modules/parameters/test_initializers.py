import pytest
import torch

from gistnlp.config import parse
from gistnlp.modules import Initializer


def filled(*shape, **settings):
    tensor = torch.full(shape, torch.nan)
    parse(Initializer, settings).construct()(tensor)
    return tensor


@pytest.mark.parametrize(
    ("settings", "deviation"),
    [
        ({}, 0.1),
        ({"type": "uniform", "a": -3, "b": 3}, 3**0.5),
        ({"type": "xavier_uniform", "gain": 2}, 2 * (2 / 500) ** 0.5),
        ({"type": "kaiming_normal", "mode": "fan_out"}, (2 / 400) ** 0.5),
        ({"type": "uniform_unit_scaling"}, 400**-0.5),
        ({"type": "sparse", "sparsity": 0.75, "std": 1}, 0.5),
    ],
)
def test_spread(settings, deviation):
    assert float(filled(400, 100, **settings).std()) == pytest.approx(deviation, rel=0.03)


def test_lstm_gates():
    assert filled(8, type="lstm_hidden_bias").tolist() == [0, 0, 1, 1, 0, 0, 0, 0]
    for block in filled(12, 3, type="block_orthogonal", split_sizes=[3, 3]).chunk(4):
        torch.testing.assert_close(block @ block.T, torch.eye(3))
