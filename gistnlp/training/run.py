"""From a config to a trained archive."""

import contextlib
import copy
import functools
import itertools
import logging
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch

from gistnlp.archive import reader_key_of, save_archive
from gistnlp.config import Overrides, parse
from gistnlp.data.cache import read_dataset
from gistnlp.data.held_out import HeldOut
from gistnlp.data.records import local_path
from gistnlp.devices import choose_device, without_subnormals
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.model import Model
from gistnlp.modules.parameters.names import named_parameters
from gistnlp.paths import SAMPLE_PREFIX, StrPath, fingerprint, resolve
from gistnlp.progress import Progress
from gistnlp.training.evaluation import Evaluator
from gistnlp.training.experiment import Experiment
from gistnlp.training.interrupts import DeferredSignals, TrainingInterrupted
from gistnlp.training.launch import launch
from gistnlp.training.ranks import Ranks, join
from gistnlp.training.run_folder import SCORED_DATA, RunFolder
from gistnlp.training.settings import Config, TrainingData, run_settings
from gistnlp.training.trainer import Trainer

logger = logging.getLogger(__name__)


def train(
    config: Config,
    folder: StrPath | None = None,
    *,
    overrides: Overrides = None,
    data: TrainingData = None,
    recover: bool = False,
    force: bool = False,
    dry_run: bool = False,
) -> dict[str, Any]:
    """Train a model, write its run folder, and return its metrics.

    Args:
        config: A Jsonnet file, the name of a bundled config, or the settings themselves.
        folder: The run folder. By default, a new one under `runs/`.
        overrides: Changes to the config, by dotted key.
        data: A folder with `train.*`, `dev.*` or `val.*`, and optionally `test.*`; `hf://datasets/NAME`; a list of
            records or a Hugging Face dataset; or several of those by the names of their splits.
        recover: Resume the run in `folder`.
        force: Replace the run in `folder`.
        dry_run: Check the config, the data and the model, but train nothing and write no run folder.
    """
    settings = run_settings(config, overrides, data)
    plan = parse(Experiment, settings)
    experiment, ranks = plan.construct(), join()
    if recover and folder is None:
        raise ConfigurationError("--recover needs -s to name the folder of the run.")
    path = ranks.on_rank_zero(lambda: new_run_folder(config) if folder is None else Path(folder).expanduser())
    run = RunFolder(path, settings, recover, force)
    devices = experiment.distributed.cuda_devices if experiment.distributed else []
    if len(devices) > 1 and ranks.size == 1 and not dry_run:
        choose_device(max(devices))
        job = functools.partial(train, settings, path, recover=recover, force=force)
        return launch(job, len(devices), set(plan.defining_modules()) - {"__main__"})
    with run.collecting_log() if ranks.is_rank_zero else quietly(), without_subnormals():
        trainer, test = _prepare(experiment, run, ranks)
        if dry_run:
            for name, parameter in named_parameters(trainer.model):
                logger.info("%s %s%s", name, list(parameter.shape), "" if parameter.requires_grad else ", frozen")
            return {"parameters": _count_parameters(trainer.model), "training_records": len(trainer.sizes)}
        with run.claim() if ranks.is_rank_zero else contextlib.nullcontext():
            if ranks.is_rank_zero:
                run.write_vocabulary(trainer.model.vocab)
                run.write_json(SCORED_DATA, _scored_data(experiment, {"validation": trainer.validation, "test": test}))
            return _run(trainer, test, run, ranks)


def _run(trainer: Trainer, test: Evaluator | None, run: RunFolder, ranks: Ranks) -> dict[str, Any]:
    final = None
    try:
        metrics = trainer.train()
        if trainer.schedule.lora:
            trainer.schedule.lora.merge_into(trainer.model)
        with DeferredSignals() as signals:

            def stop_if_asked() -> None:
                if signals.received and ranks.size == 1:
                    raise TrainingInterrupted(signals.received, run.path)

            ranks.on_rank_zero(lambda: save_archive(run.archive, trainer.model, run.config))
            logger.info("The model is in %s.", run.archive)
            if test:
                result = test.run(after_batch=stop_if_asked, ranks=ranks)
                metrics |= {f"test_{name}": value for name, value in result.metrics.items()}
                ranks.on_rank_zero(lambda: run.write_scored_test(result.scored))
            ranks.on_rank_zero(lambda: run.write_json("metrics.json", metrics))
        final = dict(metrics)
        return metrics
    finally:
        for callback in trainer.callbacks:
            callback.on_end(run.path, final)


def _scored_data(experiment: Experiment, evaluators: dict[str, Evaluator | None]) -> dict[str, Any]:
    """For each split, its size and a digest of what is scored, so that a report knows which runs it may compare."""
    found = {}
    for split, evaluator in evaluators.items():
        if evaluator:
            location = getattr(experiment, f"{split}_data_path")
            path, reader = local_path(location or experiment.train_data_path), evaluator.reader
            records = evaluator.records
            files = reader._files(path) if path and path.is_file() else []
            # A file's inputs may be parsed in several ways. Held-out records differ by seed, which the report knows.
            keys = ["references", *(key for key, field in reader.fields.items() if field.target)]
            contents = [[record.get(key) for key in keys] if files else record for record in records if location]
            found[split] = {"records": len(records), "digest": fingerprint([len(records), contents], files)}
    return found


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Log nothing and show no progress, which would only repeat that of rank 0."""
    package, friendly = logging.getLogger("gistnlp"), Progress.file_friendly
    level, Progress.file_friendly = package.level, True
    package.setLevel(logging.ERROR)
    try:
        yield
    finally:
        package.setLevel(level)
        Progress.file_friendly = friendly


def _device(experiment: Experiment, ranks: Ranks) -> torch.device:
    number, local_rank = experiment.trainer.cuda_device, int(os.environ.get("LOCAL_RANK", 0)) if ranks.size > 1 else 0
    if experiment.distributed:
        devices = experiment.distributed.cuda_devices
        if local_rank >= len(devices):
            raise ConfigurationError(f"distributed.cuda_devices has no device for process {local_rank}. Leave it out.")
        number = devices[local_rank]
    elif ranks.size > 1 and number != -1 and torch.cuda.is_available():
        number = local_rank
    device = choose_device(number)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    return device


def new_run_folder(config: Config) -> Path:
    """An unused folder under `runs/`, named after the config, with a timestamp if that name is taken."""
    name = "run" if isinstance(config, Mapping) else Path(config).stem
    stamped = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = itertools.chain([name, stamped], (f"{stamped}-{number}" for number in itertools.count(2)))
    return next(path for path in (Path("runs", candidate) for candidate in names) if not path.exists())


def _prepare(experiment: Experiment, run: RunFolder, ranks: Ranks) -> tuple[Trainer, Evaluator | None]:
    """Read the data, build the model and check that they fit together."""
    device = _device(experiment, ranks)
    if experiment.train_data_path.startswith(SAMPLE_PREFIX):
        logger.info("%s", (resolve(experiment.train_data_path).parent / "NOTICE").read_text(encoding="utf-8").strip())
    reader, reader_config = experiment.dataset_reader.construct(), run.config["dataset_reader"]
    held_out = None
    if experiment.validation_split and not experiment.validation_data_path:
        held_out = HeldOut(experiment.validation_split, experiment.random_seed)
    dataset = read_dataset(reader, experiment.train_data_path, "train", reader_config, held_out)
    datasets, counted = {"train": dataset}, experiment.datasets_for_vocab_creation
    if experiment.validation_dataset_reader:
        reader, reader_config = experiment.validation_dataset_reader.construct(), run.config[reader_key_of(run.config)]
    if path := experiment.train_data_path if held_out else experiment.validation_data_path:
        datasets["validation"] = read_dataset(reader, path, "evaluate", reader_config, held_out)
    if experiment.test_data_path and (experiment.evaluate_on_test or "test" in counted):
        whole = copy.copy(reader)
        whole.max_instances = None
        try:
            datasets["test"] = read_dataset(whole, experiment.test_data_path, "evaluate", reader_config)
        except DataError as error:  # A test file often has no targets, and training does not need it.
            if "test" in counted:
                raise
            logger.warning("The test set will not be scored: %s", error)
    for name in set(counted) - set(datasets):
        raise ConfigurationError(f"datasets_for_vocab_creation has {name!r}, but there is no {name}_data_path.")
    model = experiment.build_model(dataset, [datasets[name] for name in datasets if name in counted])
    if experiment.trainer.lora:
        experiment.trainer.lora.add_to(model)
    model.to(device)
    reader.tokenizer.embed_in(model.vocab)

    def evaluator(name: str) -> Evaluator | None:
        loader = experiment.validation_data_loader or experiment.data_loader
        return Evaluator(model, datasets[name], loader, device) if name in datasets else None

    validation, test = evaluator("validation"), evaluator("test") if experiment.evaluate_on_test else None
    sizes = ", ".join(f"{model.vocab.get_vocab_size(name):,} {name}" for name in model.vocab.get_namespaces())
    logger.info("Vocabulary: %s. Model: %s parameters, on %s.", sizes, f"{_count_parameters(model):,}", device)
    trainer = Trainer(
        experiment.trainer,
        model,
        dataset,
        experiment.data_loader,
        validation,
        run,
        device,
        experiment.random_seed,
        ranks,
    )
    trainer.check()
    if not ranks.is_rank_zero:
        experiment.seed(ranks.rank)  # So that each rank draws different dropout masks and noise.
    if ranks.size > 1:
        logger.info("Training in %d processes.", ranks.size)
    return trainer, test


def _count_parameters(model: Model) -> int:
    return sum(parameter.numel() for parameter in model.parameters())
