"""Splitting text into tokens."""

import functools
import re
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np
from overrides import override

from gistnlp.config import Registrable, note_unneeded
from gistnlp.data.vocabulary.vocabulary import Vocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.gist.scoring.indexing import WordIndexer
from gistnlp.language import Tokens, is_word
from gistnlp.language.tokens import respell, split_words, token_pattern, without_surrogates


class Tokenizer(Registrable):
    """Splits text into tokens. Implement `spans`, and also override `tokenize` if tokens are normalised."""

    default_implementation = "spacy"
    num_special_tokens = 0
    """How many special tokens it adds around a text."""
    _max_length: int | None = None
    """The maximum number of tokens that it returns."""

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Each token's start and end in `text`."""
        raise NotImplementedError

    def tokenize(self, text: str) -> list[str]:
        """The tokens of `text`, one for each span."""
        return [text[start:end] for start, end in self.spans(text)]

    def tokenize_pair(self, first: str, second: str, max_tokens: int | None = None) -> tuple[list[str], list[str]]:
        """The tokens of two texts that a model reads together. The caller cuts each list to `max_tokens`."""
        return self.tokenize(first), self.tokenize(second)

    def tokens_and_spans(self, text: str) -> Tokens:
        """The tokens of `text`, together with their spans."""
        return self.tokenize(text), np.array(self.spans(text), np.int64).reshape(-1, 2)

    def portable_settings(self) -> dict[str, Any]:
        """The settings with which an exported detector splits text in the same way, without torch or spaCy."""
        raise ConfigurationError(
            f"its tokenizer is a {type(self).__name__}, and only `words` and `whitespace` work without torch and "
            """spaCy. To use one of those in its place, pass -o '{"dataset_reader.tokenizer": "words"}'."""
        )

    def embed_in(self, vocab: Vocabulary) -> None:
        """Store in `vocab.embedded` whatever is needed to rebuild this tokenizer when an archive is loaded."""


@Tokenizer.register("whitespace")
@Tokenizer.register("just_spaces")
class WhitespaceTokenizer(Tokenizer):
    """Splits at white space: for text that is already tokenised."""

    @override
    def spans(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in re.finditer(r"\S+", text)]

    @override
    def tokenize(self, text: str) -> list[str]:
        return text.split()

    @override
    def portable_settings(self) -> dict[str, Any]:
        return {"type": "whitespace"}


class _MarkingTokenizer(Tokenizer):
    """A tokenizer that can add start and end tokens to a text. Their spans are empty.

    Args:
        start_tokens: Tokens to put before the text.
        end_tokens: Tokens to put after the text.
    """

    def __init__(self, start_tokens: list[str | int] | None = None, end_tokens: list[str | int] | None = None) -> None:
        self.start_tokens, self.end_tokens = (list(map(str, tokens or [])) for tokens in (start_tokens, end_tokens))
        self.num_special_tokens = len(self.start_tokens) + len(self.end_tokens)

    def _split(self, text: str) -> list[tuple[str, int, int]]:
        """Each of the text's own tokens, with its start and end."""
        raise NotImplementedError

    @override
    def spans(self, text: str) -> list[tuple[int, int]]:
        own = [(start, end) for _, start, end in self._split(text)]
        return [(0, 0)] * len(self.start_tokens) + own + [(len(text), len(text))] * len(self.end_tokens) if own else []

    @override
    def tokenize(self, text: str) -> list[str]:
        own = [token for token, _, _ in self._split(text)]
        return self.start_tokens + own + self.end_tokens if own else []


@Tokenizer.register("character")
class CharacterTokenizer(_MarkingTokenizer):
    """Makes each character a token, spaces included.

    Args:
        byte_encoding: Make each byte of the text a token instead.
        lowercase_characters: Put the text in lower case first.
    """

    default_implementation = "character"

    def __init__(
        self, byte_encoding: Literal["utf-8", "utf8"] | None = None, lowercase_characters: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._spelling = WordIndexer("characters", lowercase_characters, bytes=bool(byte_encoding))
        self.rules = replace(self._spelling, start_tokens=self.start_tokens, end_tokens=self.end_tokens)

    @override
    def _split(self, text: str) -> list[tuple[str, int, int]]:
        return [(piece, index, index + 1) for index, one in enumerate(text) for piece in self._spelling.pieces(one)]


@Tokenizer.register("spacy")
class SpacyTokenizer(_MarkingTokenizer):
    """spaCy's rule-based tokenizer. It needs no download.

    Args:
        language: A language code, or the name of a pipeline, of which only the language is used.
        split_on_spaces: Split at white space only.
        pos_tags: No effect: a token is only its text.
        parse: No effect.
        ner: No effect.
        keep_spacy_tokens: No effect.
    """

    def __init__(
        self,
        language: str = "en_core_web_sm",
        split_on_spaces: bool = False,
        pos_tags: bool = False,
        parse: bool = False,
        ner: bool = False,
        keep_spacy_tokens: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.language, self.split_on_spaces = language.partition("_")[0], split_on_spaces
        annotations = {"pos_tags": pos_tags, "parse": parse, "ner": ner, "keep_spacy_tokens": keep_spacy_tokens}
        note_unneeded("a token is only its text", **annotations)

    @override
    def _split(self, text: str) -> list[tuple[str, int, int]]:
        if self.split_on_spaces:
            return [(match[0], *match.span()) for match in re.finditer(r"\S+", text)]
        tokens = _spacy_tokenizer(self.language)(without_surrogates(text))
        return [(token.text, token.idx, token.idx + len(token)) for token in tokens if not token.is_space]


@functools.cache
def _spacy_tokenizer(language: str) -> Any:
    try:
        import spacy

        return spacy.blank(language).tokenizer
    except ImportError as error:
        raise ConfigurationError(
            f"spaCy has no tokenizer for {language!r} here: {error} The `words` and `whitespace` tokenizers "
            "work without spaCy."
        ) from error


@Tokenizer.register("words")
@dataclass(eq=False)
class WordTokenizer(Tokenizer):
    """A fast tokenizer for English, in the style of the Penn Treebank.

    Raw text and its already tokenised form give the same tokens: clitics are split off, and accents, quotes, dashes and
    brackets are normalised.

    Args:
        lowercase: Put tokens in lower case.
        keep_punctuation: Keep tokens that have no letter or digit.
        split_compounds: Split `well-known`, `10km` and `cannot`, as spaCy does. Text then gives the same
            tokens whether or not it has been through spaCy.
    """

    lowercase: bool = True
    keep_punctuation: bool = True
    split_compounds: bool = False

    @override
    def tokens_and_spans(self, text: str) -> Tokens:
        return split_words(text, self.lowercase, self.keep_punctuation, self.split_compounds)

    @override
    def spans(self, text: str) -> list[tuple[int, int]]:
        return list(map(tuple, self.tokens_and_spans(text)[1].tolist()))

    @override
    def tokenize(self, text: str) -> list[str]:
        tokens = [respell(token, self.lowercase) for token in token_pattern(self.split_compounds).findall(text)]
        return tokens if self.keep_punctuation else list(filter(is_word, tokens))

    @override
    def portable_settings(self) -> dict[str, Any]:
        return {"type": "words"} | {field.name: getattr(self, field.name) for field in fields(WordTokenizer)}
