"""Saving and loading any model, as one self-contained file."""

import gzip
import io
import json
import logging
import sys
import tarfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from gistnlp.config import Lazy, Overrides, load_config, parse
from gistnlp.data import DatasetReader, Vocabulary
from gistnlp.devices import choose_device
from gistnlp.errors import ArchiveError, ConfigurationError, UserError
from gistnlp.model import Model
from gistnlp.paths import SAMPLE_PREFIX, StrPath, atomic, resolve
from gistnlp.plugins import import_listed_plugins
from gistnlp.version import __version__

__all__ = ["Archive", "load_archive", "save_archive"]

logger = logging.getLogger(__name__)

_FORMAT_VERSION = 1
ARCHIVE_NAME = "model.tar.gz"
META, CONFIG, _VOCABULARY, _WEIGHTS = _MEMBERS = (
    "meta.json",
    "config.json",
    "vocabulary.json",
    "weights.safetensors",
)
_MAX_UNPACKED_BYTES = 8 << 30


@dataclass(frozen=True)
class Archive:
    """A trained model in evaluation mode, the reader of its input, and the config that made both."""

    model: Model
    dataset_reader: DatasetReader
    config: dict[str, Any]
    device: torch.device

    @property
    def trained_on_sample(self) -> bool:
        """Whether the model learned from one of the synthetic `sample:` files."""
        return str(self.config.get("train_data_path")).startswith(SAMPLE_PREFIX)


def reader_key_of(config: Mapping[str, Any]) -> str:
    """Which of a config's readers reads for a trained model."""
    return "validation_dataset_reader" if config.get("validation_dataset_reader") else "dataset_reader"


def load_archive(
    location: StrPath, overrides: Overrides = None, cuda_device: int | None = None, *, new_parts: bool = False
) -> Archive:
    """Open an archive. Nothing is unpacked to disk, and nothing that it names is imported.

    If it needs a plugin that is not imported yet, the modules in the working directory's `.gistnlp_plugins` are.

    Args:
        location: A `model.tar.gz`, a run folder, a URL, `hf://OWNER/NAME` or `bundled:NAME`.
        overrides: Changes to the config's model, reader or data loaders.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
        new_parts: Let `overrides` add parts to the model, whose weights are then untrained.
    """
    device = choose_device(cuda_device)
    try:
        members = read_members(find_archive(location))
        meta, stored = json.loads(members[META]), json.loads(members[CONFIG])
        plugins = [str(name) for name in meta["plugins"]]
        vocab = Vocabulary(**json.loads(members[_VOCABULARY]))
        weights = safetensors.torch.load(members.pop(_WEIGHTS))
        if isinstance(stored_reader := stored.get(reader_key_of(stored)), dict):
            stored_reader.pop("max_instances", None)  # It limited training, and must not limit what is scored now.
        config = load_config(dict(stored), overrides)
    except (OSError, EOFError, zlib.error, tarfile.TarError, safetensors.SafetensorError) as error:
        raise ArchiveError(f"{location} is cut off, damaged, or not a model.tar.gz: {error}.") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ArchiveError(f"{location} has a description that cannot be read: {error!r}.") from error
    reader_key = reader_key_of(config)
    used = ("model", reader_key, "data_loader", "validation_data_loader")
    for key in config:
        if key not in used and config[key] != stored.get(key):
            raise ConfigurationError(f"Overriding {key!r} has no effect here. Override {', '.join(used)}.")
    if set(plugins) - set(sys.modules):
        import_listed_plugins()
    try:
        reader = parse(DatasetReader, config.get(reader_key), reader_key, check_files=False)
        plan = parse(Model, config.get("model"), "model", check_files=False)
    except ConfigurationError as error:
        flags = " ".join(f"--include-package {name}" for name in plugins)
        raise ConfigurationError(f"{error}\nThis model uses plugins: pass {flags}." if flags else str(error)) from error
    with torch.random.fork_rng(devices=[]):  # Loading a model leaves its caller's random numbers alone.
        model = plan.construct(vocab=vocab)
    if new_parts and overrides and (new := {k: v for k, v in _distinct_weights(model).items() if k not in weights}):
        logger.info("These weights are not in %s, and start untrained: %s.", location, ", ".join(new))
        weights |= new
    load_weights(model, weights, str(location))
    archive = Archive(model.to(device).eval(), reader.construct(vocab=vocab), config, device)
    if archive.trained_on_sample:
        logger.info("%s was trained on a synthetic sample, so its output on real data means little.", location)
    return archive


def embed_archive(
    vocab: Vocabulary, location: str, default: StrPath = "", with_parameters: bool = True
) -> tuple[Model, DatasetReader]:
    """An archive's model and reader, to stand inside the model that has `vocab`.

    Its description is kept with `vocab`, and its weights become the outer model's. So when that model's own archive
    is loaded, `location` is not opened.
    """
    weights: dict[str, Tensor] = {}
    if not vocab.embedded.is_restored(location):
        archive = load_archive(location or default, cuda_device=-1)
        parts = {"model": archive.config["model"], "dataset_reader": archive.config[reader_key_of(archive.config)]}
        vocab.embedded.add(location, parts | {"vocabulary": archive.model.vocab.to_json()})
        weights = archive.model.state_dict() if with_parameters else dict(archive.model.named_buffers())
    stored = vocab.embedded[location]
    plan = parse(Model, stored["model"], "model", check_files=False)
    model = plan.construct(vocab=Vocabulary(**stored["vocabulary"]))
    model.load_state_dict(weights, strict=False)
    reader = parse(DatasetReader, stored["dataset_reader"], "dataset_reader", check_files=False)
    return model, reader.construct(vocab=model.vocab)


def save_archive(path: Path, model: Model, config: Mapping[str, Any], half: bool = False) -> None:
    """Write a model with the config that built it. Equal models give equal bytes.

    With `half`, the parameters are stored in float16 and compressed. They are loaded as float32 again.
    """
    config = {**config, "model": model.archived_config or config["model"]}
    parts: list[Lazy[Any]] = [
        parse(Model, config["model"], check_files=False),
        parse(DatasetReader, config[reader_key_of(config)], check_files=False),
    ]
    modules = {module for part in parts for module in part.defining_modules()}
    meta = {
        "format_version": _FORMAT_VERSION,
        "gistnlp_version": __version__,
        "plugins": sorted(module for module in modules if module.partition(".")[0] != "gistnlp"),
    }
    contents = [json.dumps(part, indent=1).encode() for part in (meta, config, model.vocab.to_json())]
    weights = copy_weights(model)
    weights |= {name: weights[name].half() for name, _ in model.named_parameters() if half}
    write_members(path, dict(zip(_MEMBERS, [*contents, safetensors.torch.save(weights)], strict=True)), half)


def write_members(path: Path, members: Mapping[str, bytes], compress: bool = False) -> None:
    """Compressing saves under a tenth of a file of weights, and makes writing and reading it several times slower."""
    with (
        atomic(path) as partial,
        partial.open("wb") as file,
        gzip.GzipFile("", "wb", int(compress), file, mtime=0) as compressed,  # Equal models give equal bytes.
        tarfile.open(fileobj=compressed, mode="w") as tar,
    ):
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))


def _distinct_weights(model: Model) -> dict[str, Tensor]:
    """The model's state, with a tied tensor under its first name only."""
    named: dict[int, tuple[str, Tensor]] = {}
    for name, tensor in model.state_dict(keep_vars=True).items():
        named.setdefault(id(tensor), (name, tensor))
    return dict(named.values())


def copy_weights(model: Model) -> dict[str, Tensor]:
    """A copy of the weights on the CPU, to be saved. Weights that are not finite never are."""
    weights = {
        name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in _distinct_weights(model).items()
    }
    for name, _ in model.named_parameters():
        if not weights[name].isfinite().all():
            raise UserError(f"Training diverged: {name} is not finite. Lower the learning rate, or set grad_norm.")
    return weights


def load_weights(model: Model, weights: Mapping[str, Tensor], where: str) -> None:
    """Set a model's weights, or name the first one that does not fit. `where` names their file in that message."""
    wanted = {name: tuple(tensor.shape) for name, tensor in _distinct_weights(model).items()}
    found = {name: tuple(tensor.shape) for name, tensor in weights.items()}
    for name in sorted(wanted.keys() | found.keys()):
        if wanted.get(name) != found.get(name):
            raise ArchiveError(
                f"The weights in {where} do not fit the model: {name} is {found.get(name, 'absent')} there, "
                f"and {wanted.get(name, 'absent')} in the model. An override cannot change a trained model's shape."
            )
    model.load_state_dict(weights, strict=False)


def find_archive(location: StrPath) -> Path:
    """The archive at a path or URL, in a run folder, or in the hub's repository `hf://OWNER/NAME[@REVISION]`."""
    path = resolve(location)
    if path.is_dir() and not (path / ARCHIVE_NAME).is_file():
        if inner := sorted(path.glob(f"*/{ARCHIVE_NAME}")):
            raise ArchiveError(f"{location} is a folder of runs. Name one of them, such as {inner[0].parent}.")
        raise ArchiveError(
            f"{location} has no {ARCHIVE_NAME}. If its training stopped early, finish it with --recover."
        )
    return path / ARCHIVE_NAME if path.is_dir() else path


def read_members(path: Path) -> dict[str, bytes]:
    members: dict[str, bytes] = {}
    with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        for member in tar:
            if member.name not in _MEMBERS or member.name in members or not member.isfile():
                raise ArchiveError(f"{path} holds {member.name!r}, which is no part of a gistnlp archive.")
            if member.size + sum(map(len, members.values())) > _MAX_UNPACKED_BYTES:
                raise ArchiveError(f"{path} unpacks to more than the limit of {_MAX_UNPACKED_BYTES >> 30} GiB.")
            contents = tar.extractfile(member)
            assert contents
            members[member.name] = contents.read()
            if member.name == META and (version := json.loads(members[META])["format_version"]) > _FORMAT_VERSION:
                raise ArchiveError(
                    f"{path} has format version {version}; this gistnlp reads up to {_FORMAT_VERSION}. Upgrade it."
                )
        stream.read(1 << 20)  # Past the tar's padding, so that gzip verifies its checksum.
    if missing := [name for name in _MEMBERS if name not in members]:
        raise ArchiveError(f"{path} is not a gistnlp archive: it has no {missing[0]}.")
    return members
