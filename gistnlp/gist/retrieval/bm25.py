"""Ranking texts by BM25, which SQLite's full-text search computes."""

import contextlib
import re
import sqlite3
from collections.abc import Iterable, Iterator

from gistnlp.language import ENGLISH

_ALSO_NOUNS = re.compile(r"\b(mine|May|US|WHO|IT)\b|\b(?:[Tt]he|[Aa]|[Hh]is|[Hh]er|[Mm]y|[Yy]our) (will|can)\b")
"""Words that are usually stop words, but are searched for when they are nouns or names."""
_MAX_QUESTION_STEMS = 100


class Bm25:
    """The stems of numbered texts, in a database's table `terms`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (stems, tokenize = ascii)")

    def add(self, number: int, text: str) -> None:
        """Index a text under a number that is not in use."""
        self._database.execute("INSERT INTO terms (rowid, stems) VALUES (?, ?)", [number, " ".join(_stems(text))])

    def remove(self, number: int) -> None:
        """Stop finding a text. Its stems stay in the database until `purge`."""
        self._database.execute("DELETE FROM terms WHERE rowid = ?", [number])

    def purge(self) -> None:
        """Rewrite the index without the stems of removed texts."""
        self._database.execute("INSERT INTO terms (terms) VALUES ('optimize')")

    def best(self, question: str, count: int) -> list[tuple[int, float]]:
        """The numbers and scores of the best texts. One that shares no stem with the question is left out."""
        stems = list(dict.fromkeys(_stems(question)))[:_MAX_QUESTION_STEMS] or [""]
        query = "SELECT rowid, -bm25(terms) AS score FROM terms WHERE terms MATCH ? ORDER BY score DESC, rowid LIMIT ?"
        return self._database.execute(query, [" OR ".join(f'"{one}"' for one in stems), min(count, 1 << 30)]).fetchall()


def retrieve(questions: Iterable[str], texts: Iterable[str], count: int) -> Iterator[list[int]]:
    """For each question, the indices of the `count` best texts."""
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        index = Bm25(database)
        for number, text in enumerate(texts):
            index.add(number, text)
        yield from ([number for number, _ in index.best(question, count)] for question in questions)


def _stems(text: str) -> list[str]:
    return ENGLISH.stems(text) + [(name or noun).lower() for name, noun in _ALSO_NOUNS.findall(text)]
