import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.config import parse
from gistnlp.data import DataLoader
from gistnlp.errors import ConfigurationError

LENGTHS = st.lists(st.integers(0, 40), min_size=1, max_size=50).map(np.array)
TOKENS = {"batch_sampler": {"type": "max_tokens_sampler", "max_tokens": 30}}
BUCKETS = {"batch_sampler": {"type": "bucket", "batch_size": 2}}


def plan(settings, lengths, seed=None):
    return parse(DataLoader, settings).construct().batches({"label": lengths * 0, "text": lengths}, seed)


@pytest.mark.parametrize("settings", [{"batch_size": 4, "shuffle": True}, BUCKETS, TOKENS])
@given(lengths=LENGTHS, seed=st.integers(0, 9))
def test_each_record_comes_once_and_the_seed_decides_when(settings, lengths, seed):
    batches = plan(settings, lengths, [seed])
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert batches == plan(settings, lengths, [seed])


@given(LENGTHS)
def test_the_token_budget_counts_padding(lengths):
    assert all(len(batch) == 1 or lengths[batch].max() * len(batch) <= 30 for batch in plan(TOKENS, lengths, [1]))


def test_buckets_group_by_length_and_differ_between_epochs():
    assert plan(BUCKETS, np.array([9, 1, 8, 2])) == [[1, 3], [2, 0]]
    assert plan(BUCKETS, np.arange(40), [0]) != plan(BUCKETS, np.arange(40), [1])


def test_a_loader_needs_exactly_one_way_to_batch():
    with pytest.raises(ConfigurationError, match="either batch_size or batch_sampler"):
        plan(BUCKETS | {"batch_size": 2}, np.arange(3))


def test_short_epochs_go_on_through_unshuffled_data():
    loader, lengths = DataLoader(batch_size=2, batches_per_epoch=2), {"text": np.ones(5)}
    assert [loader.batches(lengths, [0, epoch]) for epoch in (0, 1)] == [[[0, 1], [2, 3]], [[4], [0, 1]]]


def test_only_training_drops_the_last_batch():
    loader, lengths = DataLoader(batch_size=2, drop_last=True), {"text": np.ones(3)}
    assert (loader.batches(lengths, [0]), loader.batches(lengths)) == ([[0, 1]], [[0, 1], [2]])
