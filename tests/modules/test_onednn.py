"""oneDNN's products, on any processor, against torch's own."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import gistnlp
from gistnlp.modules import onednn
from gistnlp.modules.onednn import Linear, linear, lstm_step
from tests.systems import records_of

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
SIZES = st.integers(1, 20)
CLOSE = {"atol": 1e-3, "rtol": 1e-4}


@pytest.fixture(autouse=True)
def heights(monkeypatch):
    """Every product goes to oneDNN. These are the numbers of rows that it gets."""
    found, apply = [], onednn._OneDnnMatmul.apply
    monkeypatch.setattr(onednn, "prefers_onednn", lambda: True)
    monkeypatch.setattr(onednn, "_LEAST_WORK", 1)
    monkeypatch.setattr(onednn, "_LEAST_WIDTH", 1)
    monkeypatch.setattr(onednn._OneDnnMatmul, "apply", lambda *parts: found.append(len(parts[0])) or apply(*parts))
    return found


@given(st.lists(SIZES, max_size=2), SIZES, SIZES, st.booleans(), st.booleans())
def test_outputs_and_two_orders_of_gradients_are_torchs(shape, width, outputs, has_bias, is_strided):
    torch.manual_seed(0)
    shapes = [(*shape, width * (1 + is_strided)), (outputs, width), (outputs,)][: 2 + has_bias]
    leaves = [torch.randn(one).div(3).requires_grad_() for one in shapes]

    def results(function):
        found = function(leaves[0][..., :: 1 + is_strided], *leaves[1:]).mul_(0.5)
        first = torch.autograd.grad(found.sin().sum(), leaves, create_graph=True)
        return found, first, torch.autograd.grad(sum(one.square().mean() for one in first), leaves)

    assert_close(results(linear), results(torch.nn.functional.linear), **CLOSE)


def test_few_shapes_are_compiled(heights):
    for rows in range(65, 129):
        linear(torch.ones(rows, 2), torch.ones(3, 2))
    assert set(heights) == {80, 96, 112, 128}


@torch.no_grad()
def test_an_lstm_step_is_torchs(heights):
    lstm, inputs, hidden, cell = torch.nn.LSTM(3, 5), torch.randn(9, 3), torch.randn(9, 5), torch.randn(9, 5)
    expected = lstm(inputs[None], (hidden[None], cell[None]))[1]
    assert_close(lstm_step(inputs, hidden, cell, lstm), tuple(part[0] for part in expected))
    assert heights


def test_autocast_transforms_and_doubles_stay_with_torch(heights):
    layer, inputs = Linear(3, 2), torch.randn(4, 3)
    with torch.autocast("cpu", torch.bfloat16):
        assert layer(inputs).dtype == torch.bfloat16
    assert_close(torch.func.jacrev(layer)(inputs[0]), layer.weight)
    assert layer.double()(inputs.double()).dtype == torch.float64
    assert not heights


def test_search_finds_the_same(trained, heights, monkeypatch):
    predictor, records = gistnlp.Predictor.from_path(trained, cuda_device=-1), records_of("dial2desc")[:8]
    quick = predictor.predict_batch_json(records)
    monkeypatch.setattr(onednn, "prefers_onednn", lambda: False)
    assert heights
    assert quick == predictor.predict_batch_json(records)
