"""Words, sentences and what can be known of English without a model."""

from gistnlp.language.english.sentences import sentence_spans, with_line_feeds
from gistnlp.language.english.words import STOP_WORDS, content_stems, is_content, singular, stem, word_set
from gistnlp.language.tokens import (
    Span,
    Tokens,
    detokenize,
    first_words,
    is_word,
    respell,
    split_at_spaces,
    split_words,
    token_pattern,
)

__all__ = [
    "STOP_WORDS",
    "Span",
    "Tokens",
    "content_stems",
    "detokenize",
    "first_words",
    "is_content",
    "is_word",
    "respell",
    "sentence_spans",
    "singular",
    "split_at_spaces",
    "split_words",
    "stem",
    "token_pattern",
    "with_line_feeds",
    "word_set",
]
