"""The paragraph selector and the span reader."""

import torch
from torch import Tensor, nn

from gistnlp.data import TextBatch
from gistnlp.data.fields.paragraphs import ParagraphBatch
from gistnlp.models.questions.evidence import EvidenceSource, PairEvidence
from gistnlp.models.questions.pair_encoder import Group, PairEncoder
from gistnlp.modules import GistBlend, mask_value, masked


class _Part(nn.Module):
    """Scores each token against the question, with two bilinear forms.

    If the gist source reads the question, its log-probabilities are added to the scores with a learned weight.
    """

    def __init__(self, encoder: PairEncoder, gist: GistBlend | None) -> None:
        super().__init__()
        self.encoder, self.gist = encoder, gist
        self.bilinear = nn.Linear(encoder.width, 2 * encoder.width)
        reads_question = gist is not None and isinstance(gist.source, EvidenceSource)
        self.evidence_weight = nn.Parameter(torch.tensor(0.5)) if reads_question else None

    def _token_evidence(self, group: Group, evidence: PairEvidence | None) -> Tensor | None:
        return evidence.tokens[group.pairs, : group.text.mask.size(1)] if evidence else None

    def _logits(self, group: Group) -> Tensor:
        """(pairs, 2, length)"""
        attention, queries = self.encoder.token_attention, self.bilinear(group.question).view(len(group.pairs), 2, -1)
        return attention.logits(queries, attention.prepare(group.states, group.text.mask)).float()


class Selector(_Part):
    def __init__(self, encoder: PairEncoder, gist: GistBlend | None, rank_feature: bool) -> None:
        super().__init__(encoder, gist)
        self.project = nn.Linear(encoder.width, encoder.width, bias=False) if gist else None
        self.rank_weight = nn.Parameter(torch.ones(())) if rank_feature else None

    def forward(
        self, question: TextBatch, paragraphs: ParagraphBatch, chosen: Tensor, evidence: PairEvidence | None = None
    ) -> Tensor:
        """(batch, slots): the log-probability of each chosen paragraph, among those of its question."""
        slots, evidence = chosen.nonzero()[:, 1], evidence and evidence[chosen]
        scores = torch.zeros(len(slots), device=chosen.device)
        for group in self.encoder(question, paragraphs, chosen):
            found = self._logits(group).amax(-1).sum(-1)
            if self.gist and self.project:
                pooled = masked(group.states, group.text.mask[..., None]).amax(1)
                weights = self.gist(group.text, self._token_evidence(group, evidence))
                blended = self.gist.blend_vector(pooled, group.states, weights)  # Equation 17.
                found = found + (self.project(blended) * group.question).sum(-1)
            scores[group.pairs] = found
        if evidence and self.evidence_weight is not None:
            scores = scores + self.evidence_weight * evidence.paragraphs
        if self.rank_weight is not None:
            scores = scores - self.rank_weight * slots.log1p()
        return scores.new_full(chosen.shape, mask_value(scores.dtype)).masked_scatter(chosen, scores).log_softmax(-1)


class Reader(_Part):
    def forward(
        self, question: TextBatch, paragraphs: ParagraphBatch, chosen: Tensor, evidence: PairEvidence | None = None
    ) -> Tensor:
        """(pairs, 2, length): the probability that the answer starts, and that it ends, at each token."""
        probabilities = torch.zeros(int(chosen.sum()), 2, paragraphs.text.mask.size(1), device=chosen.device)
        evidence = evidence and evidence[chosen]
        for group in self.encoder(question, paragraphs, chosen):
            logits, of_tokens = self._logits(group), self._token_evidence(group, evidence)
            if of_tokens is not None and self.evidence_weight is not None:
                logits = logits + self.evidence_weight * of_tokens[:, None]
            found = logits.softmax(-1)
            if self.gist:
                found = self.gist.blend_scores(found, self.gist(group.text, of_tokens)[:, None])  # Equation 18.
            probabilities[group.pairs, :, : found.size(-1)] = found
        return probabilities
