"""English."""

from gistnlp.language.english import words
from gistnlp.language.english.discourse import DISCOURSE_RULES
from gistnlp.language.language import Language
from gistnlp.language.rules import Words


@Language.register("en")
class English(Language):
    """English. Its rules also serve for any language that is not registered."""

    stemmer = "english"
    stop_words, negations = words.STOP_WORDS, words.NEGATIONS
    sentence_rules, clause_rules, phrase_rules = words.SENTENCE_RULES, words.CLAUSE_RULES, words.PHRASE_RULES
    discourse_rules = DISCOURSE_RULES

    def singular(self, word: str) -> str:
        if len(word) > 4 and word.endswith("ies"):
            return word[:-3] + "y"
        return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")) else word

    def is_negation(self, word: str) -> bool:
        return word in self.negations or word.endswith("n't")

    def not_searched(self) -> Words:
        return words.NOT_SEARCHED


ENGLISH = English()
