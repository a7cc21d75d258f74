"""TriviaQA (Joshi et al. 2017), with each question's evidence cut into ranked paragraphs."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from overrides import override

from gistnlp.data.preparers.preparer import Preparer, download, halves, official_json
from gistnlp.documents import Document
from gistnlp.errors import DataError
from gistnlp.files import Record, read_text
from gistnlp.gist.retrieval.bm25 import retrieve
from gistnlp.gist.retrieval.passages import document_passages

logger = logging.getLogger(__name__)

URL = "https://nlp.cs.washington.edu/triviaqa/data/triviaqa-rc.tar.gz"
_PARAGRAPHS = 50
_EVIDENCE = {"EntityPages": "wikipedia", "SearchResults": "web"}


@Preparer.register("triviaqa")
class TriviaQaPreparer(Preparer):
    """TriviaQA's questions, each with the 50 paragraphs of its evidence that BM25 ranks first.

    Its web, Wikipedia and unfiltered files are merged, and its dev questions are halved into dev and test.
    """

    @override
    def splits(self, source: Path | None, seed: int) -> Mapping[str, Iterable[Record]]:
        source = source or download(URL, unpack=True)
        evidence = next((path for path in [source / "evidence", *source.glob("*/evidence")] if path.is_dir()), None)
        if evidence is None:
            raise DataError(f"{source} has no `evidence` folder. Unpack triviaqa-rc.tar.gz there.")
        train, dev = (_questions(source, split) for split in ("train", "dev"))
        parts = [[record for key, record in train.items() if key not in dev], *halves(list(dev.values()), seed)]
        return {name: _records(part, evidence) for name, part in zip(("train", "dev", "test"), parts, strict=True)}


def _questions(source: Path, split: str) -> dict[str, Record]:
    names = [f"{kind}-{split}.json" for kind in ("wikipedia", "web", "unfiltered-web")]
    paths = [path for name in names for depth in ("", "*/", "*/*/") for path in sorted(source.glob(depth + name))]
    if not paths:
        raise DataError(f"{source} has none of {', '.join(names)}.")
    questions: dict[str, Record] = {}
    for path in paths:
        with official_json(path, "TriviaQA") as contents:
            for entry in contents["Data"]:
                answers = list(dict.fromkeys([entry["Answer"]["Value"], *entry["Answer"].get("Aliases", [])]))
                record = {"id": entry["QuestionId"], "question": entry["Question"], "answers": answers, "files": {}}
                files = questions.setdefault(record["id"], record)["files"]
                for key, folder in _EVIDENCE.items():
                    files |= {Path(folder, page["Filename"]): None for page in entry.get(key, []) if "Filename" in page}
    return questions


def _records(questions: list[Record], evidence: Path) -> Iterator[Record]:
    missing = 0
    for record in questions:
        named = record.pop("files")
        files = [evidence / name for name in named if not name.is_absolute() and ".." not in name.parts]
        texts = [read_text(file) for file in files if file.is_file()]
        missing += len(named) - len(texts)
        passages = (passage for text in texts for passage in document_passages(Document.from_text(text)))
        paragraphs = list(dict.fromkeys(passage.text for passage in passages))
        (best,) = retrieve([record["question"]], paragraphs, _PARAGRAPHS)
        yield record | {"paragraphs": [paragraphs[index] for index in best]}
    if missing:
        logger.warning("%s lacks %d of the files that its questions name.", evidence, missing)
