"""Ranking texts by BM25, which SQLite's full-text search computes."""

import contextlib
import itertools
import json
import re
import sqlite3
import string
from collections.abc import Iterable, Iterator

from gistnlp.language import ENGLISH, Language, detect_language, language_rules

_ALSO_NOUNS = re.compile(r"\b(mine|May|US|WHO|IT)\b|\b(?:[Tt]he|[Aa]|[Hh]is|[Hh]er|[Mm]y|[Yy]our) (will|can)\b")
"""Words that are usually stop words, but are searched for when they are nouns or names."""
_MAX_QUESTION_STEMS = 100
_CORRECTABLE = re.compile(r"\b[^\W\d_]{6,30}\b")
"""A shorter word is one slip away from too many others."""
_MAX_CORRECTIONS = 5


class Bm25:
    """The stems of numbered texts, in a database's table `terms`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (stems, tokenize = ascii)")
        database.execute("CREATE TABLE IF NOT EXISTS languages (code TEXT PRIMARY KEY)")
        database.execute("CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab (main, terms, row)")

    def add(self, number: int, text: str, language: str = "en") -> list[str]:
        """Index a text under a number that is not in use, and return its stems."""
        stems = _stems(text, language_rules(language))
        self._database.execute("INSERT INTO terms (rowid, stems) VALUES (?, ?)", [number, " ".join(stems)])
        self._database.execute("INSERT OR IGNORE INTO languages VALUES (?)", [language])
        return stems

    def remove(self, number: int) -> None:
        """Stop finding a text. Its stems stay in the database until `purge`."""
        self._database.execute("DELETE FROM terms WHERE rowid = ?", [number])

    def purge(self) -> None:
        """Rewrite the index without the stems of removed texts."""
        self._database.execute("INSERT INTO terms (terms) VALUES ('optimize')")

    def best(self, stems: list[str], count: int) -> list[tuple[int, float]]:
        """The numbers and scores of the best texts for `question_stems`. One that has none of them is left out."""
        stems = stems or [""]
        query = "SELECT rowid, -bm25(terms) AS score FROM terms WHERE terms MATCH ? ORDER BY score DESC, rowid LIMIT ?"
        return self._database.execute(query, [" OR ".join(f'"{one}"' for one in stems), min(count, 1 << 30)]).fetchall()

    def languages(self) -> list[Language]:
        """The rules of each language that has been indexed."""
        codes = self._database.execute("SELECT code FROM languages ORDER BY code")
        return list(dict.fromkeys(language_rules(code) for (code,) in codes))

    def question_stems(self, question: str) -> list[str]:
        """Its distinct stems in each language of the index, since a short question's own is seldom certain."""
        languages = self.languages()
        if len(languages) > 1:  # A function word of one language would be a rare word of the others.
            own = language_rules(detect_language(question))
            question = re.sub(r"\w+", lambda word: word[0] * bool(own.stems(word[0])), question)
        unknown = (word for word in _CORRECTABLE.findall(question.lower()) if self._is_unknown(word, languages))
        corrected = [self._correction(word, languages) for word in itertools.islice(unknown, _MAX_CORRECTIONS)]
        stems = [stem for language in languages for stem in _stems(question, language)] + list(filter(None, corrected))
        return list(dict.fromkeys(stems))[:_MAX_QUESTION_STEMS]

    def _is_unknown(self, word: str, languages: list[Language]) -> bool:
        stems = [stem for language in languages for stem in language.stems(word)]
        query = "SELECT 1 FROM terms WHERE terms MATCH ? LIMIT 1"
        return bool(stems) and not any(self._database.execute(query, [f'"{stem}"']).fetchone() for stem in stems)

    def _correction(self, word: str, languages: list[Language]) -> str | None:
        """The commonest indexed stem of a word that differs by one letter or one swap, other than at its start."""
        splits = [(word[:cut], word[cut:]) for cut in range(1, len(word) + 1)]
        near = [head + tail[1:2] + tail[:1] + tail[2:] for head, tail in splits]
        letters = ["", *string.ascii_lowercase]
        near += [head + letter + tail[skip:] for head, tail in splits for letter in letters for skip in (0, 1)]
        stems = sorted({stem for language in languages for stem in language.stems(" ".join(near))})
        query = "SELECT term FROM vocabulary WHERE term IN (SELECT value FROM json_each(?)) ORDER BY doc DESC, term"
        return next((stem for (stem,) in self._database.execute(query, [json.dumps(stems)]).fetchall()), None)


def retrieve(questions: Iterable[str], texts: Iterable[str], count: int) -> Iterator[list[int]]:
    """For each question, the indices of the `count` best texts."""
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        index = Bm25(database)
        for number, text in enumerate(texts):
            index.add(number, text)
        for question in questions:
            yield [number for number, _ in index.best(index.question_stems(question), count)]


def _stems(text: str, language: Language) -> list[str]:
    nouns = _ALSO_NOUNS.findall(text) if language is ENGLISH else []
    return language.stems(text) + [(name or noun).lower() for name, noun in nouns]
