"""Records that have been tokenised once, and gathering batches from them."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch

from gistnlp.data.columns import Column, ColumnBuilder
from gistnlp.data.fields.field import Encoding, Interner, Lookup, Segments
from gistnlp.data.fields.labels import MINUS_ONE_ADVICE, Label, has_unclear_minus_one
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.vocabulary.vocabulary import Counts, Vocabulary
from gistnlp.devices import send
from gistnlp.errors import DataError
from gistnlp.files import Record

Purpose = Literal["train", "evaluate", "predict"]
Batch = dict[str, Any]
"""The keyword arguments of a model's `forward`: each field's tensors, by the field's name."""

_RECORDS = "@records"


@dataclass(frozen=True)
class Dataset:
    """Tokenised records. Each field is stored as flat arrays, and tokens are indices into a table of strings."""

    reader: DatasetReader
    name: str
    strings: list[str]
    columns: dict[str, Column]
    notes: dict[str, int]
    """What was cut or skipped, and how often."""
    model_settings: list[tuple[str, Any]]
    """Each value that a record has for one of the reader's `model_settings`."""

    @classmethod
    def from_records(
        cls, reader: DatasetReader, records: Iterable[Record], purpose: Purpose, name: str = "input"
    ) -> "Dataset":
        """Tokenise the reader's records.

        For the purpose `train`, records with an empty field are skipped. For `evaluate`, the original records are also
        kept, for scoring. For `predict`, target fields are left out.
        """
        fields = {key: field for key, field in reader.fields.items() if purpose != "predict" or not field.target}
        builders = {key: ColumnBuilder(field.typecode) for key, field in fields.items()}
        if purpose == "evaluate":
            builders[_RECORDS] = ColumnBuilder("B")
        names = {key: field.source_key or key for key, field in fields.items()}
        strings = Interner()
        encodings, notes = {}, Counter[str]()
        for key, field in fields.items():
            tables = {table: ColumnBuilder(typecode) for table, typecode in field.tables.items()}
            builders |= {f"@{key}.{table}": builder for table, builder in tables.items()}
            encodings[key] = Encoding(reader.tokenizer, strings, Counter(), tables, {})

        def encode(key: str, record: Record, where: str) -> Segments:
            try:
                if record.get(key) is None:
                    raise DataError("it is missing or null.")
                segments = fields[key].encode(record[key], encodings[key])
                needed = purpose == "evaluate" and fields[key].target and not fields[key].scored_when_empty
                if needed and not any(map(len, segments)):
                    raise DataError("it is empty, so the record cannot be scored.")
                return segments
            except DataError as error:
                raise DataError(f"{where}, field {names[key]!r}: {error}") from error

        settings: set[tuple[str, Any]] = set()
        for number, read in enumerate(records, start=1):
            where = getattr(read, "where", f"{name}, record {number}")
            if purpose != "predict" and not reader.has_target(read):
                notes["marked as having no target, so skipped"] += 1
                continue
            settings.update((key, read[key]) for key in reader.model_settings if key in read)
            for record in reader.training_records(read) if purpose == "train" else [read]:
                encoded = {key: encode(key, record, where) for key in fields}
                empty = [key for key, segments in encoded.items() if not any(map(len, segments))]
                if empty and purpose == "train":
                    encodings[empty[0]].notes[f"{fields[empty[0]].when_empty}, so skipped"] += 1
                    continue
                if purpose == "evaluate":
                    kept = {key: value for key, value in record.items() if not (key in fields and fields[key].tables)}
                    encoded[_RECORDS] = [json.dumps(kept, default=str).encode()]
                for key, segments in encoded.items():
                    builders[key].append(segments)
        notes.update({f"{names[key]} {note}": count for key in fields for note, count in encodings[key].notes.items()})
        columns = {key: builder.build() for key, builder in builders.items()}
        for key, field in fields.items() if purpose == "train" and not reader.minus_one else ():
            if isinstance(field, Label) and has_unclear_minus_one(dict(columns[key].frequencies(list(strings)))):
                raise DataError(f"{name}: some records have the label -1. {MINUS_ONE_ADVICE}")
        return cls(reader, name, list(strings), columns, notes, sorted(settings))

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).record_offsets) - 1

    def lengths(self) -> dict[str, np.ndarray]:
        """For each field, every record's number of tokens or values."""
        fields = {key: field for key, field in self.reader.fields.items() if key in self.columns}
        return {key: field.lengths(self.columns[key], self._lookup(key)) for key, field in fields.items()}

    def records(self) -> list[Record]:
        """The records as the reader gave them. Only a data set made to `evaluate` has them."""
        return [json.loads(self.columns[_RECORDS].flat(index).tobytes()) for index in range(len(self))]

    def digest(self) -> str:
        """A fingerprint that changes when the tokens do."""
        digest = hashlib.sha256(json.dumps(self.strings).encode())
        for column in self.columns.values():
            for array in vars(column).values():
                digest.update(array.data)
        return digest.hexdigest()

    def counts(self) -> Counts:
        """How often each vocabulary entry occurs, by namespace."""
        counts: Counts = {}
        for key, field in self.reader.fields.items():
            field.count(self.columns[key], self._lookup(key), counts)
        return counts

    def batcher(self, vocab: Vocabulary, device: torch.device | str = "cpu") -> Callable[[Sequence[int]], Batch]:
        """A function from record numbers to the keyword arguments of a model's `forward`."""
        try:
            collators = {
                key: field.collator(self.columns[key], self._lookup(key), vocab)
                for key, field in self.reader.fields.items()
                if key in self.columns
            }
        except DataError as error:
            raise DataError(f"{self.name}: {error}{self.reader._label_advice(self.name)}") from error
        target = torch.device(device)

        def gather(records: Sequence[int]) -> Batch:
            parts = ((key, collate(np.asarray(records))) for key, collate in collators.items())
            return {key: send(part, target) if torch.is_tensor(part) else part.to(target) for key, part in parts}

        return gather

    def _lookup(self, key: str) -> Lookup:
        tables = {table: self.columns[f"@{key}.{table}"] for table in self.reader.fields[key].tables}
        return Lookup(
            self.strings, self.reader.token_indexers, tables, getattr(self.reader.tokenizer, "join_subwords", None)
        )
