"""Distilling a sentence encoder into static word vectors."""

import itertools
import logging
import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gistnlp.data.hub import from_pretrained, loading_from_hub, subwords_of
from gistnlp.devices import choose_device
from gistnlp.errors import DataError
from gistnlp.gist.scoring.vectors import WordVectors
from gistnlp.language import ENGLISH

logger = logging.getLogger(__name__)

_WORD = re.compile(r"\b[a-z]{2,24}\b")
_SUBWORDS_AT_ONCE, _LONGEST_TEXT = 1024, 64
_SENTENCES_AT_ONCE, _EPOCHS = 512, 6
_COMMON_SHARE = 2e-3
"""At first, a stem with this share of the corpus has half the weight of a rare one."""
_CHANGE_PENALTY = 5e-6
"""Keeps a stem that few sentences have near the encoder's embedding of the word alone."""


class SentenceEncoder:
    """The mean of a hub encoder's last states, as sentence-transformers computes it."""

    def __init__(self, model_name: str, cuda_device: int | None = None) -> None:
        self.subwords, self._device = subwords_of(model_name), choose_device(cuda_device)
        with loading_from_hub(model_name, "a sentence encoder") as transformers:
            self._network = from_pretrained(transformers.AutoModel, model_name, None).to(self._device).eval()

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> Tensor:
        """(texts, width): unit vectors. Texts of one length share a batch, so nothing is padded."""
        first, last, by_length = self.subwords.first, self.subwords.last, defaultdict(list)
        for number, text in enumerate(texts):
            ids = first + self.subwords.encode(text).ids[:_LONGEST_TEXT] + last
            by_length[len(ids)].append([number, *ids])
        found = torch.zeros(len(texts), self._network.config.hidden_size)
        for length, rows in by_length.items():
            for batch in torch.tensor(rows).split(_SUBWORDS_AT_ONCE // length):
                found[batch[:, 0]] = self._network(batch[:, 1:].to(self._device)).last_hidden_state.mean(1).cpu()
        return nn.functional.normalize(found)


def fit_word_vectors(
    texts: Iterable[str],
    model_name: str = "sentence-transformers/all-MiniLM-L6-v2",
    stems: int = 36_000,
    dimension: int = 128,
    sentences: int = 45_000,
) -> WordVectors:
    """Fit vectors whose sum over a sentence points where the encoder's embedding of that sentence does.

    Args:
        texts: English text of the kinds that the vectors are for, questions included.
        model_name: A sentence encoder: a name on the Hugging Face hub, or a folder. It needs the extra `hf`.
        stems: The most stems to keep: those of the encoder's own words, and then the commonest of `texts`.
        dimension: How many of the embeddings' principal components to keep.
        sentences: The most sentences for the encoder to read. They are chosen to cover many stems.
    """
    texts, encoder = list(texts), SentenceEncoder(model_name)
    words, shares = _vocabulary(texts, encoder.subwords.backend.get_vocab(), stems)
    rows = {stem: row for row, stem in enumerate(words)}
    chosen = _covering(texts, rows, sentences)
    if len(chosen) <= dimension:
        raise DataError(f"Vectors of {dimension} dimensions need more sentences than the {len(chosen)} in these texts.")
    logger.info("The encoder reads %s words and %s sentences.", f"{len(words):,}", f"{len(chosen):,}")
    alone, targets = encoder(list(words.values())), encoder(chosen)
    targets -= targets.mean(0)
    axes = torch.linalg.svd(targets, full_matrices=False).Vh[:dimension].T  # (width, dimension)
    bags = [torch.tensor([rows[stem] for stem in ENGLISH.stems(one) if stem in rows]) for one in chosen]
    weights = torch.tensor(_COMMON_SHARE / (_COMMON_SHARE + shares), dtype=torch.float32)
    table = _fitted((alone - alone.mean(0)) @ axes, weights, bags, targets @ axes)
    return WordVectors.from_table(list(words), table.numpy())


def _vocabulary(texts: Sequence[str], known: Collection[str], size: int) -> tuple[dict[str, str], np.ndarray]:
    """For each stem, its commonest word and its share of the corpus."""
    counts = Counter(itertools.chain.from_iterable(_WORD.findall(text.lower()) for text in texts))
    own = sorted(filter(_WORD.fullmatch, known))
    counts.update(own)
    words, totals = dict[str, str](), Counter[str]()
    for word, count in counts.most_common():
        for stem in ENGLISH.stems(word):
            words.setdefault(stem, word)
            totals[stem] += count
    wanted = set(ENGLISH.stems(" ".join(own)))
    kept = sorted(totals, key=lambda stem: (stem not in wanted, -totals[stem]))[:size]
    return {stem: words[stem] for stem in kept}, np.array([totals[stem] for stem in kept]) / totals.total()


def _covering(texts: Sequence[str], vocabulary: Collection[str], count: int) -> list[str]:
    """Short sentences in random order, without those whose stems the earlier ones already cover well."""
    found = sorted({text[start:end] for text in texts for start, end in ENGLISH.sentences(text) if end - start < 160})
    random.Random(0).shuffle(found)
    chosen, seen = list[str](), Counter[str]()
    for sentence in found:
        stems = {stem for stem in ENGLISH.stems(sentence) if stem in vocabulary}
        if len(stems) > 1 and sum(1 / (1 + seen[stem]) for stem in stems) > 0.2:
            chosen.append(sentence)
            seen.update(stems)
        if len(chosen) == count:
            break
    return chosen


def _fitted(alone: Tensor, weights: Tensor, bags: Sequence[Tensor], targets: Tensor) -> Tensor:
    """Each stem's vector is a shared linear map of its word's embedding, plus a change of its own, times a weight."""
    alone = nn.functional.normalize(alone)
    shared, changes = nn.Parameter(torch.eye(alone.size(1))), nn.Parameter(torch.zeros_like(alone))
    by_meaning, own = nn.Parameter(torch.zeros(alone.size(1))), nn.Parameter(torch.zeros(len(alone)))
    groups: list[dict[str, Any]] = [{"params": [shared, changes], "lr": 0.003}, {"params": [by_meaning, own]}]
    optimizer, generator = torch.optim.Adam(groups, lr=0.02), torch.Generator().manual_seed(0)

    def vectors(rows: Tensor) -> Tensor:
        directions = nn.functional.normalize(alone[rows] @ shared + changes[rows])
        return directions * (weights[rows] * (alone[rows] @ by_meaning + own[rows]).exp())[:, None]

    for epoch in range(_EPOCHS):
        losses = []
        for batch in torch.randperm(len(bags), generator=generator).split(_SENTENCES_AT_ONCE):
            some = [bags[index] for index in batch.tolist()]
            rows, places = torch.cat(some).unique(return_inverse=True)
            offsets = torch.tensor([0, *itertools.accumulate(map(len, some[:-1]))])
            sums = nn.functional.embedding_bag(places, vectors(rows), offsets, mode="sum")
            loss = 1 - nn.functional.cosine_similarity(sums, targets[batch]).mean()
            optimizer.zero_grad()
            (loss + _CHANGE_PENALTY * (changes.square().sum() + own.square().sum())).backward()
            optimizer.step()
            losses.append(loss.item())
        for group in optimizer.param_groups:
            group["lr"] *= 0.6
        logger.info("Epoch %d: the mean cosine with the encoder is %.3f.", epoch, 1 - np.mean(losses))
    table = vectors(torch.arange(len(alone))).detach()
    return table / table.norm(dim=1).median()
