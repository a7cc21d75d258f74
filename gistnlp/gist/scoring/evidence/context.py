"""A question, and all the sentences in which its evidence is looked for."""

import itertools
from collections.abc import Sequence

import numpy as np

from gistnlp.gist.scoring.evidence.sentences import Sentences
from gistnlp.language import ENGLISH, Language, Span

Ranges = tuple[np.ndarray, np.ndarray]
"""For each sentence, the first of a run of sentences, and the one after its last."""


class Context:
    """The sentences of several documents, numbered one document after another, and the question's terms in them.

    A term is a distinct stem of the question's content words. There must be at least one document.
    """

    def __init__(self, question: str, parts: Sequence[Sentences], language: Language = ENGLISH) -> None:
        self.question, self.parts, self.language = question, parts, language
        self.document_starts = np.cumsum([0, *(len(part.word_counts) for part in parts)])
        """Each document's first sentence, and then the number of sentences."""
        self.size = int(self.document_starts[-1])
        self.word_counts, self.stem_counts = self.joined("word_counts"), self.joined("stem_counts")
        self.window_starts = np.append(self.joined("starts_window").nonzero()[0], self.size)
        """Each window's first sentence, and then the number of sentences."""
        self.question_stems = language.stems(question)
        self.terms = {stem: number for number, stem in enumerate(dict.fromkeys(self.question_stems))}
        stems = itertools.chain.from_iterable(part.stems for part in parts)
        terms = np.fromiter(map(self.terms.get, stems, itertools.repeat(-1)), np.int64, self.stem_counts.sum())
        self.hit_positions = (terms >= 0).nonzero()[0]
        """Where a term occurs among all the stems. `hit_terms` says which, and `hit_sentences` in what sentence."""
        self.hit_terms = terms[self.hit_positions]
        self.hit_sentences = self.stem_counts.cumsum().searchsorted(self.hit_positions, "right")
        distinct = np.unique(self.hit_terms * self.size + self.hit_sentences) // max(self.size, 1)
        self.frequencies = np.bincount(distinct, minlength=len(self.terms))
        """How many sentences have each term."""
        self.rarity = np.log((self.size + 1) / (self.frequencies + 0.5))
        """Each term's inverse document frequency, with sentences as the documents."""

    @property
    def window_count(self) -> int:
        return len(self.window_starts) - 1

    def joined(self, name: str) -> np.ndarray:
        """One of the arrays of `Sentences`, for all the documents."""
        return np.concatenate([getattr(part, name) for part in self.parts])

    @staticmethod
    def runs(starts: np.ndarray) -> Ranges:
        """Each sentence's run, from the first sentence of each run and then the number of sentences."""
        lengths = np.diff(starts)
        return starts[:-1].repeat(lengths), starts[1:].repeat(lengths)

    def by_document(self, values: np.ndarray) -> list[np.ndarray]:
        """A value for each sentence, split by document."""
        return [values[first:end] for first, end in itertools.pairwise(self.document_starts.tolist())]

    def places(self) -> list[tuple[int, Span]]:
        """For each sentence, the index of its document and its span there."""
        return [(index, span) for index, part in enumerate(self.parts) for span in part.document.sentences]

    def text_of(self, document: int, span: Span) -> str:
        """The characters of a span of one document."""
        return self.parts[document].document.readable[slice(*span)]

    def sentences_of(self, window: int) -> slice:
        """The numbers of a window's sentences."""
        return slice(*self.window_starts[window : window + 2].tolist())

    def place_of(self, window: int) -> tuple[int, list[Span]]:
        """The index of a window's document, and the spans of its sentences there."""
        own = self.sentences_of(window)
        document = int(self.document_starts.searchsorted(own.start, "right")) - 1
        first = int(self.document_starts[document])
        return document, self.parts[document].document.sentences[own.start - first : own.stop - first]
