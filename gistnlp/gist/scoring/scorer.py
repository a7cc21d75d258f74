"""The base class of scorers."""

from collections.abc import Collection, Sequence

from gistnlp.documents import Document
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.language import ENGLISH
from gistnlp.registry import Registrable


class Scorer(Registrable):
    """Scores the sentences or the words of documents. `--model NAME` builds a registered one with no arguments."""

    reads_question: bool = True
    """Whether `score` needs a question. If not, it is never given one."""
    languages: Collection[str] | None = None
    """The codes of the languages that it knows, or None for any. A text in another gets a warning."""

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        """One result for each document."""
        raise NotImplementedError

    def knows(self, language: str) -> bool:
        """Whether it knows the language with this code."""
        return self.languages is None or language in self.languages

    def suits(self, document: Document) -> bool:
        """Whether it is a good choice for a document, where there are several scorers to choose from."""
        return self.knows(document.language or "en")


class ProseScorer(Scorer):
    """A scorer that was trained on prose. Unless it names its languages, it is given prose in any."""

    def suits(self, document: Document) -> bool:
        """Prose in a language that has no rules of its own is still read as English."""
        return document.is_prose and (self.knows(document.language) or document.rules is ENGLISH)
