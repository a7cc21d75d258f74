"""Running a cross-encoder of the Hugging Face hub on torch."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from gistnlp.data.hub import from_pretrained, loading_from_hub, subwords_of
from gistnlp.devices import choose_device
from gistnlp.errors import ConfigurationError
from gistnlp.gist.scoring.cross_encoder import CrossEncoderScorer
from gistnlp.gist.scoring.network import Arrays
from gistnlp.paths import StrPath

_MAX_LENGTH = 256
_PAIRS_AT_ONCE = 16


class Relevance(torch.nn.Module):
    """A sequence classifier as a function from a pair's subwords to the logit that the pair is relevant."""

    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier = classifier
        self._uses_types = getattr(classifier.config, "type_vocab_size", 0) > 1

    def forward(self, ids: torch.Tensor, types: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        extra = {"attention_mask": mask} | ({"token_type_ids": types} if self._uses_types else {})
        logits: torch.Tensor = self.classifier(input_ids=ids, **extra).logits.float()  # (pairs, labels)
        return logits[:, 0] if self.classifier.config.num_labels == 1 else logits[:, 1] - logits[:, 0]

    @torch.inference_mode()
    def run(self, inputs: Arrays) -> Arrays:
        """The same as a `Network`."""
        ids, types = (torch.from_numpy(inputs[name]).to(self.classifier.device) for name in ("ids", "types"))
        return {"logits": self(ids, types).cpu().numpy()}

    @torch.inference_mode()
    def of_pairs(self, pairs: Sequence[Arrays]) -> torch.Tensor:
        """The logit of each pair, which is given as `run` takes it. Pairs of like length share a batch."""
        lengths = torch.tensor([one["ids"].size for one in pairs])
        logits, padding = torch.zeros(len(pairs)), self.classifier.config.pad_token_id or 0
        for batch in lengths.argsort().split(_PAIRS_AT_ONCE):
            ids, types = (
                pad_sequence([torch.from_numpy(pairs[at][name][0]) for at in batch.tolist()], True, value)
                for name, value in (("ids", padding), ("types", 0))
            )
            mask = (torch.arange(ids.size(1)) < lengths[batch, None]).long()
            logits[batch] = self(*(part.to(self.classifier.device) for part in (ids, types, mask))).cpu()
        return logits


def load_cross_encoder(model: StrPath, cuda_device: int | None) -> tuple[CrossEncoderScorer, Relevance]:
    """The scorer and the network of a name on the hub, or of a folder that transformers saved."""
    name, device = str(model), choose_device(cuda_device)
    with loading_from_hub(name, "a cross-encoder") as transformers:
        config = from_pretrained(transformers.AutoConfig, name, None)
        is_classifier = any(kind.endswith("ForSequenceClassification") for kind in config.architectures or [])
        if not is_classifier or config.num_labels > 2:
            raise ConfigurationError(
                f"{name!r} is not a cross-encoder: a sequence classifier with one or two labels that scores a question "
                "with a text. Try cross-encoder/ms-marco-MiniLM-L6-v2."
            )
        classifier = from_pretrained(transformers.AutoModelForSequenceClassification, name, None)
    positions = getattr(config, "max_position_embeddings", 0)
    length = min(_MAX_LENGTH, positions - 2) if positions > 0 else _MAX_LENGTH  # RoBERTa reserves two positions.
    module = Relevance(classifier.float().to(device)).eval()
    return CrossEncoderScorer(subwords_of(name).backend.to_str(), length, module.run), module
