"""From characters to spans of tokens, and back to answers."""

from collections import defaultdict
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from gistnlp.data import Record
from gistnlp.data.fields.paragraphs import ParagraphBatch


@dataclass(frozen=True)
class Gold:
    """The spans that hold an answer."""

    owners: Tensor
    slots: Tensor
    starts: Tensor
    ends: Tensor
    positive: Tensor
    """(batch, slots): true for a paragraph that has one."""

    @classmethod
    def of(cls, matches: Tensor, paragraphs: ParagraphBatch, among: Tensor) -> "Gold":
        """The gold spans in the paragraphs where `among` is true. Matches lost to truncation are dropped."""
        owners, numbers = (matches[..., 2] > 0).nonzero().unbind(1)
        slots, first, last = matches[owners, numbers].unbind(1)
        slots = slots.clamp(max=among.size(1) - 1)
        token_ends = paragraphs.offsets[paragraphs.rows[owners, slots], :, 1]
        starts, ends = ((token_ends > edge[:, None]).byte().argmax(1) for edge in (first, last - 1))
        kept = among[owners, slots] & (token_ends.amax(1) >= last)
        positive = torch.zeros_like(among)
        positive[owners[kept], slots[kept]] = True
        return cls(owners[kept], slots[kept], starts[kept], ends[kept], positive)

    def likelihoods(self, probabilities: Tensor, read: Tensor) -> Tensor:
        """(batch, slots): the probability of each paragraph's likeliest gold span, given those of the pairs `read`."""
        places = self.owners * read.size(1) + self.slots
        pairs = read.flatten().cumsum(0)[places] - 1
        spans = probabilities[pairs, 0, self.starts] * probabilities[pairs, 1, self.ends]
        return spans.new_zeros(read.numel()).scatter_reduce(0, places, spans, "amax").view(read.shape)


def best_spans(probabilities: Tensor, longest: int, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The probabilities, first tokens and last tokens of each pair's likeliest spans, as (pairs, count)."""
    ends = nn.functional.pad(probabilities[:, 1], (0, longest - 1)).unfold(1, longest, 1)
    band = (probabilities[:, 0, :, None] * ends).flatten(1)
    scores, places = band.topk(min(count, band.size(1)))
    return scores, places // longest, places // longest + places % longest


def best_answer(candidates: list[Record]) -> Record:
    """The answer string with the highest summed score, with the spelling and position of its best candidate."""
    totals: defaultdict[str, float] = defaultdict(float)
    for candidate in candidates:
        totals[candidate["answer"].lower()] += candidate["score"]
    if not totals:
        return {"answer": "", "score": 0.0, "paragraph": None, "start": None, "end": None}
    best = max(totals, key=totals.__getitem__)
    same = (candidate for candidate in candidates if candidate["answer"].lower() == best)
    return max(same, key=lambda candidate: candidate["score"]) | {"score": totals[best]}
