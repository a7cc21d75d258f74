"""Where records come from: a file in a reader's own format, a Python list, or a Hugging Face dataset."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from gistnlp.data.fields.labels import UNLABELLED
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files import Record, Row, display_name, input_path, read_json_lines
from gistnlp.paths import StrPath, cache_folder, fingerprint

Data = StrPath | Iterable[Mapping[str, Any]]
"""A location, a list of records, or a Hugging Face dataset."""

HUB_DATASET = re.compile(r"hf://datasets/(?P<name>[\w.-]+(?:/[\w.-]+)?)(?::(?P<config>[^#]+))?(?:#(?P<split>.+))?")
_STORED_SUFFIX = ".records"


def is_location(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def name_of(data: Any) -> str:
    """What messages call the data."""
    return display_name(data) if is_location(data) else "the given records"


def local_path(data: Any) -> Path | None:
    """The file or folder that holds the data, or `-`. Records in memory and datasets of the hub have none."""
    return input_path(data) if is_location(data) and not HUB_DATASET.fullmatch(str(data)) else None


def read_records(reader: DatasetReader, data: Data) -> Iterator[Record]:
    """The reader's records. Those that are not in a file of its own format go through its `parse`."""
    path = local_path(data)
    if path is None:
        rows = _rows(load_hub_dataset(str(data)) if is_location(data) else data, name_of(data))
    elif path.suffix == _STORED_SUFFIX:
        rows = read_json_lines(path)
    elif path.suffix.lower() == ".parquet":
        rows = _rows(_from_datasets(data, lambda datasets: datasets.Dataset.from_parquet(str(path))), name_of(data))
    elif any((path / name).is_file() for name in ("dataset_info.json", "dataset_dict.json")):
        rows = _rows(_from_datasets(data, lambda datasets: datasets.load_from_disk(path)), name_of(data))
    else:
        return reader._read(path)
    return map(reader.parse_row, rows)


def store_records(records: Any, split: str) -> str:
    """Write records to a private file, named by its contents, so that a config can name them and a run can resume."""
    folder = cache_folder() / "records"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        partial = Path(temporary, split)
        partial.touch(0o600)
        with partial.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row, default=str) + "\n" for row in _rows(records, f"The {split} data"))
        return str(partial.replace(folder.absolute() / f"{split}-{fingerprint([], [partial])}{_STORED_SUFFIX}"))


def load_hub_dataset(location: str) -> Any:
    """The dataset at `hf://datasets/NAME[:CONFIG]#SPLIT`, or without `#SPLIT`, all its splits by name."""
    match = HUB_DATASET.fullmatch(location)
    assert match
    name, config, split = match.groups()
    return _from_datasets(location, lambda datasets: datasets.load_dataset(name, config, split=split))


def _from_datasets(location: object, load: Any) -> Any:
    try:
        import datasets
    except ImportError as error:
        raise ConfigurationError(f"Reading {location} needs: pip install 'gistnlp[datasets]'.") from error
    try:
        return load(datasets)
    except (OSError, ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
        raise DataError(f"{location} did not load as a Hugging Face dataset: {error}") from error


def _rows(records: Any, name: str) -> Iterator[Row]:
    if isinstance(records, Mapping):
        keys = ", ".join(map(str, records))
        raise DataError(f"{name}: expected a list of records or one split of a dataset, and got a mapping of {keys}.")
    if isinstance(records, bytes) or not isinstance(records, Iterable):
        raise DataError(f"{name}: expected a path, a list of records or a dataset, and got a {type(records).__name__}.")
    features = getattr(records, "features", None)
    for number, record in enumerate(records, start=1):
        row = Row(record, f"{name}, record {number}")
        row.update({key: _named(value, (features or {}).get(key)) for key, value in row.items()})
        yield row


def _named(value: Any, feature: Any) -> Any:
    """A value as plain data, with the names that a dataset's `ClassLabel` gives to its numbers."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list) and hasattr(feature, "feature"):
        return [_named(item, feature.feature) for item in value]
    if not (isinstance(value, int) and hasattr(feature, "int2str")):
        return value
    return feature.int2str(value) if value >= 0 else UNLABELLED
