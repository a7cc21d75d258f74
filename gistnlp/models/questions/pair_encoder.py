"""Encoding paragraphs conditioned on their questions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.config import Lazy
from gistnlp.data import TextBatch
from gistnlp.data.fields.paragraphs import ParagraphBatch
from gistnlp.modules import Attention, Dropout, Rate, Seq2SeqEncoder, TextFieldEmbedder
from gistnlp.modules.attention.similarities import DotProductAttention
from gistnlp.registry import Configurable

_GROUP_TOKENS = 3000
"""Paragraphs vary widely in length, so they are encoded in groups of similar length with about this many tokens."""


@dataclass(frozen=True)
class Group:
    """A group of encoded (question, paragraph) pairs."""

    pairs: Tensor
    """(pairs,): their indices among all the chosen pairs."""
    text: TextBatch
    states: Tensor
    """(pairs, length, width)"""
    question: Tensor
    """(pairs, width)"""


class PairEncoder(nn.Module, Configurable):
    """Encodes each paragraph with its aligned question embedding and exact-match features.

    The selector and the reader each have one.

    Args:
        embedder: Embeds questions and paragraphs.
        layer: One layer of the paragraph's encoder, and of the question's. Each has parameters of its own.
        num_layers: How many are stacked. Their outputs are concatenated.
        dropout: Dropout on embeddings, and on each layer's output.
        prefix_feature: Also flag words that start with the same five letters as a word of the question.
        align_attention: Weighs the question's words for each word of a paragraph, after both are projected.
        question_attention: Weighs the question's states for a learned query, to make one vector of them.
        token_attention: Scores a paragraph's states for two projections of that vector: the reader's start and end.
            Each of these three attentions is by default `dot_product`.
    """

    def __init__(
        self,
        embedder: TextFieldEmbedder,
        layer: Lazy[Seq2SeqEncoder],
        num_layers: PositiveInt = 1,
        dropout: Rate = 0.0,
        prefix_feature: bool = False,
        align_attention: Lazy[Attention] | None = None,
        question_attention: Lazy[Attention] | None = None,
        token_attention: Lazy[Attention] | None = None,
    ) -> None:
        super().__init__()
        self.embedder, self.dropout = embedder, Dropout(dropout)
        self.spellings: list[Callable[[str], str]] = [str, str.lower]
        if prefix_feature:
            self.spellings.append(_prefix)
        width = embedder.get_output_dim()
        self.align = nn.Linear(width, width)
        self.question_layers = _stack(layer, num_layers, width)
        self.paragraph_layers = _stack(layer, num_layers, 2 * width + len(self.spellings) + 1)
        self.width = sum(part.get_output_dim() for part in self.question_layers if isinstance(part, Seq2SeqEncoder))
        self.attend = nn.Linear(self.width, 1, bias=False)  # Its weight is the learned query.
        self.align_attention = _attention(align_attention, width)
        self.question_attention = _attention(question_attention, self.width)
        self.token_attention = _attention(token_attention, self.width)

    def forward(self, question: TextBatch, paragraphs: ParagraphBatch, chosen: Tensor) -> Iterator[Group]:
        """Encode the pairs at which `chosen`, of (batch, slots), is true. They are numbered row by row."""
        asked = self.dropout(self.embedder(question))
        keys = self.align(asked).relu()
        states = self._encode(self.question_layers, asked, question.mask)
        query = self.attend.weight.expand(len(states), 1, -1)
        summary = self.question_attention.contexts(query, self.question_attention.prepare(states, question.mask))[:, 0]
        owners, rows = chosen.nonzero()[:, 0], paragraphs.rows[chosen]
        for pairs, text in _groups(paragraphs.text, rows):
            own, embedded = owners[pairs], self.dropout(self.embedder(text))
            words = self.align_attention.prepare(keys[own], question.mask[own])
            aligned = self.align_attention.logits(self.align(embedded).relu(), words).softmax(-1) @ asked[own]
            inputs = torch.cat([embedded, aligned, self.match_features(question, own, text)], -1)
            yield Group(pairs, text, self._encode(self.paragraph_layers, inputs, text.mask), summary[own])

    def match_features(self, question: TextBatch, owners: Tensor, text: TextBatch) -> Tensor:
        """(pairs, length, features): whether each spelling of a token is in the question, then its frequency."""
        features = []
        for spell in self.spellings:
            numbers: dict[str, int] = {}
            ours, theirs = (
                owners.new_tensor([numbers.setdefault(spell(token), len(numbers)) for token in side.strings])[
                    side.words
                ]
                for side in (text, question)
            )
            table = torch.zeros(len(owners), len(numbers), device=owners.device)
            features.append(table.scatter(1, theirs[owners], 1.0).gather(1, ours))
            if spell is str.lower:
                frequency = table.scatter_add(1, ours, text.mask / text.mask.sum(1, keepdim=True)).gather(1, ours)
        return torch.stack([*features, frequency], -1) * text.mask[..., None]

    def _encode(self, layers: nn.ModuleList, states: Tensor, mask: Tensor) -> Tensor:
        outputs = [states := self.dropout(layer(states, mask)) for layer in layers]
        return torch.cat(outputs, -1) if len(outputs) > 1 else states


def _attention(attention: Lazy[Attention] | None, width: int) -> Attention:
    return (attention or Lazy(DotProductAttention)).construct(vector_dim=width, matrix_dim=width)


def _stack(layer: Lazy[Seq2SeqEncoder], count: int, width: int) -> nn.ModuleList:
    layers = [layer.construct(input_dim=width)]
    while len(layers) < count:
        layers.append(layer.construct(input_dim=layers[-1].get_output_dim()))
    return nn.ModuleList(layers)


def _groups(text: TextBatch, rows: Tensor) -> Iterator[tuple[Tensor, TextBatch]]:
    lengths, order = text.mask.sum(1)[rows].sort(descending=True, stable=True)
    budget, start = _GROUP_TOKENS * (1 if rows.is_cpu else 30), 0
    while start < len(rows):
        width = int(lengths[start])
        pairs = order[start : start + max(1, budget // width)]
        positions = torch.arange(width, device=rows.device)
        yield pairs, text.select(rows[pairs], positions, text.mask[rows[pairs], :width])
        start += len(pairs)


def _prefix(token: str) -> str:
    return token[:5].lower()
