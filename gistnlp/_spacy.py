"""The gist detector as a spaCy component: `nlp.add_pipe("gist")`. spaCy finds it through an entry point."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc, Span, Token


@Language.factory("gist", default_config={"model": None, "keywords": 10})
def make_gist(nlp: Language, name: str, model: str | None, keywords: int) -> Callable[[Doc], Doc]:
    """Sets `token._.gist`, `span._.gist` (the mean of its tokens') and `doc._.gist_keywords`."""
    from gistnlp.gist import Gist
    from gistnlp.gist import keywords as find_keywords

    gist = Gist.load(model)
    Token.set_extension("gist", default=0.0, force=True)
    Span.set_extension("gist", getter=lambda span: sum(token._.gist for token in span) / max(1, len(span)), force=True)
    Doc.set_extension("gist_keywords", default=None, force=True)

    def component(doc: Doc) -> Doc:
        scored = gist.scored([doc.text])[0]
        scores = scored.means([(token.idx, token.idx + len(token)) for token in doc])
        for token, score in zip(doc, scores.tolist(), strict=True):
            token._.gist = score
        doc._.gist_keywords = find_keywords(scored, keywords)
        return doc

    return component
