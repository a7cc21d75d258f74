"""The gist detector as a spaCy component: `nlp.add_pipe("gist")`. spaCy finds it through an entry point."""

from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

if TYPE_CHECKING:
    from gistnlp.gist import Gist


@Language.factory("gist", default_config={"model": None, "keywords": 10})
def make_gist(nlp: Language, name: str, model: str | None, keywords: int) -> "GistComponent":
    """Sets `token._.gist`, `span._.gist` (the mean of its tokens') and `doc._.gist_keywords`."""
    from gistnlp.gist import Gist

    return GistComponent(Gist.load(model), keywords)


class GistComponent:
    """A class, not a closure: for `n_process` on macOS and Windows, spaCy pickles components and all getters."""

    def __init__(self, gist: "Gist", keywords: int) -> None:
        self._gist, self._keywords = gist, keywords
        Token.set_extension("gist", default=0.0, force=True)
        Span.set_extension("gist", getter=_mean_score, force=True)
        Doc.set_extension("gist_keywords", default=None, force=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return GistComponent, (self._gist, self._keywords)  # Through `__init__`, which sets the extensions.

    def __call__(self, doc: Doc) -> Doc:
        from gistnlp.documents import Document
        from gistnlp.gist.key_phrases import keywords

        scored = self._gist.scored([Document.from_text(doc.text, input_format="text")])[0]
        scores = scored.means([(token.idx, token.idx + len(token)) for token in doc])
        for token, score in zip(doc, scores.tolist(), strict=True):
            token._.gist = score
        doc._.gist_keywords = keywords(scored, self._keywords)
        return doc


def _mean_score(span: Span) -> float:
    return float(sum(token._.gist for token in span) / max(1, len(span)))
