"""Setting some training records aside for validation."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from gistnlp.data.fields.labels import Label
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files import Record


@dataclass(frozen=True)
class HeldOut:
    """A seeded random validation split. `size` is a number of records, or a fraction of them if it is below 1."""

    size: float
    seed: int

    def choose(self, reader: DatasetReader, records: Iterator[Record]) -> set[int]:
        """The indices of the held-out records. Each label's first record stays in training, so no label is lost."""
        fields = {key: field for key, field in reader.fields.items() if isinstance(field, Label)}
        seen: set[tuple[str, str]] = set()
        candidates, total = [], 0
        for total, record in enumerate(records, start=1):
            if not reader.has_target(record):
                continue
            try:
                labels = {(key, label) for key, field in fields.items() for label in field._labels(record.get(key))}
            except DataError:  # The error is reported, with its location, when the file is read for training.
                continue
            if labels <= seen:
                candidates.append(total - 1)
            elif all(str(record.get(key)).strip() for key in reader.fields):
                seen |= {pair for pair in labels if pair[1]}
        count = int(self.size) if self.size >= 1 else max(1, round(self.size * total))
        if count > len(candidates) or count >= total:
            raise ConfigurationError(
                f"validation_split holds out {count:,} of {total:,} records, which leaves too few to train on. "
                "Lower it, or give a validation_data_path."
            )
        return set(random.Random(self.seed).sample(candidates, count))
