"""Inductor takes minutes, so these tests trace the models as it does, and run the graphs as they are."""

import functools

import pytest
import torch

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.errors import ConfigurationError
from tests.hub import HAS_EXTRA
from tests.support import tiny
from tests.systems import config_of

SHORT = {
    "validation_data_path": None,
    "trainer.learning_rate_scheduler": None,
    "trainer.optimizer": {"type": "sgd", "lr": 0.5},
}


@pytest.fixture
def use_backend(monkeypatch):
    torch.compiler.reset()
    return lambda backend: monkeypatch.setattr(torch, "compile", functools.partial(torch.compile, backend=backend))


def without_dropout(node):
    if isinstance(node, dict):
        return {key: 0 if "dropout" in key else without_dropout(value) for key, value in node.items()}
    return node


def test_compiled_steps_give_the_weights_of_eager_ones(use_backend):
    graphs = []
    use_backend(lambda graph, _: graphs.append(graph) or graph.forward)
    layers = {f"model.{side}.num_layers": 1 for side in ("encoder", "decoder")}
    config = without_dropout(config_of("onmt_transformer", records=4, **SHORT | layers))
    gistnlp.train(config, "eager")
    assert not graphs
    gistnlp.train(config, "compiled", overrides={"trainer.compile": True})
    assert graphs
    torch.testing.assert_close(
        *(load_archive(run).model.state_dict() for run in ("eager", "compiled")), atol=1e-4, rtol=1e-3
    )


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the extra hf")
def test_a_pretrained_network_is_compiled_by_layer_and_only_for_training(monkeypatch):
    calls = []

    def noting(method, **_):
        return lambda *args, **kwargs: calls.append(method) or method(*args, **kwargs)

    monkeypatch.setattr(torch, "compile", noting)
    gistnlp.train(config_of("classifier", records=4, **{"trainer.compile": True}), "run")
    layers = [
        one for one in load_archive("run").model.modules() if type(one).__name__ in ("BertEmbeddings", "BertLayer")
    ]
    assert len(calls) == len(layers) > 0


def test_a_model_with_nothing_to_compile_trains_with_a_warning(caplog):
    assert gistnlp.train(config_of("tagger", **{"trainer.compile": True}), "run")["training_loss"] > 0
    assert "trainer.compile has no effect" in caplog.text


def test_a_compiler_that_fails_is_named_in_a_message(use_backend):
    def missing(*_):
        raise RuntimeError("No working C++ compiler found")

    use_backend(missing)
    with pytest.raises(ConfigurationError, match=r"trainer\.compile failed: No working C\+\+ compiler"):
        gistnlp.train(tiny("dial2desc", records=8, **SHORT | {"trainer.compile": True}), "run")
