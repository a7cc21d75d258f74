"""Pairs of texts that each have one label, such as a premise and a hypothesis."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from overrides import override

from gistnlp.data.fields.labels import Label
from gistnlp.data.fields.text import Text, TextList
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.tokenizers.pretrained import PretrainedTransformerTokenizer
from gistnlp.errors import DataError
from gistnlp.files import Record, Row, column_key, read_table

_FIRST = ("premise", "sentence1", "sentence_A", "question1", "text1", "text_a")
_SECOND = ("hypothesis", "sentence2", "sentence_B", "question2", "text2", "text_b")
_LABEL = ("label", "gold_label", "entailment_judgment", "entailment_label", "is_duplicate")


@DatasetReader.register("text_pairs")
class TextPairsReader(DatasetReader):
    """Two texts and their label, from JSON Lines or from a table with a header (`.csv`, `.tsv` or `.txt`).

    Args:
        first_key: The first text's field or column. By default `premise`, `sentence1`, `sentence_A`, `question1`,
            `text1` or `text_a`.
        second_key: The second text's. By default `hypothesis`, `sentence2` and so on.
        label_key: The label's. By default `label`, `gold_label`, `entailment_judgment`, `entailment_label` or
            `is_duplicate`.
        combine_input_fields: Give the model both texts as `tokens`, in the tokenizer's own encoding of a pair, and not
            as a `premise` and a `hypothesis`. By default, if the tokenizer is `pretrained_transformer`.
    """

    def __init__(
        self,
        first_key: str | None = None,
        second_key: str | None = None,
        label_key: str | None = None,
        combine_input_fields: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        given = zip((first_key, second_key, label_key), (_FIRST, _SECOND, _LABEL), strict=True)
        self.keys = [(key, usual[0]) if key else usual for key, usual in given]
        if combine_input_fields is None:
            combine_input_fields = isinstance(self.tokenizer, PretrainedTransformerTokenizer)
        apart = {"premise": Text(source_key=first_key), "hypothesis": Text(source_key=second_key)}
        texts = {"tokens": TextList(source_key="pair")} if combine_input_fields else apart
        self.fields = {**texts, "label": Label(source_key=label_key)}

    @override
    def _read(self, path: Path) -> Iterator[Record]:
        if not {".csv", ".tsv", ".txt"} & set(map(str.lower, path.suffixes)):
            return super()._read(path)
        return map(self.parse_row, read_table(path, [key for keys in self.keys for key in keys]))

    @override
    def parse(self, row: Row) -> Record:
        first, second, label = (_present(keys, tuple(row)) for keys in self.keys)
        if row.get(first) is None and row.get("pair") is not None:
            if len(texts := row.texts("pair")) != 2:
                raise DataError(f"{row.where}: the field 'pair' must be a list of two texts.")
        else:
            texts = [row.text(first), row.text(second)]
        record = {"tokens": texts} if "tokens" in self.fields else {"premise": texts[0], "hypothesis": texts[1]}
        return {**record, "label": row.get(label)}


@functools.lru_cache(maxsize=64)
def _present(keys: tuple[str, ...], columns: tuple[str, ...]) -> str:
    """The first of `keys` that is among a row's columns, as the row spells it. Without one, the first of them all."""
    spellings = {column_key(str(column)): column for column in columns}
    return next((spellings[key] for key in map(column_key, keys) if key in spellings), keys[0])


@DatasetReader.register("snli")
class SnliReader(TextPairsReader):
    """SNLI's and MultiNLI's files. Training and evaluation skip a pair whose annotators did not agree: `-` or -1.

    Args:
        collapse_labels: Make `contradiction` and `neutral` one label, `non-entailment`.
    """

    def __init__(self, collapse_labels: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.collapse_labels = collapse_labels

    @override
    def parse(self, row: Row) -> Record:
        record = super().parse(row)
        is_collapsed = self.collapse_labels and str(record["label"]).strip().lower() in ("contradiction", "neutral")
        return record | {"label": "non-entailment"} if is_collapsed else record

    @override
    def has_target(self, record: Record) -> bool:
        return super().has_target(record) and str(record["label"]).strip() not in ("-", "-1")
