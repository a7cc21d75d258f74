"""Yelp and Amazon reviews, as positive and negative texts for style transfer."""

import logging
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from overrides import override

from gistnlp.data.fields.labels import Label
from gistnlp.data.preparers.preparer import Preparer, download
from gistnlp.data.readers.styles import read_one_style, read_rows, style_file
from gistnlp.data.tokenizers.tokenizer import WordTokenizer
from gistnlp.errors import DataError
from gistnlp.files import Record, Row, read_json_lines

logger = logging.getLogger(__name__)

AMAZON_URL = "https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Electronics_5.json.gz"
_DUMP = re.compile(r"[^.].*\.(?:jsonl?|ndjson|[ct]sv)(?:\.(?:gz|xz|bz2))?", re.IGNORECASE)
_OTHER_YELP_FILES = re.compile(r"(?:.*_)?(?:business|checkin|photos?|tip|user)\.json.*")
_TEXT_KEYS, _STAR_KEYS = ("text", "reviewText"), ("stars", "overall", "rating")
_SHORTEST, _LONGEST = 70, 150
_MOST_HELD_OUT = 500
"""The most reviews of each style in dev, and in test. A small data set gives each split a tenth."""


@Preparer.register("reviews")
class ReviewsPreparer(Preparer):
    """Reviews of 70 to 150 tokens, balanced between over and under 3 stars. Shen et al.'s files are kept as is."""

    @override
    def splits(self, source: Path | None, seed: int) -> Mapping[str, Iterable[Record]]:
        if source is None:
            return _balanced_splits(read_json_lines(download(AMAZON_URL)), seed)
        files = sorted(path for path in source.iterdir() if path.is_file())
        if named := {path: name for path in files if (name := style_file(path))}:
            return _given_splits(named)
        dumps = [path for path in files if _DUMP.fullmatch(path.name) and not _OTHER_YELP_FILES.fullmatch(path.name)]
        if not dumps:
            raise DataError(
                f"{source} has no reviews. Put Yelp's or Amazon's .json, .jsonl or .csv files there, compressed or "
                "not, or files of one style each with names such as sentiment.train.0."
            )
        return _balanced_splits((row for path in dumps for row in read_rows(path)), seed)


def _given_splits(files: Mapping[Path, tuple[str, str]]) -> dict[str, list[Record]]:
    """Read files that are already split. Li et al.'s (2018) `reference` files hold rewrites of the test texts."""
    splits: dict[str, list[Row]] = {"train": [], "dev": [], "test": [], "reference": []}
    for path, (split, style) in files.items():
        splits[split if split in splits else "dev"] += read_one_style(path, style)
    rewrites: dict[tuple[str, str], list[str]] = {}
    for row in splits.pop("reference"):
        rewrites.setdefault((row["text"], row["label"]), []).extend(row["references"])
    for row in splits["test"]:
        row["references"] += rewrites.get((row["text"], row["label"]), [])
    for split in ("train", "dev"):
        if not splits[split]:
            raise DataError(f"{next(iter(files)).parent} has no texts in a file with a name like sentiment.{split}.0.")
    return {split: [_without_blanks(row) for row in rows] for split, rows in splits.items() if rows}


def _without_blanks(row: Row) -> Record:
    return {key: value for key, value in row.items() if value}


def _balanced_splits(rows: Iterable[Row], seed: int) -> dict[str, list[Record]]:
    styles: dict[str, list[str]] = {}
    for text, style in _usable(rows):
        styles.setdefault(style, []).append(text)
    counts = ", ".join(f"{len(texts):,} {style}" for style, texts in sorted(styles.items())) or "none"
    size = min(map(len, styles.values()), default=0)
    if len(styles) < 2 or size < 3:
        raise DataError(f"Too few reviews have {_SHORTEST} to {_LONGEST} tokens: {counts}. Two styles need three each.")
    logger.info("Usable reviews: %s. %s of each are kept.", counts, f"{size:,}")
    held_out, generator = max(1, min(size // 10, _MOST_HELD_OUT)), random.Random(seed)
    parts = {"train": slice(2 * held_out, None), "dev": slice(held_out), "test": slice(held_out, 2 * held_out)}
    chosen = {style: generator.sample(sorted(texts), size) for style, texts in sorted(styles.items())}
    return {
        split: [{"text": chosen[style][index], "label": style} for index in range(size)[part] for style in chosen]
        for split, part in parts.items()
    }


def _usable(rows: Iterable[Row]) -> Iterator[tuple[str, str]]:
    """The text and style of each review that has a style and a suitable length, without duplicates."""
    tokenizer = WordTokenizer(split_compounds=True)
    seen: set[int] = set()
    dropped: Counter[str] = Counter()
    for row in rows:
        style = _style(row)
        key = next((key for key in _TEXT_KEYS if row.get(key) is not None), None)
        text = " ".join(row.text(key).split()) if key else ""
        tokens = tokenizer.tokenize(text) if style and text.count(" ") < _LONGEST else []
        if not style or not text:
            dropped["have no text" if style else "have 3 stars, or no label"] += 1
        elif not _SHORTEST <= len(tokens) <= _LONGEST:
            dropped["are too short or too long"] += 1
        elif (fingerprint := hash(tuple(tokens))) in seen:
            dropped["are repeats"] += 1
        else:
            seen.add(fingerprint)
            yield text, style
    for reason, count in dropped.items():
        logger.info("%s reviews %s%s.", f"{count:,}", reason, " in `text` or `reviewText`" * reason.endswith("text"))


def _style(row: Row) -> str:
    """`positive` above 3 stars, `negative` below, and empty for exactly 3. A row without stars gives its label."""
    key = next((key for key in _STAR_KEYS if row.get(key) is not None), None)
    if key is None:
        if row.get("label") is None:
            raise DataError(f"{row.where}: there is no {', '.join(_STAR_KEYS)} or label, so this is not a review.")
        return Label.normalize(row.require("label", str | int | float, "a label"))
    if not re.fullmatch(r"[1-4]([.,]\d+)?|5([.,]0+)?", stars := str(row[key]).strip()):
        raise DataError(f"{row.where}: the field {key!r} must be a number from 1 to 5, not {stars[:20]!r}.")
    number = float(stars.replace(",", "."))
    return "positive" if number > 3 else "negative" if number < 3 else ""
