"""Dial2Desc's data set: VisDial's dialogues (Das et al. 2017) with COCO's captions (Lin et al. 2014)."""

import json
import logging
import random
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from overrides import override

from gistnlp.data.preparers.preparer import Preparer, download
from gistnlp.data.tokenizers.tokenizer import WordTokenizer
from gistnlp.errors import DataError
from gistnlp.files import Record

logger = logging.getLogger(__name__)

URLS = [
    "https://s3.amazonaws.com/visual-dialog/v0.9/visdial_0.9_train.zip",
    "https://s3.amazonaws.com/visual-dialog/v0.9/visdial_0.9_val.zip",
    "http://images.cocodataset.org/annotations/annotations_trainval2014.zip",
]
_REFERENCES = 5


@Preparer.register("visdial")
class VisDialPreparer(Preparer):
    """VisDial's dialogues, each of which is questions and answers about a photograph.

    Those with distinct captions are split 80/10/10 by image. Test has five references.
    """

    @override
    def splits(self, source: Path | None, seed: int) -> Mapping[str, Iterable[Record]]:
        files = sorted(filter(Path.is_file, source.rglob("*"))) if source else [download(url) for url in URLS]
        # Keyed by annotation id, because COCO's releases overlap.
        captions: dict[int, dict[int, str]] = defaultdict(dict)
        for image, annotation, caption in _read(files, "captions_*.json", _captions):
            captions[image][annotation] = caption
        dialogues = sorted(_read(files, "visdial*.json", _dialogues), key=lambda record: record["image_id"])
        joined = [record for record in dialogues if record["image_id"] in captions]
        if not joined:
            raise DataError(
                f"None of the {len(dialogues):,} dialogues is about an image that the COCO files describe. "
                "Use VisDial 0.9, or the training set of 1.0, with COCO's train and val captions."
            )
        tokenizer = WordTokenizer(keep_punctuation=False)
        distinct: dict[tuple[str, ...], Record] = {}
        for record in joined:
            distinct.setdefault(tuple(tokenizer.tokenize(record["descriptions"][0])), record)
        logger.info(
            "Of %d dialogues, %d have no COCO captions and %d repeat a caption.",
            *(len(dialogues), len(dialogues) - len(joined), len(joined) - len(distinct)),
        )
        split_of = _assign({record["image_id"] for record in distinct.values()}, captions, seed)
        splits: dict[str, list[Record]] = {"train": [], "dev": [], "test": []}
        for record in distinct.values():
            split = split_of.get(record["image_id"], "train")
            if split == "test":
                record["descriptions"] = list(captions[record["image_id"]].values())[:_REFERENCES]
            splits[split].append(record)
        return splits


def _assign(images: set[int], captions: Mapping[int, Mapping[int, str]], seed: int) -> dict[int, str]:
    """A tenth of the images for test, from those with enough captions, and a tenth for dev."""
    shuffled = random.Random(seed).sample(sorted(images), len(images))
    size = max(len(images) // 10, len(images) >= 3)
    test = dict.fromkeys([image for image in shuffled if len(captions[image]) >= _REFERENCES][:size], "test")
    return test | dict.fromkeys([image for image in shuffled if image not in test][:size], "dev")


def _captions(document: Any) -> Iterator[tuple[int, int, str]]:
    for annotation in document["annotations"]:
        yield annotation["image_id"], annotation["id"], " ".join(annotation["caption"].split())


def _dialogues(document: Any) -> Iterator[Record]:
    data = document["data"]
    sides = [("A", "question", data["questions"]), ("B", "answer", data["answers"])]
    for dialog in data["dialogs"]:
        turns = [
            {"speaker": speaker, "text": texts[exchange[key]]}
            for exchange in dialog["dialog"]
            for speaker, key, texts in sides
            if key in exchange
        ]
        image = dialog["image_id"]
        yield {"id": f"visdial-{image}", "image_id": image, "turns": turns, "descriptions": [dialog["caption"].strip()]}


def _read(files: list[Path], pattern: str, extract: Any) -> Iterator[Any]:
    """What `extract` finds in each JSON file whose name matches, loose or inside a zip."""
    found = False
    for path in files:
        try:
            for contents in _contents(path, pattern):
                found = True
                yield from extract(json.loads(contents, object_hook=_without_options))
        except (ValueError, LookupError, TypeError, AttributeError, zipfile.BadZipFile) as error:
            raise DataError(f"{path} is cut off, or not in the official layout: {error!r}.") from error
    if not found:
        raise DataError(f"No {pattern} was found, loose or in a zip. The official files are: {', '.join(URLS)}")


def _contents(path: Path, pattern: str) -> Iterator[bytes]:
    def wanted(name: str) -> bool:
        return fnmatch(name.lower(), pattern) and "dense_annotations" not in name

    if wanted(path.name):
        yield path.read_bytes()
    elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield from (archive.read(name) for name in archive.namelist() if wanted(PurePosixPath(name).name))


def _without_options(node: dict[str, Any]) -> dict[str, Any]:
    node.pop("answer_options", None)  # A hundred numbers for each question: most of the file's memory.
    return node
