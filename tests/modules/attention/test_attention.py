import pytest
import torch
from torch import nn
from torch.testing import assert_close

from gistnlp.config import parse
from gistnlp.errors import ConfigurationError
from gistnlp.modules import Attention

MASK = torch.tensor([[True] * 5, [True] * 3 + [False] * 2])


def weights_for_torch(attention, prefix=""):
    return {
        f"{prefix}in_proj_weight": torch.cat([attention.query.weight, attention.key_value.weight]),
        f"{prefix}in_proj_bias": torch.cat([attention.query.bias, attention.key_value.bias]),
        **attention.output.state_dict(prefix=f"{prefix}out_proj."),
    }


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("dot_product", lambda module, query, row: query @ row),
        ("scaled_dot_product", lambda module, query, row: query @ row / 2),
        ("cosine", lambda module, query, row: torch.cosine_similarity(query, row, 0)),
        (
            {"type": "linear", "combination": "x, y,x*y,y-x,x+y", "activation": "tanh"},
            lambda module, x, y: (module._weight_vector @ torch.cat([x, y, x * y, y - x, x + y])).tanh(),
        ),
        ("bilinear", lambda module, query, row: row @ module.query.weight @ query),
        ("additive", lambda module, query, row: module.v @ torch.tanh(module.query(query) + module.key(row))),
    ],
)
def test_weights_follow_the_formula(name, formula):
    attention = parse(Attention, name).construct(vector_dim=4, matrix_dim=4)
    queries, matrix = torch.randn(2, 4), torch.randn(2, 5, 4)
    expected = torch.stack([formula(attention, queries[1], row) for row in matrix[1, :3]]).softmax(0)
    assert_close(attention(queries, matrix, MASK)[1], torch.cat([expected, torch.zeros(2)]))


def test_multi_head_attention_matches_torchs():
    attention = parse(Attention, {"type": "multi_head", "num_heads": 2}).construct(vector_dim=4, matrix_dim=4)
    reference = nn.MultiheadAttention(4, 2, batch_first=True)
    reference.load_state_dict(weights_for_torch(attention))
    queries, matrix = torch.randn(2, 3, 4), torch.randn(2, 5, 4)
    expected = reference(queries, matrix, matrix, key_padding_mask=~MASK)
    for rate in (0, 1e-9):  # The fused kernel, and the path that training with dropout takes.
        attention.dropout.rate = rate
        context, logits = attention.attend(queries, attention.prepare(matrix, MASK))
        assert_close((context, logits.softmax(-1)), expected)


def test_multi_head_attention_trains_in_bfloat16_with_torchs_gradients():
    attention = parse(Attention, {"type": "multi_head", "num_heads": 2}).construct(vector_dim=4, matrix_dim=4)
    reference = nn.MultiheadAttention(4, 2, batch_first=True)
    reference.load_state_dict(weights_for_torch(attention))
    queries, matrix = inputs = [torch.randn(2, length, 4, requires_grad=True) for length in (3, 5)]
    expected, _ = reference(queries, matrix, matrix, key_padding_mask=~MASK)
    with torch.autocast("cpu", torch.bfloat16):
        found = attention.contexts(queries, attention.prepare(matrix, MASK)).float()
    ours, theirs = ((output, *torch.autograd.grad(output.sum(), inputs)) for output in (found, expected))
    assert_close(ours, theirs, atol=0.02, rtol=0.02)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("dot_product", "equal widths"),
        ({"type": "linear", "combination": "x*y"}, "equal widths"),
        ({"type": "linear", "combination": "x/y"}, "has the term"),
        ("multi_head", "do not divide"),
    ],
)
def test_sizes_that_cannot_work(config, message):
    with pytest.raises(ConfigurationError, match=message):
        parse(Attention, config).construct(vector_dim=4, matrix_dim=6)
