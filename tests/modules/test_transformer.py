import pytest
import torch
from torch import nn
from torch.testing import assert_close

from gistnlp.config import parse
from gistnlp.modules import Decoder, Memory, Seq2SeqEncoder
from gistnlp.modules.transformer import add_positions
from tests.modules.attention.test_attention import MASK, weights_for_torch

LAYER = {"num_layers": 1, "num_attention_heads": 2, "feedforward_hidden_dim": 6}


def layer_for_torch(layer):
    weights = weights_for_torch(layer.attention, "self_attn.")
    norms = [layer.around_attention, layer.around_feedforward]
    if hasattr(layer, "source_attention"):
        weights |= weights_for_torch(layer.source_attention, "multihead_attn.")
        norms.insert(1, layer.around_source)
    for number, residual in enumerate(norms, start=1):
        weights |= residual.norm.state_dict(prefix=f"norm{number}.")
    return (
        weights
        | layer.feedforward[0].state_dict(prefix="linear1.")
        | layer.feedforward[3].state_dict(prefix="linear2.")
    )


@pytest.mark.parametrize("norm_first", [False, True])
def test_transformer_layers_match_torchs(norm_first):
    settings = LAYER | {"norm_first": norm_first}
    encoder = parse(Seq2SeqEncoder, {"type": "pytorch_transformer", **settings}).construct(input_dim=4).eval()
    decoder = parse(Decoder, {"type": "transformer", **settings}).construct(input_dim=4, memory_dim=4).eval()
    references = [
        kind(4, 2, 6, 0.0, batch_first=True, norm_first=norm_first)
        for kind in (nn.TransformerEncoderLayer, nn.TransformerDecoderLayer)
    ]
    for reference, ours in zip(references, (encoder, decoder), strict=True):
        reference.load_state_dict(layer_for_torch(ours.stack[0]))
    source, target = torch.randn(2, 5, 4), torch.randn(2, 3, 4)
    states = encoder(source, MASK)
    assert_close(states[MASK], encoder.final_norm(references[0](source, src_key_padding_mask=~MASK))[MASK])
    future = torch.ones(3, 3, dtype=torch.bool).triu(1)
    expected = references[1](add_positions(target), states, future, memory_key_padding_mask=~MASK)
    decoded, _ = decoder(target, *decoder.start(Memory(states, MASK, states[:, 0])))
    assert_close(decoded.features, decoder.final_norm(expected))
