"""Gradient saliency (Simonyan et al. 2014): how much each token of a record moves the model's own prediction."""

import difflib
import functools
import itertools
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from overrides import override
from torch import Tensor, nn

from gistnlp.data import Dataset, DatasetReader, Label, Record, Text, TextBatch
from gistnlp.data.fields.paragraphs import ParagraphBatch
from gistnlp.errors import ConfigurationError
from gistnlp.inference.predictor import Predictor
from gistnlp.modules import Embedding, TokenEmbedder
from gistnlp.modules.embedders.pretrained import PretrainedTransformerEmbedder

_ONE_AT_A_TIME = threading.Lock()


@dataclass
class _Text:
    """One text of a record, and the weight that each of its tokens has been given so far."""

    field: str
    batch: TextBatch
    row: int
    original: Any

    def __post_init__(self) -> None:
        self.tokens = self.batch.tokens()[self.row]
        self.weights = np.zeros(len(self.tokens))


class _Lookup(NamedTuple):
    """One call of an embedding layer."""

    rows: Sequence[Sequence[Hashable]]
    """What was looked up: tokens, or ids."""
    vectors: Tensor
    probe: Tensor
    """Zeros that were added to the vectors, and so get their gradient."""
    pieces: Callable[[str], Sequence[Hashable]]
    """What stands for one of a text's tokens in `rows`."""
    kind: str
    source: TextBatch | None


@Predictor.register("saliency")
class SaliencyPredictor(Predictor):
    """Adds `saliency`: each text that the model read, with a score for each token. A record's average score is 1.

    The gradient is that of the loss on the model's own prediction. A token's score is the size of its vector's dot
    product with that gradient, or in a pretrained transformer the gradient's norm.
    """

    @override
    def stream(self, records: Iterable[Record], *args: Any, **kwargs: Any) -> Iterator[Record]:
        ours, theirs = itertools.tee(records)
        for prediction, record in zip(super().stream(theirs, *args, **kwargs), ours, strict=True):
            yield prediction if "error" in prediction else prediction | {"saliency": self._saliency(record, prediction)}

    def _saliency(self, record: Record, prediction: Record) -> list[Record]:
        reader, targets = self.dataset_reader, self._own_targets(prediction)
        if [] in targets.values():  # Nothing was predicted.
            return []
        dataset = Dataset.from_records(reader, [{**record, **targets}], "evaluate" if targets else "predict")
        batch = dataset.batcher(self.model.vocab, self._device)([0])
        texts = [text for key, value in batch.items() for text in _texts_in(key, value, record.get(key))]
        # cuDNN has no backward pass for an LSTM in evaluation mode.
        with _ONE_AT_A_TIME, torch.enable_grad(), torch.backends.cudnn.flags(enabled=False):
            with _watching(self.model) as lookups:
                objective = _objective(self.model(**batch))
            if not (texts and lookups):
                raise ConfigurationError(f"{type(self.model).__name__} embeds no text field, so it has no saliency.")
            gradients = torch.autograd.grad(objective, [lookup.probe for lookup in lookups], allow_unused=True)
        used = [(lookup, one) for lookup, one in zip(lookups, gradients, strict=True) if one is not None]
        # Bare ids count only in a model that embeds its input in no other way. Elsewhere they are a decoder's.
        for lookup, gradient in [pair for pair in used if pair[0].kind != "ids"] or used:
            weights = gradient.norm(dim=-1) if lookup.kind == "subwords" else (gradient * lookup.vectors).sum(-1)
            for number, (row, own) in enumerate(zip(lookup.rows, weights.float().cpu().numpy(), strict=True)):
                if same := next((one for one in texts if one.batch is lookup.source and one.row == number), None):
                    same.weights += own[: len(row)]
                else:
                    _credit(texts, row, own, lookup.pieces)
        parts = [_scored(text, reader) for text in texts if not reader.fields[text.field].target and text.tokens]
        tokens = [token for part in parts for token in part["tokens"]]
        total = sum(token["score"] for token in tokens)
        for token in tokens:
            token["score"] *= len(tokens) / (total or 1)
        return parts

    def _own_targets(self, prediction: Record) -> Record:
        """The prediction as the reader's target fields, or nothing if it does not fill them all."""
        targets = {}
        for key, field in self.dataset_reader.fields.items():
            if field.target:
                names = (key, field.source_key, getattr(self.model, "output_key", None))
                value = next((prediction[name] for name in names if name in prediction), None)
                if isinstance(field, Text) and isinstance(value, str):
                    value = self.dataset_reader.tokenizer.tokenize(value)
                if value is None or not isinstance(field, Label | Text):
                    return {}
                targets[key] = value
        return targets


def _texts_in(key: str, value: Any, original: Any) -> list[_Text]:
    if isinstance(value, ParagraphBatch):
        return [_Text(key, value.text, row, value.original(row)) for row in dict.fromkeys(value.rows[0].tolist())]
    return [_Text(key, value, 0, original)] if isinstance(value, TextBatch) else []


def _objective(outputs: dict[str, Any]) -> Tensor:
    """The loss or, where a prediction is no target, the sum of the highest score in each row of the outputs."""
    if "loss" in outputs:
        return outputs["loss"]
    found = {name: value for name, value in outputs.items() if torch.is_tensor(value) and value.requires_grad}
    if not found:
        raise ConfigurationError("Saliency needs an output of `forward` that is a tensor with a gradient.")
    rows = (torch.atleast_1d(value) for name, value in found.items() if name == "logits" or "logits" not in found)
    return torch.stack([row.amax(-1).nan_to_num(0, 0, 0).sum() for row in rows if row.numel()]).sum()


@contextmanager
def _watching(model: nn.Module) -> Iterator[list[_Lookup]]:
    """Collect every lookup of token vectors that takes part in the gradient."""
    lookups: list[_Lookup] = []

    def probed(vectors: Tensor, rows: Any, pieces: Any, kind: str, source: TextBatch | None = None) -> Tensor:
        if not torch.is_grad_enabled() or vectors.dim() != 3:
            return vectors
        probe = torch.zeros_like(vectors, requires_grad=True)
        lookups.append(_Lookup(rows, vectors.detach(), probe, pieces, kind, source))
        return vectors + probe

    def embed(own: Callable[[TextBatch, str], Tensor], text: TextBatch, name: str) -> Tensor:
        return probed(own(text, name), text.tokens(), lambda token: [token], "tokens", text)

    def hook(pieces: Any, kind: str, layer: nn.Module, inputs: Any, vectors: Tensor) -> Tensor:
        return probed(vectors, inputs[0].tolist(), pieces, kind)

    with ExitStack() as stack:
        modules: list[Any] = list(model.modules())
        for module in modules:
            if hasattr(module, "subwords"):  # Its states are mixed, so the gradient is taken at its own vectors.
                networks = (one for one in module.modules() if hasattr(one, "get_input_embeddings"))
                watch = functools.partial(hook, functools.partial(_subword_ids, module), "subwords")
                for layer in {network.get_input_embeddings() for network in networks}:
                    stack.enter_context(layer.register_forward_hook(watch))
            elif isinstance(module, TokenEmbedder):
                vars(module)["embed"] = functools.partial(embed, module.embed)
                stack.callback(vars(module).pop, "embed")
            if isinstance(module, Embedding):
                watch = functools.partial(hook, functools.partial(_word_ids, module), "ids")
                stack.enter_context(module.register_forward_hook(watch))
        yield lookups


def _subword_ids(owner: Any, token: str) -> list[int]:
    is_subword = isinstance(owner, PretrainedTransformerEmbedder)
    return [owner.subwords.id_of(token)] if is_subword else list(owner.subwords.of_word(token))


def _word_ids(table: Embedding, token: str) -> list[int]:
    return [table.vocab.get_token_index(token, table.namespace)]


def _credit(texts: list[_Text], row: Sequence[Hashable], weights: np.ndarray, pieces: Callable[[str], Any]) -> None:
    """Add a row's weights to the text that it was read from, whole or as a window, which is the one most like it."""
    matches = []
    for text in texts:
        owned = [(index, piece) for index, token in enumerate(text.tokens) for piece in pieces(token)]
        matches.append((difflib.SequenceMatcher(None, [piece for _, piece in owned], row, False), text, owned))
    matcher, text, owned = max(matches, key=lambda match: match[0].ratio())
    for ours, theirs, size in matcher.get_matching_blocks():
        np.add.at(text.weights, [index for index, _ in owned[ours : ours + size]], weights[theirs : theirs + size])


def _scored(text: _Text, reader: DatasetReader) -> Record:
    """The text as it was given, if the tokens are its own, and otherwise its tokens, with a line for each segment."""
    shown, count = text.original, len(text.tokens)
    if isinstance(shown, str) and reader.tokenizer.tokenize(shown)[:count] == text.tokens:
        spans = reader.tokenizer.spans(shown)[:count]
    else:
        segments, shown, spans = text.batch.segments[text.row].tolist(), "", []
        for index, token in enumerate(text.tokens):
            shown += "" if not index else " " if segments[index] == segments[index - 1] else "\n"
            spans.append((len(shown), len(shown) + len(token)))
            shown += token
    tokens = [
        {"text": shown[start:end], "start": start, "end": end, "score": abs(float(weight))}
        for (start, end), weight in zip(spans, text.weights, strict=True)
        if start < end
    ]
    return {"field": reader.fields[text.field].source_key or text.field, "text": shown, "tokens": tokens}
