"""Fields for texts."""

import reprlib
from collections import Counter
from typing import Any, Literal, Self

import numpy as np
import torch
from overrides import override

from gistnlp.data.columns import Column
from gistnlp.data.fields.field import Collate, Encoding, Field, Lookup, Segments
from gistnlp.data.fields.text_batch import TextBatch
from gistnlp.data.tokenizers.tokenizer import Tokenizer
from gistnlp.data.vocabulary.vocabulary import Counts, Vocabulary
from gistnlp.errors import DataError
from gistnlp.gist.shortener import GistShortener
from gistnlp.language import ENGLISH, Span

Cut = Literal["end", "gist"]


class Text(Field):
    """A string, which the reader's tokenizer splits, or a list of tokens. It becomes a `TextBatch`.

    Args:
        max_tokens: How many of the first tokens are kept. Texts that are cut are counted and reported.
        target: Whether the model predicts this field.
        source_key: What users' files call this field, for messages.
    """

    def __init__(self, max_tokens: int | None = None, target: bool = False, source_key: str | None = None) -> None:
        super().__init__(target, source_key)
        self.max_tokens = max_tokens

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        if isinstance(value, str):
            value = encoding.tokenizer.tokenize(value)
            if len(value) == encoding.tokenizer._max_length:
                encoding.notes[f"at or cut to the tokenizer's max_length of {len(value)}"] += 1
        elif not (isinstance(value, list | tuple) and all(isinstance(token, str) and token for token in value)):
            raise DataError(f"expected text or a list of tokens, got {reprlib.repr(value)}.")
        if self.max_tokens is not None and len(value) > self.max_tokens:
            encoding.notes[f"cut to {self.max_tokens} tokens"] += 1
        return [list(map(encoding.strings.__getitem__, value[: self.max_tokens]))]

    @override
    def count(self, column: Column, lookup: Lookup, counts: Counts) -> None:
        frequencies = column.frequencies(lookup.strings)
        for indexer in lookup.indexers.values():
            counter = counts.setdefault(indexer.namespace, Counter())
            for string, frequency in frequencies:
                for piece in indexer.pieces(string):
                    counter[piece] += frequency

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        tables = {name: indexer.index(lookup.strings, vocab) for name, indexer in lookup.indexers.items()}

        def collate(records: np.ndarray) -> TextBatch:
            values, segments, lengths = column.gather(records)
            distinct, words = np.unique(np.append(values, 0), return_inverse=True)
            return TextBatch(
                words=torch.from_numpy(words[:-1].reshape(values.shape)),
                mask=torch.from_numpy(np.arange(values.shape[1]) < np.maximum(lengths, 1)[:, None]),
                segments=torch.from_numpy(segments),
                strings=[lookup.strings[index] for index in distinct.tolist()],
                ids={name: torch.from_numpy(table[distinct]).long() for name, table in tables.items()},
                join_subwords=lookup.words,
            )

        return collate


class TextList(Text):
    """Several texts, such as a dialogue's utterances or a question's paragraphs.

    They become one row of a `TextBatch`, whose `segments` tell them apart. `max_tokens` limits each. A list of two
    strings gets the tokenizer's own encoding of a pair, such as BERT's `[CLS] first [SEP] second [SEP]`.
    """

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        if not isinstance(value, list | tuple):
            raise DataError(f"expected a list of texts, got {reprlib.repr(value)}.")
        if len(value) == 2 and all(isinstance(text, str) for text in value):
            value = encoding.tokenizer.tokenize_pair(value[0], value[1], self.max_tokens)
            if (length := sum(map(len, value))) == encoding.tokenizer._max_length:
                encoding.notes[f"at or cut to the tokenizer's max_length of {length}"] += 1
        return [segment for text in value for segment in Text.encode(self, text, encoding)]


def shortener_for(cut: Cut) -> GistShortener | None:
    return None if cut == "end" else GistShortener()


class FittedText(Text):
    """A text field that is shortened to its most important sentences if it is too long."""

    def __init__(self, shortener: GistShortener, max_tokens: int, source_key: str) -> None:
        super().__init__(max_tokens, source_key=source_key)
        self._shortener = shortener

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        assert self.max_tokens
        if isinstance(value, str):
            tokenizer = encoding.tokenizer
            sentences = [value[start:end] for start, end in ENGLISH.sentences(value)]
            sizes = [max(0, len(tokenizer.tokenize(sentence)) - tokenizer.num_special_tokens) for sentence in sentences]
            if sum(sizes) > (budget := self.max_tokens - tokenizer.num_special_tokens) and len(sentences) > 1:
                encoding.notes[f"cut down to {self.max_tokens} tokens by gist"] += 1
                tokens = tokenizer.tokenize(
                    " ".join(sentences[i] for i in self._shortener.choose(sentences, sizes, budget))
                )
                value = tokens[: self.max_tokens]
        return super().encode(value, encoding)


class TypedTexts(list[tuple[str, list[Span]]]):
    """A batch of texts as they were typed, each with the spans of its tokens."""

    def to(self, device: torch.device) -> Self:
        """The same texts, which stay on the CPU."""
        return self


class TypedText(Field):
    """A string, which becomes part of a `TypedTexts`."""

    typecode = "B"

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.tokenizer = tokenizer

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        return [value.encode(errors="surrogatepass")]

    @override
    def lengths(self, column: Column, lookup: Lookup) -> np.ndarray:
        return np.zeros_like(column.lengths())  # Batches are sized by tokens, not by bytes.

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        def collate(records: np.ndarray) -> TypedTexts:
            texts = (column.flat(record).tobytes().decode(errors="surrogatepass") for record in records)
            return TypedTexts((text, self.tokenizer.spans(text)) for text in texts)

        return collate
