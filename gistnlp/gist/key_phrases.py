"""Key phrases from word scores, with no tagger."""

import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gistnlp.gist.scoring.content import content_mask
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.language import Language
from gistnlp.patterns import deferred

# Chosen on CNN/Daily Mail's validation articles, against the noun phrases of their summaries.
_MAX_WORDS = 3
_WEAK_SHARE = 0.25
"""A word that scores less than this fraction of the best word in its run is left out of phrases."""
_SINGLE_WORD_FACTOR = 0.5
_MAX_NAME_WORDS = 6
_MAX_CHARACTERS = 60

_LINE_HYPHEN = r"-[ \t]*+(?:\r\n?|\n)[ \t]*+(?=[a-z])"
_COMPOUND = deferred(
    rf"""(?<!\w) (?:
          \w++ (?: (?:{_LINE_HYPHEN}|[-\xad\u2010\u2011]) \w++ | \.(?:js|py|io|NET)\b | (?<=[A-Z])/[A-Z\d]++\b )++
        | [A-Z]\w*+ (?:\+\+\d*+|[+\#]) (?!\w)
        | (?<![^\s(]) \.[A-Z]{{2,}}+\b
    )""",
    re.VERBOSE,
)
"""A word of several tokens: `well-known`, `Node.js`, `TCP/IP`, `C++`, `.NET`, or one hyphenated across lines."""
_BROKEN_WORD = deferred(rf"\b(\w++){_LINE_HYPHEN}(?=(\w++))")
_VERSION = deferred(r"\d{1,4}(?:\.\d{1,2}){0,2}")


class _Word(NamedTuple):
    start: int
    end: int
    parts: tuple[str, ...]
    """How it is compared: in lower case, singular, and without ligatures or hyphens."""
    strength: float
    is_name: bool
    may_end: bool


def keywords(scored: ScoredText, count: int) -> list[str]:
    """The `count` best key phrases, each spelt as it first appears.

    A phrase whose words are all in a better phrase is left out, unless it is an acronym that also recurs by itself.
    """
    never_alone = scored.document.rules.phrase_rules.never_alone
    totals: dict[str, float] = defaultdict(float)
    counts = Counter[str]()
    first: dict[str, tuple[str, set[str]]] = {}
    for phrase in (phrase for run in _runs(scored) for phrase in _phrases(run)):
        parts = [part for word in phrase for part in word.parts]
        key, written = "".join(parts), scored.text[phrase[0].start : phrase[-1].end]
        if key not in never_alone and (len(key) > 1 or key.isascii()):  # One Chinese character says too little.
            factor = _SINGLE_WORD_FACTOR if len(phrase) == 1 else 1 / len(phrase)
            totals[key] += factor * sum(word.strength for word in phrase)
            counts[key] += 1
            if key not in first or (written.isascii() and not first[key][0].isascii()):
                first[key] = written, set(parts)
    chosen: list[str] = []
    covered: dict[str, list[set[str]]] = defaultdict(list)
    hyphenated = {match[0].lower() for match in _COMPOUND.finditer(scored.text)}
    for key in sorted(totals, key=lambda key: -totals[key]):
        if len(chosen) == count:
            break
        written, words = first[key]
        is_own_name = written.isupper() and counts[key] > 1
        if is_own_name or not any(others >= words for others in min((covered[word] for word in words), key=len)):
            chosen.append(_on_one_line(written, hyphenated))
            for word in words:
                covered[word].append(words)
    return chosen


def _on_one_line(written: str, hyphenated: set[str]) -> str:
    """A hyphen at a line's end is dropped, unless the text also has it within a line."""
    whole = _BROKEN_WORD.sub(lambda word: word[1] + "-" * (f"{word[1]}-{word[2]}".lower() in hyphenated), written)
    return " ".join(whole.replace("\xad", "").split())


def _phrases(run: list[_Word]) -> Iterator[list[_Word]]:
    """Each stretch of high-scoring words. If one is too long, its names are taken, or else its last words."""
    least = _WEAK_SHARE * max(word.strength for word in run)
    for is_strong, group in itertools.groupby(run, lambda word: word.strength >= least):
        words = list(group) if is_strong else []
        while words and not words[-1].may_end:
            words.pop()
        if len(words) > _MAX_WORDS:
            names = (list(alike) for is_name, alike in itertools.groupby(words, lambda word: word.is_name) if is_name)
            yield from [name[-_MAX_NAME_WORDS:] for name in names if len(name) > 1] or [words[-_MAX_WORDS:]]
        elif words:
            yield words


def _runs(scored: ScoredText) -> Iterator[list[_Word]]:
    """Content words that follow each other inside one sentence, outside code and markup."""
    text, tokens, document = scored.text, scored.tokens, scored.document
    language, rules = document.rules, document.rules.phrase_rules
    (starts, ends), scores, usable = scored.spans.T.tolist(), scored.scores.tolist(), content_mask(scored).tolist()
    stops = np.arange(1, len(tokens) + 1)
    firsts, lasts = scored.token_ranges([match.span() for match in _COMPOUND.finditer(text)]).T
    stops[firsts] = lasts
    word_stops = stops.tolist()
    sentences = scored.token_ranges(scored.sentences).tolist()
    for (place, stop), block in zip(sentences, document.sentence_blocks, strict=True):
        run: list[_Word] = []
        opening, place = place, stop if document.is_prose and document.blocks[block].kind.is_verbatim else place
        while place < stop:
            after = max(place + 1, word_stops[place])
            start, end, token = starts[place], ends[after - 1], tokens[place]
            written, strength = text[start:end], max(scores[place:after])
            if not usable[place] or len(written) > _MAX_CHARACTERS:
                is_word = False
            elif after == place + 1 and token in language.stop_words:
                is_word = written.isupper() and token not in rules.stressed and _is_acronym(token, text, start, end)
                strength = max(scores[opening:stop]) if is_word else 0  # The detector does not see letter case.
            else:
                is_word = token not in rules.no_topic and any(map(str.isalpha, written))
                is_word = is_word and any(map(language.is_content, tokens[place:after]))
            if is_word:
                is_plain = after == place + 1 and rules.no_noun.fullmatch(written)
                run.append(_Word(start, end, _parts(written, language), strength, not written.islower(), not is_plain))
            elif run:
                is_counted = after < stop and language.is_content(tokens[after])  # As in `In Paris 300 people met`.
                yield (
                    run if run[-1].parts[0] in rules.never_alone else _with_version(run, text, written, end, is_counted)
                )
                run = []
            place = after
        if run:
            yield run


def _with_version(run: list[_Word], text: str, following: str, end: int, is_counted: bool) -> list[_Word]:
    """The run, plus the number that follows it if it ends in a name: `Windows 11`."""
    last = run[-1]
    is_version = last.is_name and _VERSION.fullmatch(following)
    if is_version and (not is_counted or text.count(text[last.start : end], max(0, end - 2000), end + 2000) > 1):
        return [*run, last._replace(start=end - len(following), end=end, parts=(following,))]
    return run


def _is_acronym(token: str, text: str, start: int, end: int) -> bool:
    """Whether a function word in capitals, such as `WHO`, is a name. Next to another word in capitals, it is not."""
    neighbours = [*text[max(0, start - 20) : start].split()[-1:], *text[end : end + 20].split()[:1]]
    return len(token) > 1 and not any(len(one) > 1 and one.isupper() for one in neighbours)


def _parts(written: str, language: Language) -> tuple[str, ...]:
    if written.isascii() and written.isalnum():
        return (language.singular(written.lower()),)
    whole = re.sub(rf"{_LINE_HYPHEN}|\xad", "", unicodedata.normalize("NFKC", written))
    return tuple(map(language.singular, re.split("[-\u2010]", whole.lower())))
