import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence
from torch.testing import assert_close

from gistnlp.config import parse
from gistnlp.modules import Dropout, Seq2SeqEncoder, Seq2VecEncoder
from gistnlp.modules.encoders.ragged import RaggedBiLstm, Sequences
from gistnlp.modules.transformer import add_positions

LENGTHS = st.lists(st.integers(1, 7), min_size=1, max_size=5)
RECURRENT = {"hidden_size": 3, "num_layers": 2, "bidirectional": True}
TRANSFORMER = {"type": "pytorch_transformer", "num_layers": 2, "num_attention_heads": 2, "feedforward_hidden_dim": 5}


def build(kind, config):
    return parse(kind, config).construct(input_dim=4).eval()


def padded(lengths):
    """Rows whose padding is noise, not zeros."""
    return torch.randn(len(lengths), max(lengths), 4), torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        (Seq2SeqEncoder, "pass_through"),
        (Seq2SeqEncoder, TRANSFORMER | {"positional_encoding": "sinusoidal"}),
        (Seq2SeqEncoder, {"type": "dialogue", "hidden_size": 2, "memory": TRANSFORMER}),
        (Seq2VecEncoder, {"type": "gru", **RECURRENT}),
        (Seq2VecEncoder, {"type": "boe", "averaged": True}),
        (Seq2VecEncoder, {"type": "cnn", "num_filters": 3, "ngram_filter_sizes": [2, 5], "output_dim": 2}),
    ],
)
@given(lengths=LENGTHS)
def test_padding_changes_nothing(kind, config, lengths):
    encoder, (inputs, mask) = build(kind, config), padded(lengths)
    together = encoder(inputs, mask)
    assert together.size(-1) == encoder.get_output_dim()
    for row, length in enumerate(lengths):
        alone = encoder(inputs[row : row + 1, :length], mask[row : row + 1, :length])[0]
        assert_close(together[row, : len(alone)], alone, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("name", "reference"), [("lstm", nn.LSTM), ("gru", nn.GRU)])
@given(lengths=LENGTHS)
def test_recurrent_encoders_match_torchs_packed_ones(name, reference, lengths):
    encoder, pooler = (build(kind, {"type": name, **RECURRENT}) for kind in (Seq2SeqEncoder, Seq2VecEncoder))
    pooler.load_state_dict(encoder.state_dict())
    reference = reference(4, **RECURRENT)
    for key, value in encoder.state_dict().items():
        direction, depth, weight = key.split(".")
        getattr(reference, weight[:-1] + depth + "_reverse" * (direction == "leftward")).data = value
    inputs, mask = padded(lengths)
    states, final = reference(pack_sequence([row[:n] for row, n in zip(inputs, lengths, strict=True)], False))
    assert_close(encoder(inputs, mask)[mask], torch.cat(unpack_sequence(states)))
    assert_close(pooler(inputs, mask), torch.cat(list((final[0] if name == "lstm" else final)[-2:]), -1))


@given(LENGTHS)
def test_the_ragged_lstm_matches_torchs(lengths):
    ragged, reference = RaggedBiLstm(4, 3), nn.LSTM(4, 3, bidirectional=True)
    for side, suffix in enumerate(["_l0", "_l0_reverse"]):
        getattr(reference, f"weight_ih{suffix}").data = ragged.inputs.weight.chunk(2)[side].data
        getattr(reference, f"bias_ih{suffix}").data = ragged.inputs.bias.chunk(2)[side].data
        getattr(reference, f"weight_hh{suffix}").data = ragged.recurrent[side].T.contiguous().data
        getattr(reference, f"bias_hh{suffix}").data.zero_()
    inputs = torch.randn(sum(lengths), 4)
    sequences = Sequences(torch.cat([torch.arange(length) == 0 for length in lengths]))
    assert_close(ragged(inputs, sequences), torch.cat([reference(part)[0] for part in inputs.split(lengths)]))


def test_the_cnn_pools_only_windows_inside_the_text():
    pooler = build(Seq2VecEncoder, {"type": "cnn", "num_filters": 1, "ngram_filter_sizes": [2]})
    pooler.convolutions[0].weight.data.fill_(-0.25)
    pooler.convolutions[0].bias.data.fill_(10)
    inputs = torch.tensor([[3.0, 2, 1, 0], [4, 0, 0, 0]])[..., None].expand(-1, -1, 4)
    assert pooler(inputs, inputs[..., 0] > 0).tolist() == [[10 - 2 - 1], [10 - 4]]


def test_positions_follow_the_papers_formula():
    table = add_positions(torch.zeros(1, 2, 6), first=4)[0]
    assert table[1, 2:4].tolist() == pytest.approx([f(5 / 10000 ** (2 / 6)) for f in (math.sin, math.cos)])


def test_dropout_drops_its_share_keeps_the_mean_and_follows_the_seed():
    dropout, ones = Dropout(0.3), torch.ones(301, 333)
    first = dropout(ones)
    assert ((first == 0).float().mean(), first.mean()) == pytest.approx((0.3, 1), abs=0.01)
    assert not torch.equal(first, dropout(ones))
    torch.manual_seed(0)
    assert torch.equal(first, dropout(ones))
    assert dropout.eval()(ones) is ones
