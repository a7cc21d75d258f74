"""Which words of a text the style editor may change, and how its edits are written back."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gistnlp.data import Record
from gistnlp.language import ENGLISH, Span, detokenize, word_set

_MAX_SENTENCE_TOKENS = 60
"""A longer sentence is edited in pieces, because the work on one grows with the square of its length."""
_MAX_SPAN_TOKENS = 4
_REACHES = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1))
"""How many words before and after a marked word may be replaced together with it."""

# Letters with their clitic, unless they are part of an address, a compound or a code.
_WORD = re.compile(
    r"""(?<![^\s(\["“‘']) [^\W\d_]++ (?: ['’][^\W\d_]++ | [ ]n['’]t\b | [ ]['’](?:s|re|ve|ll|d|m)\b )?+
    (?= [,;!?)\]"”’'] | [.:]?(?:[\s)"”]|$) | \.\. )""",
    re.VERBOSE,
)
_NUMBERS = word_set(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion"
)
_CLITICS = word_set("n't 's 're 've 'll 'd 'm")
_NEEDS_CLITIC = word_set("ca wo ai sha")


def can_be_written(token: str, is_first: bool) -> bool:
    """Whether a filling may have this token. It never adds a number or punctuation."""
    return not is_first if token in _CLITICS else token.isalpha() and token not in _NUMBERS


def is_whole(tokens: Sequence[str]) -> bool:
    """Whether no word lacks its second half, as `ca` does without `n't`."""
    pairs = zip(tokens, [*tokens[1:], ""], strict=False)
    return all(following == "n't" for token, following in pairs if token in _NEEDS_CLITIC)


class Word(NamedTuple):
    """A word that may be changed: its tokens in its sentence, and its characters in the text."""

    first: int
    last: int
    start: int
    end: int
    joins_previous: bool
    """Whether only spaces stand between it and the changeable word before it."""


class Edit(NamedTuple):
    """The words from `first` to `last`, both included, become these token ids."""

    first: int
    last: int
    filling: list[int]


@dataclass(eq=False)
class Sentence:
    """A sentence that is being edited. `offset` is its first token's place in the text, and `span` its characters."""

    offset: int
    span: Span
    ids: list[int]
    words: list[Word]
    edits: list[Edit] = field(default_factory=list)

    def edited(self, *extra: Edit) -> list[int]:
        """Its ids after its edits and `extra`."""
        ids = list(self.ids)
        for first, last, filling in sorted([*self.edits, *extra], reverse=True):
            ids[self.words[first].first : self.words[last].last] = filling
        return ids

    def place(self, first: int, last: int) -> Span:
        """Where these unedited words are in `edited()`."""
        earlier = [edit for edit in self.edits if edit.last < first]
        shift = sum(len(one.filling) - self.words[one.last].last + self.words[one.first].first for one in earlier)
        return self.words[first].first + shift, self.words[last].last + shift

    def is_free(self, first: int, last: int) -> bool:
        """Whether no edit has touched these words."""
        return all(edit.last < first or last < edit.first for edit in self.edits)

    def spans_around(self, word: int) -> Iterator[Span]:
        """The first and last word of each span that an edit of this word may replace."""
        for first, last in ((word - before, word + after) for before, after in _REACHES):
            if first >= 0 and last < len(self.words) and self.is_free(first, last):
                is_short = self.words[last].last - self.words[first].first <= _MAX_SPAN_TOKENS
                if is_short and all(one.joins_previous for one in self.words[first + 1 : last + 1]):
                    yield first, last


def sentences_of(text: str, spans: Sequence[Span], ids: list[int], common: int) -> list[Sentence]:
    """The text's sentences, from its tokens' spans and ids. Ids below `common` are those of common words."""
    starts = np.array([start for start, _ in spans[: len(ids)]], np.int64)
    token_at = {start: index for index, start in enumerate(starts.tolist())}
    token_before = {end: index + 1 for index, (_, end) in enumerate(spans[: len(ids)])}
    firsts = np.unique([0, *starts.searchsorted([start for start, _ in ENGLISH.sentences(text)]), len(ids)]).tolist()
    cuts = [cut for pair in itertools.pairwise(firsts) for cut in range(*pair, _MAX_SENTENCE_TOKENS)]
    bounds = zip(cuts, [*cuts[1:], len(ids)], strict=False)
    sentences = [Sentence(cut, (spans[cut][0], spans[end - 1][1]), ids[cut:end], []) for cut, end in bounds]
    matches = [one for one in _WORD.finditer(text) if one.start() in token_at and one.end() in token_before]
    openings = set(firsts)
    names = {one[0] for one in matches if _is_capitalised(one[0]) and token_at[one.start()] not in openings}
    owners = np.searchsorted(cuts, [token_at[one.start()] for one in matches], "right") - 1
    for match, sentence in zip(matches, (sentences[owner] for owner in owners), strict=True):
        first, last = token_at[match.start()] - sentence.offset, token_before[match.end()] - sentence.offset
        # A capital that opens a sentence says nothing, so there only a rare word is taken for a name.
        is_name = match[0] in names or (_is_capitalised(match[0]) and not 1 < sentence.ids[first] < common)
        if not is_name and match[0].lower() not in _NUMBERS and last <= len(sentence.ids):
            joins = bool(sentence.words) and not text[sentence.words[-1].end : match.start()].strip(" ")
            sentence.words.append(Word(first, last, match.start(), match.end(), joins))
    return sentences


def _is_capitalised(word: str) -> bool:
    """`Sony` and `iPod` are, but `I'm` and a shouted `AWFUL` are not."""
    return word != word.lower() and not word.isupper() and not re.match(r"I\b", word)


def may_delete(text: str, sentence: Sentence, first: int) -> bool:
    """Whether words can go from here on. The sentence keeps its opening, and no two marks are brought together."""
    start = sentence.words[first].start
    return sentence.words[first].first > 0 and text[start - 1] == " " and text[start - 2].isalnum()


def written(text: str, sentences: Sequence[Sentence], tokens: Sequence[str]) -> Record:
    """The edited `text`, and its `edits`. `tokens` is the vocabulary."""
    edits, pieces, position, has_capitals = [], [], 0, text != text.lower()
    for sentence in sentences:
        for first, last, filling in sorted(sentence.edits):
            start, end = sentence.words[first].start, sentence.words[last].end
            new = detokenize([tokens[index] for index in filling])
            new = _in_case_of(text[start:end], new, sentence.words[first].first == 0)
            new = re.sub(r"\bi\b", "I", new) if has_capitals else new
            start -= not new  # A deleted word takes its space along.
            edits.append({"start": start, "end": end, "old": text[start:end], "new": new})
            pieces += [text[position:start], new]
            position = end
    return {"text": "".join([*pieces, text[position:]]), "edits": edits}


def worded(text: str, sentence: Sentence, edit: Edit, tokens: Sequence[str]) -> str:
    """One sentence of the text as it would read after its edits and `edit`."""
    start, end = sentence.span
    words = [word._replace(start=word.start - start, end=word.end - start) for word in sentence.words]
    return str(
        written(text[start:end], [replace(sentence, words=words, edits=[*sentence.edits, edit])], tokens)["text"]
    )


def _in_case_of(old: str, new: str, opens_sentence: bool) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new[:1].upper() + new[1:] if opens_sentence and old[0].isupper() else new
