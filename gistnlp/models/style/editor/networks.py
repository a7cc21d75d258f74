"""The style editor's two networks: a classifier of sentences, and an infiller of spans."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, pad

from gistnlp.data import UNKNOWN_ID
from gistnlp.generation import BeamSearch, Hypothesis, SearchState
from gistnlp.models.style.words import BOUNDARY
from gistnlp.modules import Dropout, Embedding, Seq2SeqEncoder

_LOGIT_SCALE = 0.2
"""A sum over a long text would otherwise start far from zero."""


class AdditiveClassifier(nn.Module):
    """A text's logits are the sum of its tokens', so each sentence of a long text can be judged by itself."""

    def __init__(self, embedding: Embedding, encoder: Seq2SeqEncoder, styles: int, dropout: float) -> None:
        super().__init__()
        self.embedding, self.encoder, self.dropout = embedding, encoder, Dropout(dropout)
        self.output = nn.Linear(encoder.get_output_dim(), styles)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(batch, styles), from (batch, length)."""
        states = self.dropout(self.encoder(self.dropout(self.embedding(ids)), mask))
        return _LOGIT_SCALE * (self.output(states).float() * mask[..., None]).sum(1)


class Gaps(NamedTuple):
    """Spans to fill, as (gaps,) each: the text's row, the first token, the one after the last, and the style."""

    rows: Tensor
    starts: Tensor
    ends: Tensor
    styles: Tensor


class Infiller(nn.Module):
    """Writes a few words, or none, between a left and a right context in a given style.

    One LSTM reads a text from the left and another from the right, and neither sees the other's states. A gap's context
    is then the first one's state before it and the second one's after it, so one pass serves every gap of the text.
    """

    def __init__(self, embedding: Embedding, hidden_size: int, styles: int, words: int, dropout: float) -> None:
        super().__init__()
        width = embedding.get_output_dim()
        self.embedding, self.dropout = embedding, Dropout(dropout)
        self.encoder = Seq2SeqEncoder.by_name("lstm")(width, hidden_size, bidirectional=True)
        self.style = nn.Embedding(styles, hidden_size)
        self.joining, self.context = nn.Linear(2 * hidden_size, hidden_size), nn.Linear(hidden_size, hidden_size)
        self.decoder = nn.LSTM(width, hidden_size)
        self.projection = nn.Linear(hidden_size, embedding.weight.size(1))
        self.bias = nn.Parameter(-torch.arange(1.0, words + 1).log())  # Ids go by frequency, so start at Zipf's law.

    def contexts(self, ids: Tensor, mask: Tensor, gaps: Gaps) -> Tensor:
        """(gaps, width). What stands inside a gap has no effect on its context."""
        states = pad(self.encoder(self.embedding(ids), mask), (0, 0, 1, 1))  # Zeros stand before and after a text.
        from_left, from_right = states.chunk(2, -1)
        sides = torch.cat([from_left[gaps.rows, gaps.starts], from_right[gaps.rows, gaps.ends + 1]], -1)
        return self.context((self.joining(self.dropout(sides)) + self.style(gaps.styles)).relu()).float()

    def loss(self, contexts: Tensor, words: Tensor) -> Tensor:
        """The mean negative log-probability of each gap's words and its end. `words` is (gaps, steps), padded."""
        inputs, targets = pad(words, (1, 0), value=BOUNDARY).T, pad(words, (0, 1), value=BOUNDARY).T
        real = pad(words != BOUNDARY, (1, 0), value=True).T
        states = self.decoder(self.embedding(inputs), (contexts.tanh()[None], contexts[None]))[0] + contexts
        targets = targets.masked_fill(targets >= len(self.bias), UNKNOWN_ID)
        return cross_entropy(self._logits(states[real]).float(), targets[real])

    def fill(self, contexts: Tensor, search: BeamSearch, forbidden: Tensor) -> list[list[Hypothesis]]:
        """The likeliest fillings of each gap. `forbidden` is (2, words), for the first step and for later ones."""

        def step(words: Tensor, state: SearchState) -> tuple[Tensor, SearchState]:
            outputs, (hidden, cell) = self.decoder(
                self.embedding(words[None]), (state["hidden"][None], state["cell"][None])
            )
            log_probs = self._logits(outputs[0] + state["contexts"]).log_softmax(-1)
            log_probs.masked_fill_(forbidden[(words != BOUNDARY).long()], -torch.inf)
            return log_probs, state | {"hidden": hidden[0], "cell": cell[0]}

        start = torch.full([len(contexts)], BOUNDARY, device=contexts.device)
        state = {"contexts": contexts, "hidden": contexts.tanh(), "cell": contexts}
        return search.search(start, state, step, BOUNDARY)

    def _logits(self, states: Tensor) -> Tensor:
        return linear(self.projection(states), self.embedding.weight[: len(self.bias)], self.bias)
