"""Soft targets from what a summarizer attends to while it is fed the reference summary."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import torch
from overrides import override
from pydantic import Field, PositiveInt
from torch import Tensor

from gistnlp.archive import load_archive
from gistnlp.config import FromParent, InputFile
from gistnlp.data import Dataset
from gistnlp.data.hub import from_pretrained, loading_from_hub
from gistnlp.devices import choose_device, has_bfloat16
from gistnlp.distillation.salience import Excerpt, Mean, SalienceSource, average
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files import Row

CudaDevice = Annotated[int | None, FromParent("cuda_device")]


def _over_steps(logits: Tensor, temperature: float, mean: Mean) -> np.ndarray:
    """From (steps, positions) to one distribution: equation 12."""
    return average((logits.double() / temperature).softmax(-1).cpu().numpy(), mean)


@SalienceSource.register("archive")
class TrainedTeacher(SalienceSource):
    """The attention of a summarizer that gistnlp has trained.

    Args:
        path: Its archive or run folder.
        cuda_device: Where it runs.
    """

    softens = True

    def __init__(self, path: InputFile, cuda_device: CudaDevice = None) -> None:
        self.path = path
        self.archive = load_archive(path, cuda_device=cuda_device)

    @override
    def salience(self, documents: Sequence[Excerpt], temperature: float, mean: Mean) -> list[np.ndarray]:
        model, reader = self.archive.model, self.archive.dataset_reader
        try:
            rows = [reader.parse_row(Row({"text": one.text, "summary": one.summary}, "record")) for one in documents]
            batch = Dataset.from_records(reader, rows, "evaluate").batcher(model.vocab, self.archive.device)
        except DataError as error:
            raise ConfigurationError(
                f"{self.path} is no summarizer: it cannot read text and summary ({error})"
            ) from error
        inputs = batch(range(len(rows)))
        with torch.no_grad():
            outputs = model(**inputs)
        if "attention" not in outputs:
            raise ConfigurationError(f"{self.path} cannot be a teacher: its model gives no `attention`.")
        weights = []
        for row, (document, length) in enumerate(zip(documents, inputs["source"].mask.sum(1).tolist(), strict=True)):
            spans = reader.tokenizer.spans(document.text)[:length]
            logits = outputs["attention"][row, outputs["steps"][row], : len(spans)]
            weights.append(document.align(spans, _over_steps(logits, temperature, mean)))
        return weights


@SalienceSource.register("huggingface")
class HuggingFaceTeacher(SalienceSource):
    """The cross-attention of a Hugging Face summarizer. Subwords are summed into words. It needs the extra `hf`.

    Args:
        model_name: A name on the hub, or a folder.
        layers: The decoder layers whose heads are averaged; -1 is the last. By default, all.
        prefix: Put before each text, as in `summarize: ` for T5. It gets no weight.
        max_length: The most subwords of a text or a summary that are read.
        cuda_device: Where it runs.
    """

    softens = True

    def __init__(
        self,
        model_name: str = "facebook/bart-large-cnn",
        layers: Annotated[list[int], Field(min_length=1)] | None = None,
        prefix: str = "",
        max_length: PositiveInt = 1024,
        cuda_device: CudaDevice = None,
    ) -> None:
        self.device = choose_device(cuda_device)
        with loading_from_hub(model_name, "an encoder-decoder") as transformers:
            self.tokenizer = from_pretrained(transformers.AutoTokenizer, model_name, None)
            model = from_pretrained(transformers.AutoModelForSeq2SeqLM, model_name, {"attn_implementation": "eager"})
        self.model = model.to(self.device, torch.bfloat16 if has_bfloat16(self.device) else torch.float32).eval()
        self.layers, self.prefix = layers, prefix
        self.max_length = min(max_length, getattr(model.config, "max_position_embeddings", None) or max_length)

    @override
    def salience(self, documents: Sequence[Excerpt], temperature: float, mean: Mean) -> list[np.ndarray]:
        # One at a time: every layer's attention is kept, which for a batch takes gigabytes.
        return [self._weights(document, temperature, mean) for document in documents]

    def _weights(self, document: Excerpt, temperature: float, mean: Mean) -> np.ndarray:
        options = {"truncation": True, "max_length": self.max_length, "return_tensors": "pt"}
        options |= {"return_special_tokens_mask": True}
        text = self.prefix + document.text[: document.spans[-1][1]]
        source = self.tokenizer(text, return_offsets_mapping=True, **options).to(self.device)
        target = self.tokenizer(text_target=document.summary, **options).to(self.device)
        with torch.no_grad():
            found = self.model(source["input_ids"], labels=target["input_ids"], output_attentions=True).cross_attentions
        if self.layers and not all(-len(found) <= layer < len(found) for layer in self.layers):
            raise ConfigurationError(f"layers is {self.layers}, but the decoder has {len(found)} layers.")
        chosen = torch.cat([found[layer][0] for layer in self.layers or range(len(found))])  # (heads, steps, subwords)
        offsets = source["offset_mapping"][0] - len(self.prefix)
        kept = (source["special_tokens_mask"][0] == 0) & (offsets[:, 1] > 0)
        attention = chosen.float().mean(0)[target["special_tokens_mask"][0] == 0][:, kept]
        if not attention.numel():
            return np.zeros(len(document.tokens))
        return document.align(offsets[kept].tolist(), _over_steps(attention.clamp(min=1e-30).log(), temperature, mean))
