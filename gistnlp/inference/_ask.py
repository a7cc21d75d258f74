"""Answering a question from a folder of text files."""

import logging
from pathlib import Path

from gistnlp.data import Record
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files import read_text
from gistnlp.gist import passages, retrieve
from gistnlp.inference._predictor import Predictor
from gistnlp.paths import StrPath, resolve

logger = logging.getLogger(__name__)

_SUFFIXES = (".txt", ".md", ".rst")
_MAX_BYTES = 50_000_000


def ask(predictor: Predictor, folder: StrPath, questions: list[str], paragraphs: int = 20) -> list[Record]:
    """Answer questions from text files.

    Each result has `answer`, `score`, `file`, `line`, the `context` passage, and the answer's `start` and `end` in the
    file's text. Where no passage shares a word with the question, `answer` is empty and `file` is None.

    Args:
        predictor: Holds a trained `openqa` model.
        folder: Its .txt, .md and .rst files are read, at any depth. It may also be one file.
        questions: What to answer.
        paragraphs: How many passages TF-IDF retrieves for each.
    """
    if "paragraphs" not in predictor.dataset_reader.fields:
        raise ConfigurationError(f"A {type(predictor.model).__name__} answers no questions. Train `openqa_small`.")
    if isinstance(questions, str) or not questions or not all(question.strip() for question in questions):
        raise DataError("Give a list of questions, none of them empty.")
    texts = _read(Path(folder).expanduser() if Path(folder).expanduser().is_dir() else resolve(folder))
    places = [(file, start, end) for file, text in texts.items() for start, end in passages(text)]
    contexts = [texts[file][start:end] for file, start, end in places]
    results = []
    for question, best in zip(questions, retrieve(questions, contexts, paragraphs), strict=True):
        found = predictor.predict_json({"question": question, "paragraphs": [contexts[index] for index in best]})
        result = {"question": question, "answer": found["answer"], "score": found["score"]}
        result |= dict.fromkeys(["file", "line", "start", "end", "context"])
        if found["paragraph"] is not None:
            file, offset, _ = places[index := best[found["paragraph"]]]
            start, end = offset + found["start"], offset + found["end"]
            line = texts[file].count("\n", 0, start) + 1
            result |= {"file": str(file), "line": line, "start": start, "end": end, "context": contexts[index]}
        results.append(result)
    return results


def _read(folder: Path) -> dict[Path, str]:
    files = [folder]
    if folder.is_dir():
        named = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in _SUFFIXES and path.is_file())
        files = [path for path in named if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    if sum(file.stat().st_size for file in files) > _MAX_BYTES:
        raise DataError(f"{folder} has more than {_MAX_BYTES:,} bytes of text. Name a smaller folder.")
    texts = {}
    for file in files:
        try:
            texts[file] = read_text(file)
        except DataError as error:
            logger.warning("Left out: %s", error)
    if not any(text.strip() for text in texts.values()):
        raise DataError(f"{folder} has no text in files that end in {', '.join(_SUFFIXES)}.")
    return texts
