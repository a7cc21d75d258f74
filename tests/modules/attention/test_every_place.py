"""One contract serves every place that takes an attention."""

import pytest
import torch
from torch.testing import assert_close

from gistnlp.modules import Attention
from tests.support import tiny
from tests.systems import parts_of

PLACES = {
    "dial2desc": ["encoder.attention", "decoder.pointer"],
    "baselines/onmt_brnn": ["decoder.attention"],
    "student": ["attention"],
    "openqa_small": [f"reader.{name}_attention" for name in ("align", "question", "token")],
    "esim": ["matrix_attention"],
    "bidaf": ["matrix_attention"],
}
ATTENTIONS = ["test_distance", "cosine", "additive", {"type": "linear", "combination": "x*y"}]


@Attention.register("test_distance")
class Distance(Attention):
    def score(self, queries, keys):
        return -(queries[:, :, None] - keys[:, None]).square().sum(-1)


@pytest.mark.parametrize("attention", [*ATTENTIONS, {"type": "multi_head", "num_heads": 2}], ids=str)
@pytest.mark.parametrize("name", PLACES)
def test_an_attention_is_used_in_each_place_and_padding_changes_nothing(name, attention):
    settings = {f"model.{place}": attention for place in PLACES[name]}
    if name == "baselines/onmt_brnn":
        settings["model.decoder.hidden_size"] = 8
    if name == "openqa_small":
        settings |= {"model.selector_gist": None, "model.reader_gist": None}
    model, _, dataset = parts_of(tiny(name, width=8, records=6, **settings))
    kind = Attention.by_name(attention if isinstance(attention, str) else attention["type"])
    used, gather = set(), dataset.batcher(model.vocab)
    for module in model.modules():
        if type(module) is kind:
            module.prepare = lambda *arguments, module=module: used.add(module) or kind.prepare(module, *arguments)
    together = model(**gather(range(3)))
    assert len(used) == len(PLACES[name])
    alone = [model(**gather([row])) for row in range(3)]
    total = sum(one["loss"] * one.get("loss_weight", 1) for one in alone)
    assert_close(together["loss"] * together.get("loss_weight", 3), total, rtol=1e-4, atol=1e-4)
    together["loss"].backward()
    assert all(torch.isfinite(one.grad).all() for one in model.parameters() if one.grad is not None)
