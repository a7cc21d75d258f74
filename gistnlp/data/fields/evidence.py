"""Fields for the question-aware detector's input windows and its targets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import torch
from overrides import override
from torch import Tensor

from gistnlp.data.columns import Column
from gistnlp.data.fields.field import Collate, Encoding, Field, Lookup, Segments
from gistnlp.data.vocabulary.vocabulary import Vocabulary
from gistnlp.devices import send
from gistnlp.gist.scoring.evidence import FAST_FEATURE_COUNT, FEATURE_COUNT, Window, network_inputs

_GROUP_SUBWORDS = 768


@dataclass(frozen=True)
class WindowBatch:
    """The windows of several records, regrouped by length to minimise padding."""

    groups: list[dict[str, Tensor]]
    """The network's inputs for each group."""
    sentences: Tensor
    """(batch, sentences): each sentence's index in the concatenated outputs of the groups. Padding is -1."""
    subwords: Tensor
    """(batch, subwords): the same index for each subword, with each group's (windows, length) flattened."""

    def to(self, device: torch.device) -> "WindowBatch":
        """The same batch on `device`."""
        groups = [{name: send(part, device) for name, part in group.items()} for group in self.groups]
        return WindowBatch(groups, send(self.sentences, device), send(self.subwords, device))


@dataclass(frozen=True)
class EvidenceBatch:
    """The training targets for a `WindowBatch`, padded with 0."""

    shares: Tensor
    """(batch, sentences): how much of each sentence is evidence, from 0 to 1."""
    words: Tensor
    """(batch, sentences): each sentence's number of words."""
    weights: Tensor
    """(batch, sentences): each sentence's importance-sampling weight, which is 1 unless windows were sampled."""
    answers: Tensor
    """(batch, subwords): the target for each subword being part of the answer, from 0 to 1."""
    has_answer: Tensor
    """(batch, subwords): 1 in the sentences that contain the answer. Only those contribute to the answer loss."""

    def to(self, device: torch.device) -> Self:
        """The same batch on `device`."""
        return type(self)(*(send(getattr(self, part.name), device) for part in fields(self)))


@dataclass(frozen=True)
class FeatureBatch:
    """The features of several records' sentences."""

    rows: Tensor
    """(batch, sentences, features), padded with 0."""
    counts: list[int]
    """Each record's number of sentences."""

    def to(self, device: torch.device) -> "FeatureBatch":
        """The same batch on `device`."""
        return FeatureBatch(send(self.rows, device), self.counts)


class FeatureRows(Field):
    """An object whose `features` has a row for each sentence. It becomes a `FeatureBatch`."""

    typecode = "f"
    when_empty = "without a sentence"

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        return [value.features.ravel().tolist()]

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        def collate(records: np.ndarray) -> FeatureBatch:
            rows = [column.flat(record).reshape(-1, FAST_FEATURE_COUNT) for record in records]
            return FeatureBatch(_padded(rows, 0), list(map(len, rows)))

        return collate


class WindowList(Field):
    """An object whose `windows` is a list of `Window`. It becomes a `WindowBatch`."""

    typecode = "f"  # Subword ids are exact in float32.
    when_empty = "without a sentence"

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        return [part.ravel().tolist() for window in value.windows for part in window]

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        def windows_of(record: int) -> list[Window]:
            parts = _segments(column, record)
            pairs = zip(parts[::2], parts[1::2], strict=False)  # An empty record has one empty segment.
            return [Window(ids.reshape(3, -1).astype(int), rows.reshape(-1, FEATURE_COUNT)) for ids, rows in pairs]

        return lambda records: _window_batch(list(map(windows_of, records)))


def _window_batch(records: list[list[Window]]) -> WindowBatch:
    windows = [window for own in records for window in own]
    groups, sentences, subwords = [], {}, {}
    next_sentence = next_subword = 0
    for batch in _groups(windows):
        inputs = network_inputs([windows[index] for index in batch])
        groups.append({name: torch.from_numpy(part) for name, part in inputs.items()})
        for index in batch:
            sentences[index] = next_sentence + np.arange(len(windows[index].features))
            subwords[index] = next_subword + np.arange(windows[index].subwords.shape[1])
            next_sentence += len(sentences[index])
            next_subword += inputs["ids"].shape[1]
    ends = np.cumsum(list(map(len, records))).tolist()
    owned = [range(end - len(own), end) for end, own in zip(ends, records, strict=True)]

    def by_record(places: dict[int, np.ndarray]) -> Tensor:
        return _padded([np.concatenate([np.zeros(0, np.int64), *map(places.get, own)]) for own in owned], -1)

    return WindowBatch(groups, by_record(sentences), by_record(subwords))


def _groups(windows: Sequence[Window]) -> Iterator[list[int]]:
    """The indices of windows of similar length, so that little of a group is padding."""
    order = sorted(range(len(windows)), key=lambda index: -windows[index].subwords.shape[1])
    start = 0
    while start < len(order):
        size = max(1, _GROUP_SUBWORDS // windows[order[start]].subwords.shape[1])
        yield order[start : start + size]
        start += size


class Evidence(Field):
    """An object whose `targets` has an array for each attribute of `EvidenceBatch`. It becomes an `EvidenceBatch`."""

    typecode = "f"
    scored_when_empty = True

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        return [part.tolist() for part in value.targets]

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        def collate(records: np.ndarray) -> EvidenceBatch:
            parts = zip(*(_segments(column, record) for record in records), strict=True)
            return EvidenceBatch(*(_padded(rows, 0) for rows in parts))

        return collate


def _segments(column: Column, record: int) -> list[np.ndarray]:
    offsets = column.segment_offsets[column.record_offsets[record] : column.record_offsets[record + 1] + 1]
    return np.split(column.flat(record), offsets[1:-1] - offsets[0])


def _padded(rows: Sequence[np.ndarray], value: int) -> Tensor:
    padded = np.full((len(rows), max(1, *map(len, rows)), *rows[0].shape[1:]), value, rows[0].dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)
