"""Questions with the paragraphs that were retrieved for them."""

import itertools
import re
import reprlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from overrides import override
from pydantic import PositiveInt

from gistnlp.data.fields.paragraphs import Matches, Paragraphs
from gistnlp.data.fields.text import Text
from gistnlp.data.readers.marked_question import find_answers
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.errors import DataError
from gistnlp.files import Record, Row, display_name, json_lines, parse_json, read_json_lines
from gistnlp.language import first_words

_SHORTEST_THUNLP_PARAGRAPH = 6


@DatasetReader.register("questions")
class QuestionsReader(DatasetReader):
    """A `question`, its `paragraphs` in order of relevance, and its `answers`.

    A paragraph is positive if it contains an answer. Training skips questions that have no positive paragraph.

    Args:
        max_paragraphs: How many of a question's first paragraphs are read. By default, all are.
        max_paragraph_tokens: How many of a paragraph's first tokens are read.
        max_question_tokens: How many of a question's first tokens are read.
    """

    def __init__(
        self,
        max_paragraphs: PositiveInt | None = None,
        max_paragraph_tokens: PositiveInt = 1000,
        max_question_tokens: PositiveInt = 200,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.max_paragraphs, self.max_paragraph_tokens = max_paragraphs, max_paragraph_tokens
        self.fields = {
            "question": Text(max_question_tokens),
            "paragraphs": Paragraphs(max_paragraphs, max_paragraph_tokens),
            "matches": Matches(target=True, source_key="answers"),
        }

    @override
    def parse(self, row: Row) -> Record:
        row.require("paragraphs", list | str, "a list of texts")
        paragraphs, answers = row.texts("paragraphs"), [answer for answer in row.texts("answers") if answer.strip()]
        read = [first_words(paragraph, self.max_paragraph_tokens) for paragraph in paragraphs[: self.max_paragraphs]]
        matches = find_answers(answers, read) if answers else None
        record = {"question": row.text("question"), "paragraphs": paragraphs, "matches": matches}
        return record if row.get("answers") is None else record | {"answers": answers}

    @override
    def training_records(self, record: Record) -> Iterable[Record]:
        return [record | {"matches": []} if record.get("answers") == [] else record]  # Skipped, as one without a match.


@DatasetReader.register("thunlp_openqa")
class ThunlpReader(QuestionsReader):
    """thunlp/OpenQA's files: `NAME.txt` has questions and answers, and `NAME.json` their paragraphs. Pass either path.

    As in that project, paragraphs of five tokens or fewer are dropped.
    """

    @override
    def _files(self, path: Path) -> list[Path]:
        pair = [path.parent / re.sub(r"\.(json|txt)\b", end, path.name) for end in (".txt", ".json")]
        if pair[0] == pair[1] or not all(file.is_file() for file in pair):
            raise DataError(
                f"{display_name(path)} is not one of a pair, NAME.txt and NAME.json, in one folder. "
                "For single records, set dataset_reader.type to `questions`."
            )
        return pair

    @override
    def _read(self, path: Path) -> Iterator[Record]:
        questions, documents = self._files(path)
        for row, line in itertools.zip_longest(read_json_lines(questions), json_lines(documents)):
            if row is None or line is None:
                raise DataError(f"{questions} and {documents} must have a line for each question, but one has fewer.")
            yield self.parse_row(Row(row | {"paragraphs": list(_documents(parse_json(*line), line[1]))}, row.where))


def _documents(entries: Any, where: str) -> Iterator[str]:
    if not isinstance(entries, list):
        raise DataError(f"{where}: expected a list of objects with a `document`, got {reprlib.repr(entries)}.")
    for entry in entries:
        row = Row(entry, where)
        row.require("document", list, "a list of tokens")
        if len(tokens := row.texts("document")) >= _SHORTEST_THUNLP_PARAGRAPH:
            yield " ".join(tokens)
