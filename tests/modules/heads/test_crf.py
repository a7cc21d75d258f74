import itertools

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from gistnlp.modules.heads.crf import ConditionalRandomField
from gistnlp.modules.masks import NEVER


def every_path(crf, logits):
    """Each sequence of tags with its score, added up one term at a time."""
    start, end, transitions = (one.tolist() for one in (crf.start_transitions, crf.end_transitions, crf.transitions))
    for path in itertools.product(range(3), repeat=len(logits)):
        score = start[path[0]] + end[path[-1]] + sum(row[tag] for row, tag in zip(logits, path, strict=True))
        yield path, score + sum(transitions[before][after] for before, after in itertools.pairwise(path))


@settings(max_examples=25)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(1, 5), st.integers(0, 999))
def test_likelihoods_and_the_best_paths_are_those_of_brute_force(lengths, count, seed):
    torch.manual_seed(seed)
    allowed = torch.rand(4, 4) > 0.25
    crf = ConditionalRandomField(3, allowed).double()
    for parameter in crf.parameters():
        parameter.data.normal_()
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    logits, tags = torch.randn(*mask.shape, 3, dtype=torch.double), torch.randint(3, mask.shape)
    likelihoods, (paths, scores) = crf(logits, tags, mask).tolist(), crf.viterbi(logits, mask, count)
    for row, length in enumerate(lengths):
        totals = dict(every_path(crf, logits[row, :length].tolist()))
        partition = torch.tensor(list(totals.values()), dtype=torch.double).logsumexp(0).item()
        assert likelihoods[row] == pytest.approx(totals[tuple(tags[row, :length].tolist())] - partition)
        legal = [path for path in totals if all(allowed[pair] for pair in itertools.pairwise((3, *path, 3)))]
        best, real = sorted(legal, key=totals.get, reverse=True)[:count], scores[row] > NEVER / 2
        assert list(map(tuple, paths[row, real, :length].tolist())) == best
        assert scores[row, real].tolist() == pytest.approx([totals[path] for path in best])
