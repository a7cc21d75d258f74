"""A linear-chain conditional random field (Lafferty et al. 2001)."""

import torch
from torch import Tensor, nn

from gistnlp.modules.masks import masked


class ConditionalRandomField(nn.Module):
    """Scores a sequence of tags as the sum of each position's logit and of each transition's score.

    Args:
        num_tags: How many tags there are.
        allowed: (tags + 1, tags + 1): whether decoding may go from one tag to another. The last row stands for the
            start of the sequence, and the last column for its end. By default, everything is allowed.
        with_edges: Also learn a score for each tag in the first position, and in the last.
    """

    allowed: Tensor

    def __init__(self, num_tags: int, allowed: Tensor | None = None, with_edges: bool = True) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(num_tags, num_tags))  # (from, to)
        self.start_transitions = nn.Parameter(torch.zeros(num_tags), with_edges)
        self.end_transitions = nn.Parameter(torch.zeros(num_tags), with_edges)
        everything = torch.ones(num_tags + 1, num_tags + 1, dtype=torch.bool)
        self.register_buffer("allowed", everything if allowed is None else allowed, persistent=False)

    def forward(self, logits: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """(batch,): the log-probability of each row of `tags`, among all sequences of its length."""
        lengths = mask.sum(1, keepdim=True)
        score = (logits.gather(2, tags[..., None])[..., 0] * mask).sum(1)
        score = score + (self.transitions[tags[:, :-1], tags[:, 1:]] * mask[:, 1:]).sum(1)
        score = score + self.start_transitions[tags[:, 0]] + self.end_transitions[tags.gather(1, lengths - 1)[:, 0]]
        # The forward algorithm: `totals` is the log of the summed scores of every path to each tag, (batch, tags).
        first, *others = logits.unbind(1)
        totals = self.start_transitions + first
        for step, is_real in zip(others, mask.unbind(1)[1:], strict=True):
            totals = ((totals[:, :, None] + self.transitions).logsumexp(1) + step).where(is_real[:, None], totals)
        return score - (totals + self.end_transitions).logsumexp(1)

    def viterbi(self, logits: Tensor, mask: Tensor, count: int = 1) -> tuple[Tensor, Tensor]:
        """Each row's `count` best sequences: their tags, (batch, count, length), and their scores, (batch, count).

        A score is at most `NEVER / 2` if the sequence is not allowed, or if there are not that many.
        """
        _, length, size = logits.shape
        transitions = masked(self.transitions, self.allowed[:-1, :-1]).repeat_interleave(count, 0)
        # A state is a tag and a rank among the paths that reach it. `scores` is (batch, tags * count).
        scores = masked(self.start_transitions, self.allowed[-1, :-1]) + logits[:, 0]
        scores = nn.functional.pad(scores[..., None], (0, count - 1), value=-torch.inf).flatten(1)
        unmoved, parents = torch.arange(size * count, device=logits.device), []
        for position in range(1, length):
            best, chosen = (scores[:, None] + transitions.T).topk(count)  # (batch, tags, count)
            is_real = mask[:, position, None]
            scores = (best + logits[:, position, :, None]).flatten(1).where(is_real, scores)
            parents.append(chosen.flatten(1).where(is_real, unmoved))
        ends = masked(self.end_transitions, self.allowed[:-1, -1]).repeat_interleave(count)
        scores, state = (scores + ends).topk(count)
        states = [state]
        for parent in reversed(parents):
            states.append(parent.gather(1, states[-1]))
        return torch.stack(states[::-1], -1) // count, scores
