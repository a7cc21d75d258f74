import pytest
import torch
from torch.testing import assert_close

import gistnlp
from gistnlp import Predictor
from gistnlp.errors import ConfigurationError
from gistnlp.testing import ensure_model_can_train_save_and_load
from tests.support import tiny
from tests.systems import config_of, parts_of


def test_the_logits_follow_the_papers_equations_for_one_pair_without_padding():
    model, _, dataset = parts_of(config_of("esim"))
    gather = dataset.batcher(model.vocab)

    def read(encoder, states):
        return encoder(states[None], torch.ones(1, len(states), dtype=torch.bool))[0]

    for row, logits in enumerate(model(**gather(range(4)))["logits"]):
        a, b = (
            read(model._encoder, model._text_field_embedder(gather([row])[key])[0]) for key in ("premise", "hypothesis")
        )
        pooled, similarity = [], a @ b.T
        for own, other in ((a, similarity.softmax(1) @ b), (b, similarity.softmax(0).T @ a)):
            compared = model._projection_feedforward(torch.cat([own, other, own - other, own * other], 1))
            composed = read(model._inference_encoder, compared)
            pooled += [composed.mean(0), composed.amax(0)]
        assert_close(logits, model._output_logit(model._output_feedforward(torch.cat(pooled))))


def test_it_learns_the_sample_and_shows_its_alignment():
    settings = {"trainer.num_epochs": 6, "trainer.optimizer.lr": 0.02, "model.dropout": 0}
    config = tiny("esim", 32, 300, **settings, **{"data_loader.batch_sampler.batch_size": 16})
    assert ensure_model_can_train_save_and_load(config, "run")["best_validation_accuracy"] > 0.9
    pair = {"premise": "A sailor is reading a map on the pier.", "hypothesis": "No sailor is reading a map."}
    assert Predictor.from_path("run", "textual_entailment").predict_json(pair)["label"] == "contradiction"
    shown = Predictor.from_path("run", "attention").predict_json(pair)
    assert_close(torch.tensor(shown["alignment"]).sum(1), torch.ones(len(shown["premise_tokens"])))


def test_too_few_outputs_are_refused():
    layer = {"num_layers": 1, "hidden_dims": 2, "activations": "linear"}
    with pytest.raises(ConfigurationError, match="2 outputs, but the data has 3 labels"):
        gistnlp.train(config_of("esim", **{"model.output_logit": layer}), "run")
