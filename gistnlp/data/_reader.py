"""The contract for dataset readers."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from gistnlp.config import Registrable
from gistnlp.data._fields import Field
from gistnlp.data._indexers import SingleIdTokenIndexer, TokenIndexer
from gistnlp.data._tokenizers import SpacyTokenizer, Tokenizer
from gistnlp.errors import DataError
from gistnlp.files import BadRow, Record, Row, bad_row, read_json_lines


class DatasetReader(Registrable):
    """Declares columns in `fields`, and yields one dict for each record.

    Override `_read` for a file format of your own, or `parse` to reshape JSON records. Keys that are
    not in `fields` are kept for `Model.score`, and `id` is passed through to predictions.

    Args:
        tokenizer: Splits every text field. By default, `spacy`.
        token_indexers: Turns tokens into ids, by name. By default, one `single_id` named `tokens`.
        max_instances: Train and evaluate on only this many records of each file.
    """

    fields: Mapping[str, Field] = {}

    def __init__(
        self,
        tokenizer: Tokenizer | None = None,
        token_indexers: dict[str, TokenIndexer] | None = None,
        max_instances: int | None = None,
    ) -> None:
        self.tokenizer = tokenizer or SpacyTokenizer()
        self.token_indexers = token_indexers or {"tokens": SingleIdTokenIndexer()}
        self.max_instances = max_instances

    def _read(self, path: Path) -> Iterator[Record]:
        """The records of a file. By default it is JSON Lines, and each object goes through `parse`."""
        for row in read_json_lines(path):
            yield self.parse_row(row)

    def parse(self, row: Row) -> Record:
        """The fields of one JSON object. By default they have the same names in both."""
        return {name: row.get(name) for name in self.fields}

    def training_records(self, record: Record) -> Iterable[Record]:
        """What training learns from one record: for example, one copy for each reference."""
        return [record]

    def present(self, record: Record, prediction: Record) -> Record:
        """A model's prediction as users get it. By default, it gains the record's `id`."""
        return ({"id": record["id"]} if "id" in record else {}) | prediction

    def _files(self, path: Path) -> list[Path]:
        """Every file that `_read` opens for `path`."""
        return [path]

    def parse_row(self, row: Row) -> Row:
        """What `parse` gives, with the row's `id` and its place in the file. Your own `_read` may yield these."""
        if isinstance(row, BadRow):
            return row
        try:
            return Row(row.identity() | self.parse(row), row.where)
        except DataError as error:
            return bad_row(error, row.identity())

    def _label_advice(self, name: str) -> str:
        """What to add to the error for a label in the file `name` that the model does not know."""
        return ""
