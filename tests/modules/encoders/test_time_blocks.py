import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from torch import nn
from torch.testing import assert_close

from gistnlp.modules.encoders import time_blocks
from gistnlp.modules.encoders.time_blocks import TimeBlocks


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
@settings(max_examples=15)
@example(lengths=[1, 7, 0, 3, 1])
@given(lengths=st.lists(st.integers(0, 7), min_size=1, max_size=6))
def test_states_and_gradients_are_those_of_the_whole_batch(kind, lengths, monkeypatch):
    monkeypatch.setattr(time_blocks, "_POSITIONS_PER_CALL", 1)
    monkeypatch.setattr(time_blocks, "_MULTIPLICATIONS_PER_CALL", 0)
    layer, mask = kind(3, 4), torch.arange(8) < torch.tensor(lengths)[:, None]
    inputs = torch.randn(8, len(lengths), 3, requires_grad=True)
    found, expected = (
        (states[mask.T], torch.autograd.grad(states[mask.T].sin().sum(), [inputs, *layer.parameters()]))
        for states in (TimeBlocks(mask, layer).run(layer, inputs), layer(inputs)[0])
    )
    assert_close(found, expected)


def test_one_long_row_does_not_make_the_others_long():
    mask = torch.arange(200) < torch.tensor([200] + [10] * 63)[:, None]
    assert sum(steps * rows for steps, rows in TimeBlocks(mask, nn.LSTM(200, 200)).shapes) < 1.2 * mask.sum()
    assert TimeBlocks(torch.ones_like(mask), nn.LSTM(200, 200)).shapes == [[200, 64]]
