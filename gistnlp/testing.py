"""One check for any model, yours included: it trains, saves, loads, and gives the same results in any batch."""

import itertools
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from gistnlp.archive import load_archive, reader_key_of
from gistnlp.config import Overrides, parse
from gistnlp.data import DatasetReader
from gistnlp.data.cache import read_dataset
from gistnlp.inference import Predictor
from gistnlp.paths import StrPath
from gistnlp.training import train
from gistnlp.training.evaluation import evaluator_for

__all__ = ["ensure_model_can_train_save_and_load"]

_RECORDS = 12


def ensure_model_can_train_save_and_load(
    config: StrPath | Mapping[str, Any],
    folder: StrPath,
    overrides: Overrides = None,
    tolerance: float = 1e-3,
    gradients_to_ignore: tuple[str, ...] = (),
) -> dict[str, Any]:
    """Train a config, check its archive, and return the training metrics.

    It raises `AssertionError` unless the loaded model has the validation metrics that training saw,
    predicts the same for a record alone as in a batch, and gives every trainable parameter a finite gradient.

    Args:
        config: A config with a `validation_data_path`, on a few records.
        folder: An empty folder for the run, such as pytest's `tmp_path`.
        overrides: Changes to the config, by dotted key.
        tolerance: How far numbers may differ.
        gradients_to_ignore: Beginnings of the names of parameters that `forward` does not use.
    """
    metrics = train(config, folder, overrides=overrides)
    settings = json.loads(Path(folder, "config.json").read_bytes())
    data = settings.get("validation_data_path")
    if not data:
        raise AssertionError("The config needs a validation_data_path.")
    prefix = "best_validation_"
    seen = {key.removeprefix(prefix): value for key, value in metrics.items() if key.startswith(prefix)}
    archive = load_archive(folder)
    validation_reader = parse(DatasetReader, settings[reader_key_of(settings)]).construct()
    archive.dataset_reader.max_instances = validation_reader.max_instances
    again = evaluator_for(archive, data).run(wanted=seen).metrics
    _assert_close(seen, {name: again.get(name) for name in seen}, tolerance, "After loading, the metrics changed")

    predictor = Predictor(archive)
    alone, together = (list(itertools.islice(predictor.predict_file(data, size), _RECORDS)) for size in (1, _RECORDS))
    _assert_close(alone, together, tolerance, "A batch changed a prediction; is padding masked? predictions")
    json.dumps(together, allow_nan=False)

    reader = parse(DatasetReader, settings["dataset_reader"]).construct()
    dataset = read_dataset(reader, settings["train_data_path"], "train", settings["dataset_reader"])
    batch = dataset.batcher(archive.model.vocab, archive.device)(range(min(len(dataset), _RECORDS)))
    archive.model.train()(**batch)["loss"].backward()
    for name, parameter in archive.model.named_parameters():
        checked = parameter.requires_grad and not name.startswith(gradients_to_ignore)
        if checked and (parameter.grad is None or not torch.isfinite(parameter.grad).all()):
            raise AssertionError(f"The parameter {name} gets no finite gradient.")
    return metrics


def _assert_close(first: Any, second: Any, tolerance: float, where: str) -> None:
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        for key in first:
            _assert_close(first[key], second[key], tolerance, f"{where}[{key!r}]")
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        for index, pair in enumerate(zip(first, second, strict=True)):
            _assert_close(*pair, tolerance, f"{where}[{index}]")
    elif isinstance(first, float) and isinstance(second, float):
        if not math.isclose(first, second, rel_tol=tolerance, abs_tol=tolerance):
            raise AssertionError(f"{where}: {first} against {second}")
    elif first != second:
        raise AssertionError(f"{where}: {first!r} against {second!r}")
