"""Choosing which records go into each batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from overrides import override
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from gistnlp.config import Registrable, note_unneeded
from gistnlp.errors import ConfigurationError, suggest

Lengths = Mapping[str, np.ndarray]
Batches = list[list[int]]
"""The record numbers in each batch."""


@dataclass
class BatchSampler(Registrable):
    """Groups records of similar length, so that little of a batch is padding.

    Args:
        sorting_keys: The fields to sort by length. By default, the longest field.
        padding_noise: By what fraction lengths are jittered, so that batches differ between epochs.
    """

    shuffle = True

    sorting_keys: list[str] | None = None
    padding_noise: NonNegativeFloat = 0.1

    def split(self, order: list[int], lengths: np.ndarray) -> Batches:
        """Cut `order`, which lists records from short to long, into batches."""
        raise NotImplementedError

    def batches(self, lengths: Lengths, random: np.random.Generator | None) -> Batches:
        """One epoch's batches. If `random` is None, they are in order of length."""
        keys = self.sorting_keys or [max(lengths, key=lambda key: lengths[key].max())]
        for key in set(keys) - set(lengths):
            raise ConfigurationError(f"sorting_keys: the reader has no field {key!r}. {suggest(key, lengths)}")
        sizes = np.stack([lengths[key] for key in keys])  # (keys, records)
        noise = 1 + self.padding_noise * random.uniform(-1, 1, sizes.shape) if random else 1
        batches = self.split(np.lexsort((sizes * noise)[::-1]).tolist(), sizes.max(axis=0))
        return [batches[index] for index in random.permutation(len(batches))] if random and self.shuffle else batches


def _chunks(order: Sequence[int], size: int) -> Batches:
    return [list(order[start : start + size]) for start in range(0, len(order), size)]


def _full(batches: Batches, size: int) -> Batches:
    if not (full := [batch for batch in batches if len(batch) == size]):
        raise ConfigurationError(f"drop_last leaves no batch, as the data has fewer than {size} records.")
    return full


@BatchSampler.register("bucket")
@dataclass(kw_only=True)
class BucketBatchSampler(BatchSampler):
    """Batches with a fixed number of records of similar length.

    Args:
        batch_size: Records in a batch.
        drop_last: In training, leave out a batch that is not full.
        shuffle: In training, take the batches in a random order, not from short to long.
    """

    batch_size: PositiveInt
    drop_last: bool = False
    shuffle: bool = True

    @override
    def batches(self, lengths: Lengths, random: np.random.Generator | None) -> Batches:
        batches = super().batches(lengths, random)
        return _full(batches, self.batch_size) if random and self.drop_last else batches

    @override
    def split(self, order: list[int], lengths: np.ndarray) -> Batches:
        return _chunks(order, self.batch_size)


@BatchSampler.register("max_tokens_sampler")
@dataclass(kw_only=True)
class MaxTokensBatchSampler(BatchSampler):
    """Batches with as many records of similar length as fit in a number of tokens.

    Args:
        max_tokens: Tokens in a batch, padding included. A longer record gets a batch of its own.
    """

    max_tokens: PositiveInt

    @override
    def split(self, order: list[int], lengths: np.ndarray) -> Batches:
        batches: Batches = []
        longest = 0
        for record, length in zip(order, lengths[order].tolist(), strict=True):
            longest = max(longest, length, 1)
            if not batches or longest * (len(batches[-1]) + 1) > self.max_tokens:
                batches.append([])
                longest = length
            batches[-1].append(record)
        return batches


def by_length(lengths: Sequence[int], budget: int) -> Batches:
    """The indices of `lengths`, in batches of similar length that each fit the budget, padding included."""
    return MaxTokensBatchSampler(max_tokens=budget).batches({"": np.array(lengths)}, None) if lengths else []


@dataclass
class DataLoader(Registrable):
    """Plans an epoch's batches. The plan depends only on the seed, so a run can resume in the middle of an epoch.

    Args:
        batch_size: Records in a batch, taken without regard to length.
        shuffle: With `batch_size`, draw the training records in a new order each epoch.
        batch_sampler: Groups records by length instead.
        batches_per_epoch: How many batches make a training epoch. With shuffling, each epoch draws new batches. Without
            it, each continues where the last one ended.
        drop_last: With `batch_size`, leave out a training batch that is not full.
        num_workers: No effect: batches are gathered from memory-mapped tokens.
        max_instances_in_memory: No effect.
        start_method: No effect.
        quiet: No effect.
    """

    default_implementation = "multiprocess"

    batch_size: PositiveInt | None = None
    shuffle: bool = False
    batch_sampler: BatchSampler | None = None
    batches_per_epoch: PositiveInt | None = None
    drop_last: bool = False
    num_workers: NonNegativeInt = 0
    max_instances_in_memory: PositiveInt | None = None
    start_method: str | None = None
    quiet: bool = False

    def __post_init__(self) -> None:
        unneeded = ("num_workers", "start_method", "quiet", "max_instances_in_memory")
        note_unneeded("tokens are memory-mapped", **{name: getattr(self, name) for name in unneeded})
        if self.batch_sampler and self.drop_last:
            raise ConfigurationError("drop_last goes inside batch_sampler.")
        if (self.batch_size is None) == (self.batch_sampler is None):
            raise ConfigurationError("give either batch_size or batch_sampler, and not both.")

    def batches(self, lengths: Lengths, seed: Sequence[int] | None = None) -> Batches:
        """The record numbers of each batch. The last item of `seed` is the epoch. Without a seed, nothing is random."""
        if seed is None:
            return self._all_batches(lengths, None)
        random = np.random.default_rng(seed)
        batches = self._all_batches(lengths, random)
        count = self.batches_per_epoch or len(batches)
        shuffled = self.batch_sampler.shuffle if self.batch_sampler else self.shuffle
        start = 0 if shuffled else seed[-1] * count % len(batches)
        while len(batches) < start + count:
            batches += self._all_batches(lengths, random)
        return batches[start : start + count]

    def _all_batches(self, lengths: Lengths, random: np.random.Generator | None) -> Batches:
        if self.batch_sampler:
            return self.batch_sampler.batches(lengths, random)
        assert self.batch_size
        count = len(next(iter(lengths.values())))
        order = random.permutation(count).tolist() if random and self.shuffle else range(count)
        batches = _chunks(order, self.batch_size)
        return _full(batches, self.batch_size) if random and self.drop_last else batches


for _name in ("multiprocess", "simple"):  # AllenNLP's names for its loaders.
    DataLoader.register(_name)(DataLoader)
