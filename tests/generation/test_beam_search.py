import itertools
import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.config import parse
from gistnlp.errors import ConfigurationError
from gistnlp.generation import BeamSearch

END, WORDS = 0, (1, 2, 3)


def tables(seed, sources=2):
    """For each source, log P(next | the two tokens before), so that the state has to follow its beam."""
    return (2 * torch.randn(sources, 4, 4, 4, generator=torch.Generator().manual_seed(seed))).log_softmax(-1)


def search(table, ngram=0, penalty=0.0, narrow=None, **settings):
    settings["final_sequence_scorer"] = {"type": "length-normalized-sequence-log-prob", "length_penalty": penalty}
    if ngram:
        settings["constraints"] = [{"type": "repeated-ngram-blocking", "ngram_size": ngram}]

    def step(tokens, state):
        return table[state["source"], state["before"], tokens], state | {"before": tokens}

    start = torch.zeros(len(table), dtype=torch.long)
    state = {"source": torch.arange(len(table)), "before": start}
    return parse(BeamSearch, settings).construct().search(start, state, step, END, narrow)


def repeats(tokens, size):
    ngrams = [tuple(tokens[start : start + size]) for start in range(len(tokens) - size + 1)]
    return size > 0 and len(set(ngrams)) < len(ngrams)


def log_prob(table, tokens):
    padded = [0, 0, *tokens, END]
    return sum(table[tuple(padded[start : start + 3])].item() for start in range(len(tokens) + 1))


@given(st.integers(0, 999), st.integers(0, 3), st.integers(0, 3), st.sampled_from([0.0, 0.7, 1.5]))
def test_a_wide_beam_finds_what_enumeration_finds(seed, min_steps, ngram, penalty):
    table = tables(seed)
    results = search(table, ngram, penalty, beam_size=200, min_steps=min_steps, max_steps=4, n_best=5)
    everything = [list(tokens) for length in range(min_steps, 5) for tokens in itertools.product(WORDS, repeat=length)]
    for source, found in zip(table, results, strict=True):
        scores = {
            tuple(tokens): log_prob(source, tokens) / (len(tokens) + 1) ** penalty
            for tokens in everything
            if not repeats(tokens, ngram)
        }
        assert [one.score for one in found] == pytest.approx(sorted(scores.values(), reverse=True)[:5], abs=1e-4)
        assert [one.score for one in found] == pytest.approx([scores[tuple(one.tokens)] for one in found], abs=1e-4)


@given(st.integers(0, 999), st.sampled_from([0.0, 0.4, 3.0]), st.integers(0, 3))
def test_a_frequency_penalty_charges_for_each_earlier_use_of_a_word(seed, cost, spared):
    table, constraint = tables(seed, 1), {"type": "frequency-penalty", "penalty": cost, "spared": spared}
    (found,) = search(table, beam_size=200, min_steps=4, max_steps=4, n_best=5, constraints=[constraint])
    scores = [
        log_prob(table[0], tokens) - cost * sum(math.comb(tokens.count(word), 2) for word in WORDS if word >= spared)
        for tokens in itertools.product(WORDS, repeat=4)
    ]
    assert [one.score for one in found] == pytest.approx(sorted(scores, reverse=True)[:5], abs=1e-4)


@given(st.integers(0, 999))
def test_a_beam_of_one_is_greedy(seed):
    table, tokens = tables(seed, 1), [0, 0]
    while len(tokens) < 8 and (word := table[0, tokens[-2], tokens[-1]].argmax().item()) != END:
        tokens.append(word)
    assert search(table, penalty=1.0, beam_size=1, max_steps=6)[0][0].tokens == tokens[2:]


@given(st.integers(0, 999), st.integers(1, 4))
def test_a_source_is_searched_alike_alone_and_in_a_batch(seed, beam_size):
    table, settings = tables(seed, 4), {"beam_size": beam_size, "n_best": beam_size, "max_steps": 9, "penalty": 1.0}
    assert search(table, **settings) == [search(source[None], **settings)[0] for source in table]


@given(st.integers(0, 999), st.integers(1, 4))
def test_sources_that_are_done_may_leave_the_batch(seed, beam_size):
    table, settings, staying = tables(seed, 6), {"beam_size": beam_size, "n_best": beam_size, "max_steps": 9}, []
    assert search(table, narrow=staying.append, **settings) == search(table, **settings)
    sizes = [6, *map(len, staying)]
    assert all(later < earlier for earlier, later in itertools.pairwise(sizes))
    if beam_size == 1 and len({len(found[0].tokens) for found in search(table, **settings)}) > 2:
        assert staying


@given(st.integers(0, 999))
def test_a_token_may_be_kept_from_following_itself(seed):
    table = tables(seed, 1)
    (found,) = search(table, beam_size=200, min_steps=4, max_steps=4, constraints=["doubled-token-blocking"])
    allowed = [one for one in itertools.product(WORDS, repeat=4) if all(a != b for a, b in itertools.pairwise(one))]
    assert found[0].score == pytest.approx(max(log_prob(table[0], one) for one in allowed), abs=1e-4)


def test_a_beam_of_two_beats_greedy_by_hand():
    table = torch.zeros(1, 4, 4, 4)
    table[0, :, :] = torch.tensor([[0, 0.6, 0.4, 0], [0.4, 0.3, 0.3, 0], [0.9, 0.1, 0, 0], [1, 0, 0, 0]]).log()
    assert search(table, beam_size=1)[0] == [([1], pytest.approx(math.log(0.24)))]
    assert search(table, beam_size=2)[0] == [([2], pytest.approx(math.log(0.36)))]


def test_blocking_with_a_long_minimum_blocks_tokens_and_not_beams():
    table = torch.tensor([0.01, 0.9, 0.05, 0.04]).log().expand(1, 4, 4, 4)
    (found,) = search(table, ngram=3, beam_size=3, min_steps=15, max_steps=15)[0]
    assert (len(found.tokens), repeats(found.tokens, 3)) == (15, False)
    assert found.score == pytest.approx(log_prob(table[0], found.tokens))


def test_a_hypothesis_ends_early_when_every_word_is_blocked():
    assert sorted(search(tables(0), ngram=1, beam_size=2, min_steps=8)[0][0].tokens) == [1, 2, 3]


@pytest.mark.parametrize("settings", [{"min_steps": 9, "max_steps": 8}, {"n_best": 3, "beam_size": 2}])
def test_settings_that_contradict_each_other(settings):
    with pytest.raises(ConfigurationError, match="is more than"):
        search(tables(0), **settings)
