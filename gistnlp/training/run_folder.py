"""The folder in which a run keeps its config, log, metrics, checkpoint and archive."""

import json
import logging
import logging.handlers
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import filelock

from gistnlp.archive import ARCHIVE_NAME
from gistnlp.config import load_config
from gistnlp.data import Record, Vocabulary
from gistnlp.data.vocabulary.files import VOCABULARY_FOLDER
from gistnlp.errors import ConfigurationError
from gistnlp.paths import atomic, write_text
from gistnlp.training.schedule import Checkpointer

_MARKER = ".gistnlp_run"
_KEPT_NAME = r"checkpoint_e\d+_b\d+\.safetensors"
_OWN_NAME = (
    rf"config\.json|metrics(_epoch_\d+)?\.json|out\.log|checkpoint\.safetensors|model\.tar\.gz|{_KEPT_NAME}"
    r"|scored_data\.json|scored_test\.jsonl"
)
_PARTIAL_NAME = rf"\.({_OWN_NAME})\.\d+\.partial"
_MAY_CHANGE = (
    "dataset_reader.minus_one",
    "distributed",
    "trainer.callbacks",
    "trainer.cuda_device",
    "trainer.cuda_graphs",
    "trainer.checkpointer",
    "evaluate_on_test",
)

SEEDS_FILE, SWEEP_FILE = "seeds.json", "sweep.json"
SCORED_DATA, SCORED_TEST = "scored_data.json", "scored_test.jsonl"


def is_run_folder(path: Path) -> bool:
    """Whether a run has started in `path`."""
    return (path / _MARKER).exists() and (path / "config.json").exists()


def seed_folder(path: Path, offset: int) -> Path:
    """The run folder of one seed of `train --seeds`."""
    return path / f"seed_{offset}"


def seed_folders(path: Path) -> list[Path]:
    """The run folders that `train --seeds` has planned in `path`, started or not. Any other folder has none."""
    if not (path / SEEDS_FILE).is_file():
        return []
    try:
        return [seed_folder(path, offset) for offset in range(json.loads((path / SEEDS_FILE).read_bytes())["seeds"])]
    except (ValueError, KeyError, TypeError) as error:
        raise ConfigurationError(f"{path / SEEDS_FILE} is damaged, or gistnlp did not write it: {error!r}.") from error


class RunFolder:
    """A run's folder. The constructor checks that the run may use `path`; nothing is written until `claim`."""

    def __init__(self, path: Path, config: dict[str, Any], recover: bool, force: bool) -> None:
        if recover and force:
            raise ConfigurationError("Pass --recover to resume a run, or --force to start it again, not both.")
        self.path, self.config, self.recover, self.force = path, config, recover, force
        self.checkpoint = path / "checkpoint.safetensors"
        self.archive = path / ARCHIVE_NAME
        self._log = logging.handlers.MemoryHandler(capacity=1)  # Buffers log records until out.log is open.
        self._check()

    @contextmanager
    def collecting_log(self) -> Iterator[None]:
        """Collect log records for `out.log`, including those from before the folder is claimed."""
        logger = logging.getLogger("gistnlp")
        level = logger.level
        logger.setLevel(min(logging.INFO, logger.getEffectiveLevel()))
        logger.addHandler(self._log)
        try:
            yield
        finally:
            logger.removeHandler(self._log)
            logger.setLevel(level)

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Lock the folder against other runs, and clear an old run if that was asked for."""
        self.path.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(filelock.FileLock(self.path / ".lock", timeout=0))
            except filelock.Timeout:
                raise ConfigurationError(
                    f"Another run is using {self.path}. Wait for it, or choose another -s."
                ) from None
            self._check()
            (self.path / _MARKER).touch()
            for path in self._files(f"{_OWN_NAME}|{_PARTIAL_NAME}" if self.force else _PARTIAL_NAME):
                path.unlink()
            self.write_json("config.json", self.config)
            file = logging.FileHandler(self.path / "out.log", encoding="utf-8", errors="backslashreplace")
            stack.callback(file.close)
            file.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
            self._log.setTarget(file)
            stack.callback(self._log.close)
            yield

    def clear(self) -> None:
        """Remove the run's own files."""
        with self.claim():
            pass
        for path in self._files(_OWN_NAME):
            path.unlink()

    def final_metrics(self) -> dict[str, Any] | None:
        """The run's metrics, if it has finished."""
        path = self.path / "metrics.json"
        return json.loads(path.read_bytes()) if path.exists() and self.archive.exists() else None

    def write_json(self, name: str, value: Any) -> None:
        write_text(self.path / name, json.dumps(value, indent=2) + "\n")

    def write_scored_test(self, scored: list[tuple[Record, Record]]) -> None:
        """Keep each test prediction with its record, for a report's paired test."""
        lines = (json.dumps({"prediction": prediction, "record": record}, default=str) for prediction, record in scored)
        write_text(self.path / SCORED_TEST, "".join(f"{line}\n" for line in lines))

    def write_vocabulary(self, vocab: Vocabulary) -> None:
        """Write `vocabulary/`, unless the user has put something of that name here."""
        folder = self.path / VOCABULARY_FOLDER
        if folder.exists() and not (folder / _MARKER).exists():
            return
        folder.mkdir(exist_ok=True)
        with (folder / _MARKER).open("a+") as written:  # It lists our files, so that no other is removed.
            written.seek(0)
            for path in self._files("|".join(map(re.escape, written.read().split())), folder):
                path.unlink()
            written.truncate(0)
            written.write(" ".join(vocab.save_to_files(folder)))

    def keep_checkpoint(self, label: str, rules: Checkpointer) -> None:
        """Copy the checkpoint if `rules` keep more than one, and delete the copies that they no longer keep."""
        count, age = rules.keep_most_recent_by_count, rules.keep_most_recent_by_age
        if count in (0, 1) and not age:
            return
        with atomic(self.path / f"checkpoint_{label}.safetensors") as partial:
            shutil.copyfile(self.checkpoint, partial)
        copies = sorted(self._files(_KEPT_NAME), key=lambda path: list(map(int, re.findall(r"\d+", path.name))))
        for path in [] if count is None else copies[: -max(count, 1)]:
            if time.time() - path.stat().st_mtime >= (age or 0):
                path.unlink()

    def _files(self, pattern: str, folder: Path | None = None) -> list[Path]:
        return sorted(path for path in (folder or self.path).glob("*") if re.fullmatch(pattern, path.name))

    def _check(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise ConfigurationError(f"{self.path} is a file. A run needs a folder: choose another -s.")
        if is_run_folder(seed_folder(self.path, 0)) and (self.path / SEEDS_FILE).exists():
            raise ConfigurationError(
                f"{self.path} holds the runs of several seeds. Pass --seeds, or choose another -s."
            )
        present = self._files(_OWN_NAME)
        if present and not (self.path / _MARKER).exists():
            raise ConfigurationError(
                f"{self.path} holds {present[0].name}, which gistnlp did not write there, so neither --recover nor "
                "--force will touch it. Move it, or choose another -s."
            )
        if present and not (self.recover or self.force):
            raise ConfigurationError(
                f"{self.path} already holds a run. Pass --recover to resume it, --force to replace it, "
                "or choose another -s."
            )
        if self.recover and (stored := self.path / "config.json").exists():
            changed = [
                key for key in _differences(load_config(stored), self.config, "") if not key.startswith(_MAY_CHANGE)
            ]
            if changed:
                raise ConfigurationError(
                    f"--recover needs the run's own config, but these differ: {', '.join(changed)}. "
                    f"Train from {stored}, or pass --force to start again."
                )


def _differences(old: Any, new: Any, path: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            yield from _differences(old.get(key), new.get(key), f"{path}.{key}" if path else key)
    elif old != new:
        yield path
