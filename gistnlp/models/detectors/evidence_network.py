"""The question-aware detector's network: a pretrained encoder, beside a model of each sentence's lexical features."""

from typing import Any

import torch
from torch import Tensor, nn

from gistnlp.gist.scoring.evidence import FEATURE_COUNT, FIRST_OWNER, MATCH_KINDS, QUESTION_OWNER
from gistnlp.modules.backbones import has_segments

_MASKED = -1e4  # Finite in half precision too.
_PRIOR_LOGIT = -4.0
"""The initial bias of the logits: about one sentence in fifty is evidence."""
_PRIOR_BM25_WEIGHT = 3.0


class _Layer(nn.Module):
    """One of BERT's layers, with the same weights, in a form that ONNX Runtime runs quickly."""

    def __init__(self, layer: Any, heads: int) -> None:
        super().__init__()
        attention, self.heads = layer.attention, heads
        parts = [attention.self.query, attention.self.key, attention.self.value]
        self.project = nn.Linear(parts[0].in_features, 3 * parts[0].out_features)
        self.project.load_state_dict({key: torch.cat([one.state_dict()[key] for one in parts]) for key in _LINEAR})
        self.merge, self.attention_norm = attention.output.dense, attention.output.LayerNorm
        self.widen, self.activation = layer.intermediate.dense, layer.intermediate.intermediate_act_fn
        self.narrow, self.output_norm = layer.output.dense, layer.output.LayerNorm

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        windows, length, width = states.size(0), states.size(1), self.merge.in_features
        projected = self.project(states).view(windows, length, 3 * self.heads, width // self.heads).transpose(1, 2)
        queries, keys, values = projected.split(self.heads, 1)  # Each (windows, heads, length, width of a head).
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, mask.to(queries.dtype))
        states = self.attention_norm(states + self.merge(attended.transpose(1, 2).reshape(windows, length, width)))
        return self.output_norm(states + self.narrow(self.activation(self.widen(states))))


_LINEAR = ("weight", "bias")


class _Bert(nn.Module):
    """A pretrained BERT. Its word embeddings, which are most of its size, are frozen and quantised to int8."""

    has_pretrained_weights = True
    word_codes: Tensor
    word_scales: Tensor

    def __init__(self, bert: Any) -> None:
        super().__init__()
        words = bert.embeddings.word_embeddings.weight.detach()
        scales = words.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        self.register_buffer("word_codes", (words / scales).round().to(torch.int8))
        self.register_buffer("word_scales", scales)
        self.positions, self.sides = bert.embeddings.position_embeddings, bert.embeddings.token_type_embeddings
        self.norm, self.pooler = bert.embeddings.LayerNorm, bert.pooler.dense
        self.layers = nn.ModuleList(_Layer(layer, bert.config.num_attention_heads) for layer in bert.encoder.layer)

    def forward(self, ids: Tensor, owners: Tensor, added: Tensor) -> tuple[Tensor, Tensor]:
        """(windows, length, width) states, and (windows, width) for each window as a whole."""
        words = self.word_codes[ids].float() * self.word_scales[ids]
        sides = self.sides((owners > QUESTION_OWNER).long())
        states = self.norm(words + added + sides + self.positions.weight[: ids.size(1)])
        mask = _MASKED * (owners == 0).float()[:, None, None]
        for layer in self.layers:
            states = layer(states, mask)
        return states, self.pooler(states[:, 0]).tanh()


class _AnyEncoder(nn.Module):
    """Any other encoder, as transformers runs it, with the interface of `_Bert`. Its word embeddings are frozen."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        encoder.get_input_embeddings().requires_grad_(False)

    def forward(self, ids: Tensor, owners: Tensor, added: Tensor) -> tuple[Tensor, Tensor]:
        inputs = {"inputs_embeds": self.encoder.get_input_embeddings()(ids) + added}
        if not torch.onnx.is_in_onnx_export():  # An exported network reads one window at a time, so nothing is padded.
            inputs["attention_mask"] = (owners > 0).long()
        if has_segments(self.encoder):
            inputs["token_type_ids"] = (owners > QUESTION_OWNER).long()
        states = self.encoder(**inputs).last_hidden_state
        return states, states[:, 0]


@torch.no_grad()
def start_as_bm25(head: nn.Linear) -> None:
    """Make a layer whose first input is a sentence's BM25 score give mostly that."""
    head.weight.mul_(0.1)[0, 0] = _PRIOR_BM25_WEIGHT
    head.bias.fill_(_PRIOR_LOGIT)


class EvidenceNetwork(nn.Module):
    """Takes `network_inputs`. It gives each sentence's prior logit and final logit, and each subword's logit."""

    def __init__(self, bert: Any, hidden_dim: int) -> None:
        super().__init__()
        width, embedded = bert.config.hidden_size, bert.get_input_embeddings().embedding_dim
        self.bert = _Bert(bert) if bert.config.model_type == "bert" else _AnyEncoder(bert)
        self.matches = nn.Embedding(MATCH_KINDS, embedded, _weight=torch.zeros(MATCH_KINDS, embedded))
        self.lexical = nn.Sequential(
            nn.Linear(FEATURE_COUNT, hidden_dim), nn.GELU(), nn.Linear(hidden_dim, hidden_dim), nn.GELU()
        )
        self.prior = nn.Linear(hidden_dim + FEATURE_COUNT, 1)
        self.combine = nn.Sequential(nn.Linear(2 * width + hidden_dim, hidden_dim), nn.GELU())
        self.sentence = nn.Linear(2 * hidden_dim + 2 * width + FEATURE_COUNT, 1)
        self.word = nn.Linear(width, 1)
        start_as_bm25(self.prior)
        start_as_bm25(self.sentence)

    def forward(self, ids: Tensor, matches: Tensor, owners: Tensor, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        lexical = self.lexical(features)
        states, pooled = self.bert(ids, owners, self.matches(matches))
        numbers = torch.arange(features.size(0), device=ids.device) + FIRST_OWNER
        members = (owners[None] == numbers[:, None, None]).to(states.dtype)  # (sentences, windows, length)
        members = members / members.sum((1, 2), keepdim=True).clamp(min=1)
        priors = self.prior(torch.cat([features, lexical], -1))[:, 0]
        read = torch.cat([members.flatten(1) @ states.flatten(0, 1), members.sum(2) @ pooled, lexical], -1)
        logits = self.sentence(torch.cat([features, read, self.combine(read)], -1))[:, 0]
        return priors, logits, self.word(states)[:, :, 0]
