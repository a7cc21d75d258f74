"""The base class of dataset readers."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from gistnlp.config import Registrable
from gistnlp.data.fields.field import Field
from gistnlp.data.fields.labels import UNLABELLED, Label
from gistnlp.data.indexers.indexer import SingleIdTokenIndexer, TokenIndexer
from gistnlp.data.tokenizers.tokenizer import SpacyTokenizer, Tokenizer
from gistnlp.errors import DataError
from gistnlp.files import BadRow, Record, Row, bad_row, read_json_lines


class DatasetReader(Registrable):
    """Reads a data file. A subclass declares its columns in `fields`, and yields one dict for each record.

    Override `_read` for a file format of your own, or `parse` to reshape JSON records. Keys that are
    not in `fields` are kept for `Model.score`, and `id` is passed through to predictions.

    Args:
        tokenizer: Splits every text field. By default, `spacy`.
        token_indexers: Turns tokens into ids, by name. By default, one `single_id` named `tokens`.
        max_instances: Train and validate on only this many records of each file. A test file is scored whole.
        minus_one: Whether the label -1 marks a record as `unlabelled`, so that it is skipped, or is a `class`. Training
            asks for this setting where the labels do not make that plain.
    """

    fields: Mapping[str, Field] = {}
    model_settings: tuple[str, ...] = ()
    """Keys under which a record may say what value the model's attribute of the same name must have in training."""

    def __init__(
        self,
        tokenizer: Tokenizer | None = None,
        token_indexers: dict[str, TokenIndexer] | None = None,
        max_instances: int | None = None,
        minus_one: Literal["unlabelled", "class"] | None = None,
    ) -> None:
        self.tokenizer = tokenizer or SpacyTokenizer()
        self.token_indexers = token_indexers or {"tokens": SingleIdTokenIndexer()}
        self.max_instances, self.minus_one = max_instances, minus_one

    def _read(self, path: Path) -> Iterator[Record]:
        """The records of a file. By default it is JSON Lines, and each object goes through `parse`."""
        for row in read_json_lines(path):
            yield self.parse_row(row)

    def parse(self, row: Row) -> Record:
        """Map one JSON object to the reader's fields. By default, each field takes the key of the same name."""
        return {name: row.get(name) for name in self.fields}

    def training_records(self, record: Record) -> Iterable[Record]:
        """The training examples that one record yields, such as a copy for each reference. By default, the record."""
        return [record]

    def has_target(self, record: Record) -> bool:
        """False for a record that its data set marks as having no target. Training and evaluation skip it."""
        marks = (UNLABELLED, -1, "-1", "-1.0") if self.minus_one == "unlabelled" else (UNLABELLED,)
        values = (record.get(key) for key, field in self.fields.items() if isinstance(field, Label))
        return not any(one in marks for value in values for one in (value if isinstance(value, list) else [value]))

    def present(self, record: Record, prediction: Record) -> Record:
        """Format a model's prediction for output. By default, this adds the record's `id`."""
        return ({"id": record["id"]} if "id" in record else {}) | prediction

    def _files(self, path: Path) -> list[Path]:
        """Every file that `_read` opens for `path`."""
        return [path]

    def parse_row(self, row: Row) -> Row:
        """Call `parse`, and attach the row's `id` and its location. Your own `_read` may yield the result."""
        if isinstance(row, BadRow):
            return row
        try:
            return Row(row.identity() | self.parse(row), row.where)
        except DataError as error:
            return bad_row(error, row.identity())

    def _label_advice(self, name: str) -> str:
        """Advice to append to the error when the file `name` has a label that the model does not know."""
        return ""
