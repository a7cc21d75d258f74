"""Soft targets from a classifier: the words that its decision rests on."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from overrides import override
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from gistnlp.archive import Archive, load_archive
from gistnlp.data import Dataset, Label
from gistnlp.data.batching import by_length
from gistnlp.data.hub import from_pretrained, loading_from_hub
from gistnlp.devices import choose_device, has_bfloat16
from gistnlp.distillation.attention import CudaDevice
from gistnlp.distillation.salience import Excerpt, Mean, SalienceSource, Spans, normalize
from gistnlp.errors import ConfigurationError
from gistnlp.modules import TextFieldEmbedder
from gistnlp.paths import is_missing

_CHARACTERS_AT_ONCE = 6000
_USE_OCCLUSION = """Use '{"type": "classifier", "model_name": "...", "method": "occlusion"}' as the teacher."""


def is_classifier(archive: Archive) -> bool:
    """Whether the model gives a whole text one label."""
    fields = archive.dataset_reader.fields
    return fields.keys() == {"tokens", "label"} and isinstance(label := fields["label"], Label) and label.target


class _Archived:
    """A classifier that gistnlp has trained."""

    def __init__(self, location: str, cuda_device: int | None) -> None:
        archive = load_archive(location, cuda_device=cuda_device)
        if not is_classifier(archive):
            raise ConfigurationError(f"{location} holds no classifier: its reader has no text with a label to predict.")
        self.model, self.reader, self.device = archive.model, archive.dataset_reader, archive.device
        self.text_key: str = getattr(self.reader, "text_key", "text")
        # A pretrained encoder's states are already mixed, so there the gradient is taken at its own word vectors.
        modules: list[Any] = list(self.model.modules())
        hub = [one.get_input_embeddings() for one in modules if hasattr(one, "get_input_embeddings")]
        self.is_transformer = bool(hub)
        self.embedder: nn.Module | None = next(
            itertools.chain(hub, (one for one in self.model.children() if isinstance(one, TextFieldEmbedder))), None
        )

    def spans(self, text: str) -> Spans:
        return self.reader.tokenizer.spans(text)[: getattr(self.reader.fields["tokens"], "max_tokens", None)]

    def logits(self, texts: list[str]) -> Tensor:
        records = [{"tokens": self.reader.tokenizer.tokenize(text)[: len(self.spans(text))]} for text in texts]
        batch = Dataset.from_records(self.reader, records, "predict").batcher(self.model.vocab, self.device)
        if "logits" not in (outputs := self.model(**batch(range(len(texts))))):
            raise ConfigurationError(f"A {type(self.model).__name__} cannot be a teacher: it gives no `logits`.")
        return outputs["logits"]


class _FromHub:
    """A sequence classifier of the Hugging Face hub."""

    text_key = "text"
    is_transformer = True

    def __init__(self, name: str, cuda_device: int | None) -> None:
        self.device = choose_device(cuda_device)
        with loading_from_hub(name, "a text classifier") as transformers:
            self.tokenizer = from_pretrained(transformers.AutoTokenizer, name, {"padding_side": "right"})
            loader = transformers.AutoModelForSequenceClassification
            model, report = from_pretrained(loader, name, {"output_loading_info": True})
        if report["missing_keys"]:
            raise ConfigurationError(f"{name} has not been trained as a classifier: it lacks a head for the labels.")
        self.model = model.to(self.device, torch.float32).eval()
        self.embedder: nn.Module | None = model.get_input_embeddings()
        self.limit = min(self.tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512), 512)

    def spans(self, text: str) -> Spans:
        return self.tokenizer(text, truncation=True, max_length=self.limit, return_offsets_mapping=True).offset_mapping

    def logits(self, texts: list[str]) -> Tensor:
        inputs = self.tokenizer(texts, truncation=True, max_length=self.limit, padding=True, return_tensors="pt")
        return self.model(**inputs.to(self.device)).logits


@SalienceSource.register("classifier")
class ClassifierTeacher(SalienceSource):
    """The words that a classifier's own decision rests on. It needs neither summaries nor labels.

    A text that is longer than the classifier reads is judged in consecutive pieces.

    Args:
        model_name: A classifier's archive or run folder, or else a name on the Hugging Face hub or a folder of
            such a model, which needs the extra `hf`.
        method: `gradients` takes one backward pass. A token's weight is then its vector's dot product with the
            decision's gradient, or in a pretrained transformer the gradient's norm.
            `occlusion` deletes a few tokens at a time, and takes how far the decision's log-odds fall. It suits any
            model, and takes a forward pass for each deletion.
        deleted_tokens: How many neighbouring tokens occlusion deletes at a time.
        power: The weights are raised to this power, so a higher one leaves more of the weight with the top words.
        cuda_device: Where it runs.
    """

    needs_summary = softens = False

    def __init__(
        self,
        model_name: str,
        method: Literal["gradients", "occlusion"] = "gradients",
        deleted_tokens: PositiveInt = 2,
        power: PositiveFloat = 2.0,
        cuda_device: CudaDevice = None,
    ) -> None:
        kind = _Archived if names_archive(model_name) else _FromHub
        self.classifier: _Archived | _FromHub = kind(model_name, cuda_device)
        self.classifier.model.requires_grad_(False)
        self.text_key = self.classifier.text_key
        self.method, self.deleted_tokens, self.power = method, deleted_tokens, power

    @override
    def salience(self, documents: Sequence[Excerpt], temperature: float, mean: Mean) -> list[np.ndarray]:
        pieces = [(index, *piece) for index, document in enumerate(documents) for piece in self._pieces(document)]
        texts, spans = [text for *_, text, _ in pieces], [own for *_, own in pieces]
        found = self._gradients(texts) if self.method == "gradients" else list(map(self._occlusion, texts, spans))
        totals = [np.zeros(len(document.tokens)) for document in documents]
        for (index, offset, _, own), weights in zip(pieces, found, strict=True):
            aligned = documents[index].align(np.add(own, offset).tolist(), weights[: len(own)].astype(float))
            totals[index] += normalize(aligned**self.power) * len(own)
        return totals

    def _pieces(self, document: Excerpt) -> Iterator[tuple[int, str, Spans]]:
        """Each piece's offset in the document, its text, and the spans of the classifier's tokens in it."""
        offset, text = 0, document.text[: document.spans[-1][1]]
        while (spans := self.classifier.spans(text[offset:])) and (end := max(end for _, end in spans)):
            yield offset, text[offset : offset + end], spans
            offset += end

    def _gradients(self, texts: list[str]) -> list[np.ndarray]:
        found: dict[int, np.ndarray] = {}
        device = self.classifier.device
        for rows in by_length(list(map(len, texts)), _CHARACTERS_AT_ONCE):
            # cuDNN has no backward pass for an LSTM in evaluation mode.
            with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False), self._watching() as vectors:
                with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
                    logits = self.classifier.logits([texts[row] for row in rows]).float()
                if len(vectors) != 1 or len(vectors[0]) != len(rows):
                    raise ConfigurationError(f"This model's tokens have no one vector each. {_USE_OCCLUSION}")
                (gradients,) = torch.autograd.grad(_log_odds(logits, logits.argmax(1)).sum(), vectors)
            if self.classifier.is_transformer:  # Layer normalisation leaves little to the dot product but noise.
                weights = gradients.float().norm(dim=-1)
            else:
                weights = (gradients * vectors[0].detach()).float().sum(-1).clamp(min=0)
            found.update(zip(rows, weights.cpu().numpy(), strict=True))
        return [found[row] for row in range(len(texts))]

    @contextlib.contextmanager
    def _watching(self) -> Iterator[list[Tensor]]:
        """Collect the token vectors that the classifier computes, as leaves of the autograd graph."""
        vectors: list[Tensor] = []

        def keep(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
            vectors.append(output.detach().requires_grad_())
            return vectors[-1].clone()

        embedder = self.classifier.embedder
        with embedder.register_forward_hook(keep) if embedder else contextlib.nullcontext():
            yield vectors

    @torch.no_grad()
    def _occlusion(self, text: str, spans: Spans) -> np.ndarray:
        real = [index for index, (start, end) in enumerate(spans) if start < end]
        groups = [real[start : start + self.deleted_tokens] for start in range(0, len(real), self.deleted_tokens)]
        texts = [text, *(f"{text[: spans[group[0]][0]]} {text[spans[group[-1]][1] :]}" for group in groups)]
        size = max(1, _CHARACTERS_AT_ONCE // len(text))
        logits = torch.cat([self.classifier.logits(texts[at : at + size]) for at in range(0, len(texts), size)]).float()
        odds, weights = _log_odds(logits, logits[:1].argmax(1).expand(len(logits))).tolist(), np.zeros(len(spans))
        for group, without in zip(groups, odds[1:], strict=True):
            weights[group] = max(0, odds[0] - without) / len(group)
        return weights


def names_archive(name: str) -> bool:
    """Whether `name` is that of an archive or run folder, and not of a Hugging Face model."""
    folder = Path(name).expanduser()
    is_hub_folder = (folder / "config.json").exists() and not (folder / "model.tar.gz").exists()
    return not (is_missing(name) or is_hub_folder)


def _log_odds(logits: Tensor, labels: Tensor) -> Tensor:
    """(texts,): of each text's label against all others. A model with one output gives its log-odds directly."""
    if logits.size(1) == 1:
        return logits[:, 0]
    others = logits.scatter(1, labels[:, None], -torch.inf)
    return logits.gather(1, labels[:, None])[:, 0] - others.logsumexp(1)
