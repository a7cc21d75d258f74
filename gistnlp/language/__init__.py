"""Words and sentences, and what can be known of each language without a model."""

from gistnlp.language import others  # noqa: F401
from gistnlp.language.detection import detect_language, language_rules
from gistnlp.language.english import ENGLISH
from gistnlp.language.language import Language
from gistnlp.language.rules import ClauseRules, DiscourseRules, PhraseRules, SentenceRules, word_set
from gistnlp.language.tokens import Span, Tokens, detokenize, first_words, is_word, split_words

__all__ = [
    "ENGLISH",
    "ClauseRules",
    "DiscourseRules",
    "Language",
    "PhraseRules",
    "SentenceRules",
    "Span",
    "Tokens",
    "detect_language",
    "detokenize",
    "first_words",
    "is_word",
    "language_rules",
    "split_words",
    "word_set",
]
