"""What can be checked of the GPU's paths without one."""

import pytest
import torch

from gistnlp.modules import Dropout, is_static
from tests.support import tiny
from tests.systems import GRAPHED, WAITLESS, config_of, parts_of


@pytest.mark.parametrize("name", GRAPHED)
def test_a_batch_padded_for_a_graph_gives_the_same_gradients(name):
    model, _, dataset = parts_of(tiny(name, records=8))
    batch = dataset.batcher(model.vocab)(range(4))
    losses = [model(**one)["loss"] for one in (batch, model.in_static_form(batch))]
    found = [(loss, torch.autograd.grad(loss, list(model.parameters()), materialize_grads=True)) for loss in losses]
    torch.testing.assert_close(*found, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("system", WAITLESS)
def test_a_step_reads_nothing_back_from_the_device(system):
    """Tensors on `meta` have no values, so reading one raises."""
    model, phase, dataset = parts_of(config_of(system, records=8))
    batch = dataset.batcher(model.to("meta").vocab, "meta")(range(2))
    loss = getattr(model, phase.loss or "forward")(**batch)["loss"]
    loss.backward()
    assert {one.grad.device.type for one in model.parameters() if one.grad is not None} == {"meta"}


@pytest.mark.parametrize(
    "overrides",
    [
        {"model.encoder.positional_encoding": "embedding"},
        {"model.source_embedder.token_embedders.tokens.max_norm": 1},
        {"model.encoder": {"type": "dialogue", "hidden_size": 8, "memory": "pass_through"}},
    ],
)
def test_a_part_whose_work_depends_on_values_prevents_capture(overrides):
    model, _, dataset = parts_of(tiny("baselines/onmt_transformer", records=8, **overrides))
    assert model.in_static_form(dataset.batcher(model.vocab)(range(4))) is None


@pytest.mark.parametrize("declared", [{}, {"can_be_captured": True}])
def test_a_users_module_is_captured_only_if_it_says_so(declared):
    assert is_static(torch.nn.Sequential(type("Own", (Dropout,), declared)(0.1))) == bool(declared)
