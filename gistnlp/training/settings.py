"""A run's config as plain JSON, with its data named by locations, whatever form it was given in."""

import json
import logging
from collections.abc import Iterator, Mapping
from typing import Any

from gistnlp.config import Overrides, load_config
from gistnlp.config.loading import SPLITS
from gistnlp.data.records import HUB_DATASET, Data, is_location, load_hub_dataset, store_records
from gistnlp.errors import ConfigurationError
from gistnlp.paths import StrPath

logger = logging.getLogger(__name__)

Config = StrPath | Mapping[str, Any]
TrainingData = Data | Mapping[str, Data] | None

_HELD_OUT = 0.1


def run_settings(config: Config, overrides: Overrides, data: TrainingData) -> dict[str, Any]:
    """The config with its overrides and data. Records in memory are stored in files, which it then names."""
    if isinstance(data, str) and HUB_DATASET.fullmatch(data):
        data = {"train": data} if "#" in data else {split: f"{data}#{split}" for split in load_hub_dataset(data)}
    if data is None or is_location(data):
        settings = load_config(config, overrides, data)  # type: ignore[arg-type]
    else:
        own = load_config(config)
        paths = _split_paths(data if isinstance(data, Mapping) else {"train": data})
        settings = load_config(own | paths, overrides)
        if own.get("validation_data_path") and not (settings["validation_data_path"] or "validation_split" in settings):
            logger.info("There is no validation data, so a tenth of the training records are held out.")
            settings["validation_split"] = _HELD_OUT
    settings |= {key: _location(settings[key], key) for key in SPLITS if settings.get(key) is not None}
    return dict(json.loads(json.dumps(settings, default=str, sort_keys=True)))


def _split_paths(splits: Mapping[str, Any]) -> dict[str, str | None]:
    paths: dict[str, str | None] = {}
    for key, names in SPLITS.items():
        found = [name for name in splits if str(name).lower() in names]
        if len(found) > 1 or (not found and key == "train_data_path"):
            raise ConfigurationError(
                f"The data has the splits {', '.join(map(str, splits))}. It needs `train`, and may have one of `dev`, "
                "`val` and `validation`, and `test`."
            )
        paths[key] = _location(splits[found[0]], key) if found else None
    if unused := [str(name) for name in splits if not any(str(name).lower() in names for names in SPLITS.values())]:
        logger.warning("These splits are not used: %s. Name them train, validation or test.", ", ".join(unused))
    return paths


def _location(data: Any, key: str) -> str:
    return str(data) if is_location(data) else store_records(data, SPLITS[key][0])


def dotted_leaves(node: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each value of a config, under the dotted key that would override it."""
    if isinstance(node, list) and any(isinstance(item, dict) for item in node):
        node = dict(enumerate(node))
    if isinstance(node, dict) and node:
        for key, value in node.items():
            yield from dotted_leaves(value, f"{path}.{key}" if path else key)
    else:
        yield path, node
