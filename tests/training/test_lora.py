import pytest
import torch

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.errors import ConfigurationError
from gistnlp.training.lora import Lora
from tests.systems import classifier, config_of, opinions, parts_of

pytest.importorskip("peft")


@pytest.mark.parametrize(("system", "layer"), [("classifier", "query"), ("descriptions", "q")])
def test_only_a_low_rank_change_reaches_the_archive(system, layer, no_java):
    settings = {"trainer.lora": {"rank": 1, "target_modules": [layer]}, "trainer.optimizer": {"lr": 0.05}}
    settings |= {"trainer.learning_rate_scheduler": None, "trainer.validation_metric": "-loss"}
    config = config_of(system, records=8, **settings)
    before = parts_of(config)[0].state_dict()
    metrics = gistnlp.train(config, "run")
    after = load_archive("run").model.state_dict()
    changes = {name: after[name] - before[name] for name in before if "transformer_model" in name or "network" in name}
    changed = {name: change for name, change in changes.items() if change.any()}
    assert set(changed) == {name for name in changes if name.endswith(f".{layer}.weight")} != set()
    assert all(torch.linalg.matrix_rank(change, rtol=1e-2) == 1 for change in changed.values())
    merged = gistnlp.evaluate("run", config["validation_data_path"], {"dataset_reader.max_instances": 8})
    assert merged.metrics["loss"] == pytest.approx(metrics["best_validation_loss"], rel=1e-4)


@pytest.mark.parametrize("kind", ["bert", "t5", "gpt2"])
def test_every_linear_layer_of_a_backbone_is_adapted_and_merged(kind):
    import transformers

    from tests.hub import folder_of

    loader = {"bert": "AutoModel", "t5": "AutoModelForSeq2SeqLM", "gpt2": "AutoModelForCausalLM"}[kind]
    model = torch.nn.Sequential(getattr(transformers, loader).from_pretrained(folder_of(kind))).eval()
    names, ids = list(model.state_dict()), torch.tensor([[5, 6, 7]])
    inputs = {"input_ids": ids} | ({"decoder_input_ids": ids} if kind == "t5" else {})
    Lora().add_to(model)
    trained = {name: one for name, one in model.named_parameters() if one.requires_grad}
    assert len(trained) >= 8
    assert all("lora_" in name and "lm_head" not in name for name in trained)
    for parameter in trained.values():
        torch.nn.init.normal_(parameter, std=0.1)
    adapted = model[0](**inputs)[0]
    Lora().merge_into(model)
    assert list(model.state_dict()) == names
    torch.testing.assert_close(model[0](**inputs)[0], adapted, atol=1e-4, rtol=1e-4)


def test_mistakes():
    with pytest.raises(ConfigurationError, match="needs a pretrained"):
        gistnlp.train(classifier(**{"trainer.lora": {}}), "run", data=opinions(4))
    with pytest.raises(ConfigurationError, match=r"ends in 'q_proj'.*query"):
        gistnlp.train(config_of("classifier", **{"trainer.lora.target_modules": ["q_proj"]}), "run")
