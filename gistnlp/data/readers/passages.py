"""Questions that are each answered by a span of one passage, as in SQuAD (Rajpurkar et al. 2016)."""

import json
import re
import reprlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from overrides import override
from pydantic import PositiveInt

from gistnlp.config import note_unneeded
from gistnlp.data.fields.paragraphs import Matches, Paragraphs
from gistnlp.data.fields.text import Text
from gistnlp.data.readers.marked_question import find_answers
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.errors import DataError
from gistnlp.files import Record, Row, display_name, read_text


@DatasetReader.register("squad")
class SquadReader(DatasetReader):
    """SQuAD's own `.json` files, or JSON Lines of a `question`, a `passage` or `context`, and `answers`.

    The answers are strings, or objects with `text` and `answer_start`, or one object with a list of each, as in Hugging
    Face's copy. Training and evaluation skip a question whose list of answers is empty.

    Args:
        passage_length_limit: How many of a passage's first tokens are read.
        question_length_limit: How many of a question's first tokens are read.
        skip_impossible_questions: No effect: training never learns from a question whose answer was not read.
    """

    def __init__(
        self,
        passage_length_limit: PositiveInt = 10_000,
        question_length_limit: PositiveInt = 200,
        skip_impossible_questions: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        note_unneeded("such questions are always skipped", skip_impossible_questions=skip_impossible_questions)
        self.fields = {
            "question": Text(question_length_limit),
            "passage": Paragraphs(1, passage_length_limit),
            "span": Matches(target=True, source_key="answers"),
        }

    @override
    def _read(self, path: Path) -> Iterator[Record]:
        text = read_text(path) if ".json" in map(str.lower, path.suffixes) else ""
        if not re.search(r'"(qas|data)"\s*:\s*\[', text):
            return super()._read(path)
        return map(self.parse_row, _questions(text, display_name(path)))

    @override
    def parse(self, row: Row) -> Record:
        passage = row.text("passage" if row.get("context") is None else "context")
        record: Record = {"question": row.text("question"), "passage": [passage], "span": None}
        if row.get("answers") is None:
            return record
        answers = [(text, start) for text, start in _answers(row) if text.strip()]
        placed = Counter(
            (0, start + len(text) - len(text.lstrip()), start + len(text.rstrip()))
            for text, start in answers
            if isinstance(start, int) and start >= 0 and passage.startswith(text, start)
        )
        texts = [text for text, _ in answers]
        # The span that most annotators chose. Without offsets, every occurrence of an answer is a candidate.
        spans = [span for span, _ in placed.most_common(1)] or find_answers(texts, [passage])
        return record | {"span": spans, "answers": texts}

    @override
    def has_target(self, record: Record) -> bool:
        return record.get("answers") != []


def _questions(text: str, name: str) -> list[Row]:
    try:
        return [
            Row({**question, "context": paragraph["context"]}, f"{name}, question {question.get('id', number)}")
            for article in json.loads(text)["data"]
            for paragraph in article["paragraphs"]
            for number, question in enumerate(paragraph["qas"], start=1)
        ]
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name} is not valid JSON: {error}. JSON Lines need a name that ends in .jsonl.") from error
    except (LookupError, TypeError) as error:
        raise DataError(
            f"{name} is not in SQuAD's layout ({error!r}). Its `data` lists articles, whose `paragraphs` each have a "
            "`context` and `qas`."
        ) from error


def _answers(row: Row) -> Iterator[tuple[str, Any]]:
    """Each answer's text, and its offset if it has one."""
    value = row["answers"]
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        starts = iter(value["answer_start"] if isinstance(value.get("answer_start"), list) else [])
        value = [{"text": text, "answer_start": next(starts, None)} for text in value["text"]]
    for answer in value if isinstance(value, list) else [value]:
        text, start = (answer.get("text"), answer.get("answer_start")) if isinstance(answer, dict) else (answer, None)
        if not isinstance(text, str):
            raise DataError(f"{row.where}: an answer must be text, or have a `text`, but is {reprlib.repr(answer)}.")
        yield text, start
