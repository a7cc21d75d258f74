"""CNN/Daily Mail (Hermann et al. 2015), with the splits of See et al. (2017)."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from overrides import override

from gistnlp.data.preparers.preparer import Preparer, download
from gistnlp.data.readers.summaries import close_sentence
from gistnlp.errors import DataError
from gistnlp.files import Record, read_lines
from gistnlp.paths import resolve

logger = logging.getLogger(__name__)

STORIES_URL = "https://huggingface.co/datasets/cnn_dailymail/resolve/11343c3752184397d56efc19a8a7cceb68089318/data"
LISTS_URL = "https://raw.githubusercontent.com/abisee/cnn-dailymail/master/url_lists"
_ARCHIVES = ("cnn_stories.tgz", "dailymail_stories.tgz")
_LISTS = {"train": "all_train.txt", "dev": "all_val.txt", "test": "all_test.txt"}


@Preparer.register("cnndm")
class CnnDailyMailPreparer(Preparer):
    """News stories and their highlights, in their original case. The URL lists decide the split."""

    @override
    def splits(self, source: Path | None, seed: int) -> Mapping[str, Iterable[Record]]:
        if source is None:
            lists = {split: download(f"{LISTS_URL}/{name}") for split, name in _LISTS.items()}
            folders = [download(f"{STORIES_URL}/{name}", unpack=True) for name in _ARCHIVES]
        else:
            lists = {split: _find(source, name) for split, name in _LISTS.items()}
            folders = [source] + [resolve(path, unpack=True) for name in _ARCHIVES for path in source.rglob(name)]
        stories = {path.stem: path for folder in folders for path in folder.rglob("*.story")}
        names = {split: [_story_name(url) for url in read_lines(path)] for split, path in lists.items()}
        if not any(name in stories for listed in names.values() for name in listed):
            raise DataError(f"None of the listed stories is there. Add the .story files, or {' and '.join(_ARCHIVES)}.")
        return {split: _records(split, listed, stories) for split, listed in names.items()}


def _find(folder: Path, name: str) -> Path:
    for path in sorted(folder.rglob(name)):
        return path
    raise DataError(f"{folder} has no {name}. It is at {LISTS_URL}/{name}")


def _story_name(url: str) -> str:
    return hashlib.sha1(url.strip().encode(), usedforsecurity=False).hexdigest()


def _records(split: str, names: list[str], stories: Mapping[str, Path]) -> Iterator[Record]:
    present, empty = [name for name in names if name in stories], 0
    for name in present:
        article: list[str] = []
        highlights: list[str] = []
        part = article
        for line in map(str.strip, read_lines(stories[name])):
            if line == "@highlight":
                part = highlights
            else:
                part.append(close_sentence(line))
        if article and highlights:
            yield {"id": name, "text": "\n\n".join(article), "summary": "\n".join(highlights)}
        else:
            empty += 1
    if empty or len(present) < len(names):
        logger.warning("%s: %d listed stories are missing, and %d are empty.", split, len(names) - len(present), empty)
