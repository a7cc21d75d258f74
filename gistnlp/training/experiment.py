"""The top level of a config, and the model that it describes."""

import inspect
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat

from gistnlp.config import InputFile, Lazy
from gistnlp.data import DataLoader, Dataset, DatasetReader, Vocabulary
from gistnlp.data.vocabulary.kinds import CountedVocabulary
from gistnlp.data.vocabulary.vocabulary import Counts
from gistnlp.errors import ConfigurationError
from gistnlp.model import Model
from gistnlp.modules import TextFieldEmbedder, TokenEmbedder
from gistnlp.modules.parameters.initializers import fresh_modules
from gistnlp.training.launch import Distributed
from gistnlp.training.schedule import Schedule

Seed = Annotated[int, Field(ge=0, lt=2**32)]


@dataclass(kw_only=True)
class Experiment:
    """The top level of a config.

    Args:
        dataset_reader: Reads every data file.
        train_data_path: The training data.
        model: The model to train.
        data_loader: Makes the batches.
        trainer: The optimizer, the epochs and the rest of the schedule.
        validation_data_path: The validation data, which chooses the best epoch.
        validation_split: Without a validation file, hold out this many training records, or this fraction of them if it
            is below 1.
        test_data_path: The file for `evaluate_on_test`.
        evaluate_on_test: Score the best weights on `test_data_path` at the end.
        validation_data_loader: Makes the batches for validation and testing. By default, `data_loader`.
        validation_dataset_reader: The reader for validation, testing and prediction. By default, `dataset_reader`.
        vocabulary: Which strings get ids.
        datasets_for_vocab_creation: The splits from which the vocabulary is built.
        random_seed: Seeds Python's generator and the order of the batches.
        numpy_seed: Seeds NumPy's generator.
        pytorch_seed: Seeds torch's generator, which drives weight initialisation and dropout.
        distributed: Trains in several processes.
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
    distributed: Distributed | None = None
    type: Literal["default"] = "default"

    def seed(self, offset: int = 0) -> None:
        """Seed every global generator."""
        random.seed(self.random_seed + offset)
        np.random.seed((self.numpy_seed + offset) % 2**32)
        torch.manual_seed(self.pytorch_seed + offset)

    def build_model(self, dataset: Dataset, counted: Sequence[Dataset] | None = None) -> Model:
        """Build a model to train on `dataset`. The vocabulary comes from `counted`, or by default from `dataset`."""
        self.seed()
        counts: Counts = {}
        for part in [dataset] if counted is None else counted:
            for namespace, counter in part.counts().items():
                counts.setdefault(namespace, Counter()).update(counter)
        vocab = (self.vocabulary or Lazy(CountedVocabulary)).construct(counts=counts)
        dataset.reader.tokenizer.embed_in(vocab)
        model = self.model.construct(vocab=vocab)
        try:
            inspect.signature(model.forward).bind(**dataset.reader.fields)
        except TypeError as error:
            raise ConfigurationError(
                f"The reader's fields ({', '.join(dataset.reader.fields)}) do not fit "
                f"{type(model).__name__}.forward: {error}."
            ) from error
        for key, value in dataset.model_settings:
            if getattr(model, key, value) != value:
                raise ConfigurationError(
                    f"{dataset.name} has targets that were made at {key} {value:g}, but model.{key} is "
                    f"{getattr(model, key):g}. Set model.{key} to {value:g}, or make all the targets again."
                )
        for module in fresh_modules(model):
            if isinstance(module, TextFieldEmbedder):
                module.check_reader(dataset.reader)
            if isinstance(module, TokenEmbedder):
                module.initialize(dataset)
        model.initializer_applicator(model)
        return model
