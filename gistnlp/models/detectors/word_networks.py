"""A gist detector as the network of a `WordScorer`: on torch with its own reader, or ready for export."""

import functools
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gistnlp.data import Dataset, DatasetReader, TokenIndexer
from gistnlp.errors import ConfigurationError
from gistnlp.gist.scoring.network import Arrays
from gistnlp.gist.scoring.scored_text import RankBy
from gistnlp.gist.scoring.windows import Windowing
from gistnlp.gist.scoring.words import WordInputs, WordScorer
from gistnlp.model import Model
from gistnlp.models.detectors.detector import Export
from gistnlp.modules.attention.multi_head import MultiHeadAttention
from gistnlp.modules.embedders.surface_features import ExportedText, SurfaceFeatures


def torch_word_scorer(model: Model, reader: DatasetReader, windowing: Windowing, ranking: RankBy) -> WordScorer:
    """A scorer that runs on torch. It works with any tokenizer, indexer and embedder, exportable or not."""
    return WordScorer(reader.tokenizer.tokens_and_spans, functools.partial(_run, model, reader), windowing, ranking)


def _run(model: Model, reader: DatasetReader, inputs: Arrays) -> Arrays:
    dataset = Dataset.from_records(reader, [{"tokens": inputs["strings"][1:].tolist()}], "predict")
    words, distinct = torch.from_numpy(inputs["words"]), dataset.batcher(model.vocab)([0])["tokens"]
    text = replace(distinct, words=words, mask=words > 0, segments=torch.zeros_like(words))
    with torch.inference_mode():
        return {"log_scores": model(text.to(next(model.parameters()).device))["log_scores"].cpu().numpy()}


def word_export(model: Model, reader: DatasetReader, windowing: Windowing, ranking: RankBy) -> Export:
    """The model with ids and counted features as its inputs."""
    has_features = any(isinstance(module, SurfaceFeatures) for module in model.modules())
    description = {
        "windows": asdict(windowing),
        "tokenizer": reader.tokenizer.portable_settings(),
        "indexers": [_describe(name, indexer, model) for name, indexer in reader.token_indexers.items()],
        "features": has_features,
        "ranking": ranking,
    }
    strings = np.array(["", "a", "ferry", "extraordinarily"], object)
    inputs = WordInputs(description)(
        {"strings": strings, "words": np.array([[1, 2, 3], [3, 2, 2]])[:, : windowing.size]}
    )
    by_window, by_token = {0: "windows", 1: "length"}, {0: "distinct", 1: "characters"}
    axes = {
        name: dict(list(by_token.items())[: array.ndim]) if name.startswith("ids") else by_window
        for name, array in inputs.items()
    }
    module = _FromIds(model, list(inputs), list(reader.token_indexers))
    return Export("words", description, module, inputs, axes | {"log_scores": by_window}, ["log_scores"])


def _describe(name: str, indexer: Any, model: Model) -> dict[str, Any]:
    if type(indexer) not in map(TokenIndexer.by_name, ("single_id", "characters")):
        raise ConfigurationError(
            f"its indexer {name!r} is a {type(indexer).__name__}. Only `single_id` and `characters` work without torch."
        )
    # The `cnn` pooler pads a narrow table itself, but a trace does not keep that branch.
    filters = [module.kernel_size[0] for module in model.modules() if isinstance(module, nn.Conv1d)]
    rules = replace(indexer.rules, least_width=max([indexer.rules.least_width, *filters]))
    return asdict(rules) | {"vocabulary": model.vocab.get_tokens(indexer.namespace)}


def exported_attention(attention: MultiHeadAttention, states: Tensor) -> Tensor:
    """Self-attention over windows with no padding, as ONNX Runtime's fused operator, which stays in the CPU's cache."""
    weights = (attention.query.weight, *attention.key_value.weight.chunk(2))
    biases = torch.cat([attention.query.bias, attention.key_value.bias])
    projected = (nn.functional.linear(states, weight) for weight in weights)
    return attention.output(_FusedAttention.apply(*projected, biases, attention.num_heads))


class _FusedAttention(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, queries: Tensor, keys: Tensor, values: Tensor, biases: Tensor, heads: int) -> Tensor:
        parts = (part + bias for part, bias in zip((queries, keys, values), biases.chunk(3), strict=True))
        queries, keys, values = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in parts)
        return nn.functional.scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, queries: Any, keys: Any, values: Any, biases: Any, heads: int) -> Any:
        mixed = graph.op("com.microsoft::MultiHeadAttention", queries, keys, values, biases, num_heads_i=heads)
        return mixed.setType(queries.type())


class _FromIds(nn.Module):
    def __init__(self, model: Model, input_names: list[str], indexer_names: list[str]) -> None:
        super().__init__()
        self.model, self._input_names, self._indexer_names = model, input_names, indexer_names

    def forward(self, *tensors: Tensor) -> tuple[Tensor]:
        inputs = dict(zip(self._input_names, tensors, strict=True))
        words, ids = inputs["words"], {name: inputs[f"ids_{n}"] for n, name in enumerate(self._indexer_names)}
        text = ExportedText(words, words > 0, torch.zeros_like(words), [], ids, features=inputs.get("features"))
        return (self.model(text)["log_scores"],)
