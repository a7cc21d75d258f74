"""What must hold for every config that ships with gistnlp."""

import pytest
import torch
from torch.overrides import TorchFunctionMode

from gistnlp import devices
from gistnlp.config import load_config, parse
from gistnlp.config.loading import bundled_configs
from gistnlp.modules import masked
from gistnlp.training.experiment import Experiment
from gistnlp.training.schedulers import Clock
from gistnlp.training.updater import Updater
from tests.support import tiny
from tests.systems import config_of, parts_of

CLOCK = Clock(1, 10, 0, [], 1)


@pytest.fixture(autouse=True)
def _without_onednn(monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # Its LSTM needs half precision in the processor.


@pytest.mark.parametrize("name", bundled_configs())
def test_every_phase_has_finite_gradients_under_autocast(name):
    config = tiny(name, width=8, records=8)
    model, _, dataset = parts_of(config)
    batch = dataset.batcher(model.vocab)(range(2))
    for stage in parse(Experiment, config).construct().trainer.all_stages():
        for phase in stage.all_phases():
            updater = Updater(phase, model, bfloat16=False)
            for dtype in (torch.float16, torch.bfloat16):
                with torch.autocast("cpu", dtype):
                    loss = updater.compute(**batch)["loss"]
                loss.backward(inputs=updater.parameters)
                gradients = torch.cat([one.grad.flatten() for one in updater.parameters if one.grad is not None])
                assert loss.isfinite() & gradients.isfinite().all() & gradients.any(), (phase.name, dtype)
                updater.optimizer.step()
                updater.optimizer.zero_grad()


def word_tables(node):
    """The settings of each table of word vectors in a model's config."""
    if not isinstance(node, dict):
        return []
    if "embedding_dim" in node:
        return [node]
    return [] if node.get("type") == "character_encoding" else [one for key in node for one in word_tables(node[key])]


@pytest.mark.parametrize("name", bundled_configs())
def test_training_meets_the_unknown_word_and_unseen_words_get_their_vectors(name):
    config = load_config(name)
    vocabulary = config.get("vocabulary", {})
    drops_rare_words = vocabulary.get("min_count", {}).get("tokens", 1) > 1
    for table in word_tables(config["model"]):
        assert drops_rare_words or table["word_dropout"]
        # A generator's vocabulary is also its output, and openqa_small adds the words through `vocabulary`.
        if "pretrained_file" in table and config["model"]["type"] != "seq2seq" and name != "openqa_small":
            assert table["pretrained_words"]


@pytest.mark.parametrize(
    ("name", "changed"),
    [("no_co_attention", "dense_lstm"), ("no_dense_connection", "dense_lstm"), ("no_memory", "memory")],
)
def test_an_ablation_shrinks_one_part_of_the_encoder(name, changed):
    whole, ablated = (
        {(key, one.shape) for key, one in parts_of(tiny(config, records=8))[0].named_parameters()}
        for config in ("dial2desc", f"ablations/{name}")
    )
    assert {tuple(key.split(".")[:2]) for key, _ in whole ^ ablated} == {("encoder", changed)}
    assert sum(shape.numel() for _, shape in ablated) < sum(shape.numel() for _, shape in whole)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_a_masked_logit_gets_no_weight_and_a_fully_masked_row_is_finite(dtype):
    logits, allowed = torch.tensor([[-900, 900], [1, 2]], dtype=dtype), torch.tensor([[True, False], [False, False]])
    assert masked(logits, allowed).softmax(-1).tolist() == [[1, 0], [0.5, 0.5]]
    assert masked(logits, allowed).log_softmax(-1).isfinite().all()


class RecurrentCalls(TorchFunctionMode):
    """Notes the calls that cuDNN would serve on a GPU: whether autocast is on, and the dtype of the input."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        if function in (torch.lstm, torch.gru, torch.lstm_cell, torch.gru_cell):
            self.seen.add((torch.is_autocast_enabled("cpu"), args[0].dtype))
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("system", ["classifier_small", "openqa_small", "arae", "language_model", "tagger", "pgn"])
def test_recurrent_layers_stay_out_of_autocast_where_cudnn_would_use_float16(system, monkeypatch):
    monkeypatch.setattr(devices, "_uses_cudnn", lambda device: True)
    model, phase, dataset = parts_of(config_of(system, records=8))
    updater, batch = Updater(phase, model, bfloat16=True), dataset.batcher(model.vocab)(range(2))
    with RecurrentCalls() as calls:
        assert all(totals.isfinite().all() for totals in updater.update([(batch, 2)], CLOCK).values())
    assert calls.seen == {(False, torch.float32)}
    assert not any("forward" in vars(module) for module in model.modules())
