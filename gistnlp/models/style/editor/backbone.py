"""The style editor's pretrained language model, which prefers the edits that read well."""

import numpy as np
import torch
from torch import nn

from gistnlp.data import Vocabulary
from gistnlp.data.hub import subwords_of
from gistnlp.errors import ConfigurationError
from gistnlp.modules.backbones import is_stored, load_network, window_of
from gistnlp.registry import Configurable


class FluencyBackbone(nn.Module, Configurable):
    """A frozen language model that scores whole sentences. It is saved inside the archive, and needs the extra `hf`.

    Args:
        model_name: A left-to-right language model: a name on the Hugging Face hub, or a folder.
    """

    def __init__(self, vocab: Vocabulary, model_name: str) -> None:
        super().__init__()
        is_new = not is_stored(vocab, model_name, None)
        self.network = load_network(vocab, model_name, None, causal=True).requires_grad_(False).eval()
        self.subwords, self.window = subwords_of(model_name, None, vocab), window_of(self.network, None)
        start = getattr(self.network.config, "bos_token_id", None)
        self.start = self.subwords.first or [self.subwords.unknown if start is None else start]
        if is_new and self._looks_ahead():
            raise ConfigurationError(
                f"{model_name!r} reads in both directions. Name a left-to-right model, such as GPT-2."
            )

    def _looks_ahead(self) -> bool:
        """transformers also loads an encoder such as BERT as a language model, which then sees the word it predicts."""
        first, second = self.network(input_ids=torch.tensor([[5, 6], [5, 7]])).logits[:, 0]
        return not torch.allclose(first, second, atol=1e-4, rtol=1e-4)

    @torch.no_grad()
    def forward(self, sentences: list[str]) -> np.ndarray:
        """The mean log-probability of each sentence's subwords, or of as many as fit the model's window."""
        rows = [torch.tensor((self.start + self.subwords.encode(one).ids)[: self.window]) for one in sentences]
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1).to(self.network.device)
        logits = self.network(input_ids=ids.clamp(min=0), attention_mask=(ids >= 0).long()).logits[:, :-1].float()
        losses = nn.functional.cross_entropy(
            logits.flatten(0, 1), ids[:, 1:].flatten(), ignore_index=-1, reduction="none"
        )
        totals = losses.view(len(ids), -1)[:, len(self.start) - 1 :].sum(1)
        return -(totals / ((ids >= 0).sum(1) - len(self.start)).clamp(min=1)).cpu().numpy()
