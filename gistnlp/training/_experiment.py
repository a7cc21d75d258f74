"""From a config to a trained archive."""

import inspect
import itertools
import json
import logging
import random
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat

from gistnlp._devices import choose_device, without_subnormals
from gistnlp._paths import SAMPLE_PREFIX, StrPath, resolve
from gistnlp.archive import _reader_key, _save_archive
from gistnlp.config import InputFile, Lazy, load_config, parse
from gistnlp.config._loading import Overrides
from gistnlp.config._plugins import import_plugins
from gistnlp.data import DataLoader, Dataset, DatasetReader, Vocabulary
from gistnlp.data._cache import read_dataset
from gistnlp.data._held_out import HeldOut
from gistnlp.data._vocabulary import Counts
from gistnlp.data._vocabulary_kinds import CountedVocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.model import Model
from gistnlp.modules import TextFieldEmbedder, TokenEmbedder
from gistnlp.modules._initializers import fresh_modules
from gistnlp.modules._names import named_parameters
from gistnlp.training._evaluation import Evaluator
from gistnlp.training._run_folder import RunFolder
from gistnlp.training._schedule import Schedule
from gistnlp.training._trainer import Trainer

logger = logging.getLogger(__name__)

Seed = Annotated[int, Field(ge=0, lt=2**32)]


@dataclass(kw_only=True)
class Experiment:
    """The top level of a config.

    Args:
        dataset_reader: Reads every data file.
        train_data_path: The file to learn from.
        model: What is trained.
        data_loader: Makes the batches.
        trainer: The optimizer, the epochs and the rest of the schedule.
        validation_data_path: The file that chooses the best epoch.
        validation_split: Where there is no such file, hold out this many training records, or below 1 this share.
        test_data_path: The file for `evaluate_on_test`.
        evaluate_on_test: Score the best weights on `test_data_path` at the end.
        validation_data_loader: Makes the batches for validation and testing. By default, `data_loader`.
        validation_dataset_reader: Reads for validation, testing and prediction. By default, `dataset_reader`.
        vocabulary: Which strings get ids.
        datasets_for_vocab_creation: The files whose strings are counted for it.
        random_seed: Seeds Python's generator and the order of the batches.
        numpy_seed: Seeds NumPy's generator.
        pytorch_seed: Seeds torch's generator: the first weights, and dropout.
        type: Only `default`.
    """

    dataset_reader: Lazy[DatasetReader]
    train_data_path: InputFile
    model: Lazy[Model]
    data_loader: DataLoader
    trainer: Schedule
    validation_data_path: InputFile | None = None
    validation_split: PositiveFloat | None = None
    test_data_path: InputFile | None = None
    evaluate_on_test: bool = False
    validation_data_loader: DataLoader | None = None
    validation_dataset_reader: Lazy[DatasetReader] | None = None
    vocabulary: Lazy[Vocabulary] | None = None
    datasets_for_vocab_creation: Sequence[Literal["train", "validation", "test"]] = ("train",)
    random_seed: Seed = 13370
    numpy_seed: Seed = 1337
    pytorch_seed: Seed = 133
    type: Literal["default"] = "default"

    def build_model(self, dataset: Dataset, counted: Sequence[Dataset] | None = None) -> Model:
        """A new model to train on `dataset`, with the vocabulary of that or of `counted`."""
        random.seed(self.random_seed)
        np.random.seed(self.numpy_seed)
        torch.manual_seed(self.pytorch_seed)
        counts: Counts = {}
        for part in [dataset] if counted is None else counted:
            for namespace, counter in part.counts().items():
                counts.setdefault(namespace, Counter()).update(counter)
        vocab = (self.vocabulary or Lazy(CountedVocabulary)).construct(counts=counts)
        model = self.model.construct(vocab=vocab)
        try:
            inspect.signature(model.forward).bind(**dataset.reader.fields)
        except TypeError as error:
            raise ConfigurationError(
                f"The reader's fields ({', '.join(dataset.reader.fields)}) do not fit "
                f"{type(model).__name__}.forward: {error}."
            ) from error
        for module in fresh_modules(model):
            if isinstance(module, TextFieldEmbedder):
                module._check(dataset.reader)
            if isinstance(module, TokenEmbedder):
                module.initialize(dataset)
        model._initializer(model)
        return model


def train(
    config: StrPath | Mapping[str, Any],
    folder: StrPath | None = None,
    *,
    overrides: Overrides = None,
    data: StrPath | None = None,
    recover: bool = False,
    force: bool = False,
    dry_run: bool = False,
) -> dict[str, Any]:
    """Train a model, write its run folder, and return its metrics.

    Args:
        config: A Jsonnet file, the name of a bundled config, or the settings themselves.
        folder: The run folder. By default, a new one under `runs/`.
        overrides: Changes to the config, by dotted key.
        data: A folder with `train.*`, `dev.*` or `val.*`, and optionally `test.*`.
        recover: Go on with the run in `folder`.
        force: Replace the run in `folder`.
        dry_run: Check the config, the data and the model, but train nothing and write no run folder.
    """
    import_plugins()
    settings = json.loads(json.dumps(load_config(config, overrides, data), default=str, sort_keys=True))
    experiment = parse(Experiment, settings).construct()
    if recover and folder is None:
        raise ConfigurationError("--recover needs -s to name the folder of the run.")
    run = RunFolder(_new_run_folder(config) if folder is None else Path(folder).expanduser(), settings, recover, force)
    with run.collecting_log(), without_subnormals():
        trainer, test = _prepare(experiment, run)
        if dry_run:
            for name, parameter in named_parameters(trainer.model):
                logger.info("%s %s%s", name, list(parameter.shape), "" if parameter.requires_grad else ", frozen")
            return {"parameters": _count_parameters(trainer.model), "training_records": len(trainer.sizes)}
        with run.claim():
            run.write_vocabulary(trainer.model.vocab)
            metrics = trainer.train()
            _save_archive(run.archive, trainer.model, settings)
            logger.info("The model is in %s.", run.archive)
            if test:
                metrics |= {f"test_{name}": value for name, value in test.run().metrics.items()}
            run.write_json("metrics.json", metrics)
    return metrics


def _new_run_folder(config: StrPath | Mapping[str, Any]) -> Path:
    """A name under `runs/` that is not taken: the config's, with the time if that is needed."""
    name = "run" if isinstance(config, Mapping) else Path(config).stem
    stamped = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = itertools.chain([name, stamped], (f"{stamped}-{number}" for number in itertools.count(2)))
    return next(path for path in (Path("runs", candidate) for candidate in names) if not path.exists())


def _prepare(experiment: Experiment, run: RunFolder) -> tuple[Trainer, Evaluator | None]:
    """Read the data, build the model and check that they fit together."""
    device = choose_device(experiment.trainer.cuda_device)
    if experiment.train_data_path.startswith(SAMPLE_PREFIX):
        logger.info("%s", (resolve(experiment.train_data_path).parent / "NOTICE").read_text(encoding="utf-8").strip())
    reader, reader_config = experiment.dataset_reader.construct(), run.config["dataset_reader"]
    held_out = None
    if experiment.validation_split and not experiment.validation_data_path:
        held_out = HeldOut(experiment.validation_split, experiment.random_seed)
    dataset = read_dataset(reader, experiment.train_data_path, "train", reader_config, held_out)
    datasets, counted = {"train": dataset}, experiment.datasets_for_vocab_creation
    if experiment.validation_dataset_reader:
        reader, reader_config = experiment.validation_dataset_reader.construct(), run.config[_reader_key(run.config)]
    if path := experiment.train_data_path if held_out else experiment.validation_data_path:
        datasets["validation"] = read_dataset(reader, path, "evaluate", reader_config, held_out)
    if experiment.test_data_path and (experiment.evaluate_on_test or "test" in counted):
        datasets["test"] = read_dataset(reader, experiment.test_data_path, "evaluate", reader_config)
    for name in set(counted) - set(datasets):
        raise ConfigurationError(f"datasets_for_vocab_creation has {name!r}, but there is no {name}_data_path.")
    model = experiment.build_model(dataset, [datasets[name] for name in datasets if name in counted]).to(device)

    def evaluator(name: str) -> Evaluator | None:
        loader = experiment.validation_data_loader or experiment.data_loader
        return Evaluator(model, datasets[name], loader, device) if name in datasets else None

    validation, test = evaluator("validation"), evaluator("test") if experiment.evaluate_on_test else None
    sizes = ", ".join(f"{len(tokens):,} {namespace}" for namespace, tokens in model.vocab._tokens.items())
    logger.info("Vocabulary: %s. Model: %s parameters, on %s.", sizes, f"{_count_parameters(model):,}", device)
    trainer = Trainer(
        experiment.trainer, model, dataset, experiment.data_loader, validation, run, device, experiment.random_seed
    )
    trainer.check()
    return trainer, test


def _count_parameters(model: Model) -> int:
    return sum(parameter.numel() for parameter in model.parameters())
