"""Which words would change their meaning if a negation were dropped."""

from gistnlp.gist._scored_text import ScoredText
from gistnlp.text import is_content, word_set

_NEGATIONS = word_set(
    "not n't no never cannot without neither nor none nobody nothing nowhere hardly scarcely barely "
    "dont doesnt didnt cant wont isnt arent wasnt werent shouldnt"
)
_CLAUSE_ENDS = frozenset([";", "but", "however", "although", "because"])


def negation_needs(scored: ScoredText) -> dict[int, list[int]]:
    """For each word that is or follows a negation in its clause, the words that must be kept with it.

    Those are the negation and the first content word after it: keeping `server` from `Do not restart the
    server` keeps `not restart`. A comma ends no clause, since `never, ever restart` is negated too.
    """
    needs: dict[int, list[int]] = {}
    if _NEGATIONS.isdisjoint(scored.tokens):
        return needs
    sentence_starts = {start for start, _ in scored.sentences}
    group: list[int] = []  # The latest negations and what they negate. Every word that needs it shares this list.
    is_open = False
    for word, (first, last) in enumerate(scored.token_ranges(scored.words).tolist()):
        tokens = scored.tokens[first:last]
        if scored.words[word][0] in sentence_starts or not _CLAUSE_ENDS.isdisjoint(tokens[:1]):
            group, is_open = [], False
        if not _NEGATIONS.isdisjoint(tokens):
            group, is_open = [*group, word], True
        elif is_open and any(map(is_content, tokens)):
            group.append(word)
            is_open = False
        if group:
            needs[word] = group
        if ";" in tokens:
            group, is_open = [], False
    return needs
