"""Batched beam search."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor

from gistnlp.config import Registrable
from gistnlp.devices import send
from gistnlp.errors import ConfigurationError
from gistnlp.generation.scoring import Constraint, FinalSequenceScorer, SequenceLogProbabilityScorer

SearchState = dict[str, Tensor]
"""Tensors with a row for each hypothesis, which beam search reorders with the hypotheses."""
Step = Callable[[Tensor, SearchState], tuple[Tensor, SearchState]]

_NARROWING_SHARE = 4
"""Narrowing copies the sources' tensors, so it waits until one in this many is done."""


class Hypothesis(NamedTuple):
    """A finished sequence, without its start and end symbols."""

    tokens: list[int]
    score: float


class BeamSearch(Registrable):
    """Beam search, for every source of a batch at once.

    A hypothesis finishes when its end symbol is among a step's `beam_size` best candidates. A source is
    done once that many have finished, so a beam of 1 is greedy search.

    Args:
        beam_size: How many hypotheses are kept.
        max_steps: The maximum length of a sequence, not counting its end symbol.
        min_steps: The minimum length. A sequence may be shorter only if no hypothesis can be extended.
        n_best: How many sequences are returned.
        final_sequence_scorer: Ranks finished sequences. By default, by their log-probability.
        constraints: Rules that forbid or penalise tokens.
    """

    default_implementation = "beam_search"

    def __init__(
        self,
        beam_size: PositiveInt = 10,
        max_steps: PositiveInt = 50,
        min_steps: NonNegativeInt = 0,
        n_best: PositiveInt = 1,
        final_sequence_scorer: FinalSequenceScorer | None = None,
        constraints: Sequence[Constraint] = (),
    ) -> None:
        if min_steps > max_steps:
            raise ConfigurationError(f"min_steps ({min_steps}) is more than max_steps ({max_steps}).")
        if n_best > beam_size:
            raise ConfigurationError(f"n_best ({n_best}) is more than beam_size ({beam_size}).")
        self.beam_size = beam_size
        self.max_steps = max_steps
        self.min_steps = min_steps
        self.n_best = n_best
        self.scorer = final_sequence_scorer or SequenceLogProbabilityScorer()
        self.constraints = constraints

    @torch.no_grad()
    def search(
        self, start: Tensor, state: SearchState, step: Step, end: int, narrow: Callable[[Tensor], None] | None = None
    ) -> list[list[Hypothesis]]:
        """Each source's `n_best` sequences, best first.

        Args:
            start: (sources,): the start symbols.
            state: Tensors with a row for each source. They are reordered to follow the hypotheses.
            step: Maps each hypothesis's last token and the state to (hypotheses, vocabulary) log-probabilities and the
                next state. A source's hypotheses are consecutive rows.
            end: The end symbol.
            narrow: With this, sources that are done leave the batch. It is given the places of those that stay, among
                the sources of the last step, so that it can drop the others from what `step` holds.
        """
        sources = len(start)
        finished: list[list[Hypothesis]] = [[] for _ in range(sources)]
        active = finished  # The lists of the sources that are still in the batch.
        tokens, history = start, start.new_zeros(sources, 0)
        scores = torch.zeros(sources, 1, device=start.device)  # (sources, beams)
        for length in range(self.max_steps + 1):
            log_probs, state = step(tokens, state)
            words, word_scores, end_scores = self._candidates(log_probs, history, end)
            totals = (scores.view(-1, 1) + word_scores).view(sources, -1)
            endings = scores + end_scores.view_as(scores)
            best, chosen = totals.topk(min(self.beam_size, totals.size(1)))
            if length < self.min_steps:
                endings = endings.masked_fill(best[:, :1] > -torch.inf, -torch.inf)
            done = self._finish(active, history, endings, best)
            if all(done) or length == self.max_steps:
                break
            offsets = torch.arange(sources, device=start.device)[:, None] * scores.size(1)
            parents, tokens = offsets + chosen // words.size(1), words.view(sources, -1).gather(1, chosen)
            if narrow and _NARROWING_SHARE * sum(done) >= sources:
                active = [own for own, is_done in zip(active, done, strict=True) if not is_done]
                staying = send(torch.tensor(done).logical_not().nonzero()[:, 0], start.device)
                parents, tokens, best, sources = parents[staying], tokens[staying], best[staying], len(active)
                narrow(staying)
            elif any(done):
                best = best.masked_fill(send(torch.tensor(done), start.device)[:, None], -torch.inf)
            parents, tokens, scores = parents.flatten(), tokens.flatten(), best
            history = torch.cat([history[parents], tokens[:, None]], 1)
            state = {name: tensor.index_select(0, parents) for name, tensor in state.items()}
        return list(map(self.ranked, finished))

    def ranked(self, finished: Iterable[Hypothesis]) -> list[Hypothesis]:
        """The `n_best` of one source's finished sequences, best first."""
        return sorted(finished, key=lambda hypothesis: -hypothesis.score)[: self.n_best]

    def _candidates(self, log_probs: Tensor, history: Tensor, end: int) -> tuple[Tensor, Tensor, Tensor]:
        """Each hypothesis's best allowed words, their log-probabilities, and the log-probability of the end symbol."""
        # Ending is never impossible, so that every source gets a result.
        end_scores = log_probs[:, end].clamp(min=-1e4)
        for constraint in self.constraints:
            constraint.apply(history, log_probs)
        log_probs[:, end] = -torch.inf
        word_scores, words = log_probs.topk(min(self.beam_size, log_probs.size(1)))
        if history.size(1) == self.max_steps:
            word_scores.fill_(-torch.inf)
        return words, word_scores, end_scores

    def _finish(self, finished: list[list[Hypothesis]], history: Tensor, endings: Tensor, best: Tensor) -> list[bool]:
        """Record the hypotheses that end at this step, and say which sources are done."""
        candidates = torch.cat([best, endings], 1)
        cutoff = candidates.topk(min(self.beam_size, candidates.size(1))).values[:, -1:]
        ending = (endings >= cutoff) & (endings > -torch.inf)
        # The only CPU-GPU synchronisation of most steps.
        found = torch.cat([best[:, :1], endings.masked_fill(~ending, -torch.inf)], 1).cpu()
        stuck, ending = (found[:, 0] == -torch.inf).tolist(), found[:, 1:] > -torch.inf
        if places := ending.nonzero().tolist():
            ended = zip(places, history.cpu()[ending.flatten()].tolist(), found[:, 1:][ending].tolist(), strict=True)
            for (source, _), tokens, log_prob in ended:
                finished[source].append(Hypothesis(tokens, self.scorer.score(log_prob, len(tokens) + 1)))
        return [no_way_on or len(own) >= self.beam_size for own, no_way_on in zip(finished, stuck, strict=True)]


BeamSearch.register("beam_search")(BeamSearch)
