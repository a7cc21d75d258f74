"""Turning a Jsonnet file, its overrides and a data folder into plain data."""

import copy
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gistnlp.errors import ConfigurationError, suggest
from gistnlp.paths import StrPath, bundled

Overrides = str | Mapping[str, Any] | None
"""Changes to a config, as Jsonnet text or a dict. A key may be a dotted path."""

SPLITS = {
    "train_data_path": ("train",),
    "validation_data_path": ("dev", "val", "valid", "validation"),
    "test_data_path": ("test",),
}


def load_config(
    source: StrPath | Mapping[str, Any], overrides: Overrides = None, data: StrPath | None = None
) -> dict[str, Any]:
    """Read a config.

    Args:
        source: A Jsonnet or JSON file, the name of a bundled config, or the settings themselves.
        overrides: An object, or Jsonnet text of one. A dotted key patches one value; an object
            replaces its subtree.
        data: A folder with `train.*`, `dev.*` or `val.*`, and optionally `test.*`, to use in place
            of the config's own data.
    """
    if isinstance(source, Mapping):
        config = copy.deepcopy(dict(source))
    else:
        path = _find(os.fspath(source))
        config = _evaluate(path.read_bytes(), str(path))
    if isinstance(overrides, str):
        overrides = _evaluate(os.fsencode(overrides.strip() or "{}"), "The argument")
    if data is not None:
        holds_out = {**config, **(overrides or {})}.get("validation_split")
        config |= _data_paths(Path(data).expanduser(), needs_dev=not holds_out)
    for key, value in (overrides or {}).items():
        _override(config, key, copy.deepcopy(value))
    return config


def bundled_configs() -> dict[str, Path]:
    """The configs that ship with gistnlp, by name."""
    root = bundled("training_configs")
    return {path.relative_to(root).with_suffix("").as_posix(): path for path in sorted(root.rglob("*.jsonnet"))}


def _find(name: str) -> Path:
    if (path := Path(name).expanduser()).is_file():
        return path
    configs = bundled_configs()
    short = name.removeprefix("training_configs/").removesuffix(".jsonnet")
    if short not in configs:
        raise ConfigurationError(f"{name} is neither a file nor a bundled config. {suggest(short, configs)}")
    return configs[short]


def _evaluate(source: bytes, name: str) -> dict[str, Any]:
    import _jsonnet

    # Jsonnet takes only UTF-8, and an environment can hold other bytes.
    variables = {key: value.encode(errors="replace").decode() for key, value in os.environ.items() if key.isascii()}
    try:
        text = source.decode(json.detect_encoding(source))
        result = json.loads(
            _jsonnet.evaluate_snippet(name, text, ext_vars=variables, jpathdir=[str(bundled("training_configs"))])
        )
    except (RuntimeError, ValueError) as error:
        raise ConfigurationError(f"{name} is not valid Jsonnet: {str(error).strip()}") from error
    if not isinstance(result, dict):
        raise ConfigurationError(f'{name} must be an object, such as {{"trainer.num_epochs": 3}}.')
    return result


def _override(config: dict[str, Any], dotted: str, value: Any) -> None:
    node: Any = config
    keys = dotted.split(".")
    for depth, name in enumerate(keys):
        key: str | int = name
        if isinstance(node, list) and name.isdecimal() and int(name) < len(node):
            key = int(name)
        elif not isinstance(node, dict):
            raise ConfigurationError(
                f"The override {dotted!r} cannot be applied: {'.'.join(keys[:depth])} is {json.dumps(node)[:60]}, "
                f"which has no entry {name!r}. Override it as a whole."
            )
        if depth == len(keys) - 1:
            node[key] = value
        else:
            if isinstance(node, dict) and node.get(key) is None:
                node[key] = {}
            node = node[key]


def _data_paths(folder: Path, needs_dev: bool) -> dict[str, str | None]:
    layout = "It should hold train.*, dev.* or val.*, and optionally test.*."
    if not folder.is_dir():
        raise ConfigurationError(f"--data: {folder} is not a folder. {layout}")
    paths: dict[str, str | None] = {}
    for key, stems in SPLITS.items():
        found = sorted(path for path in folder.iterdir() if path.name.lower().partition(".")[0] in stems)
        if len(found) > 1:
            names = " and ".join(path.name for path in found)
            raise ConfigurationError(f"--data: {folder} holds {names}. Keep one, or set {key} instead.")
        if not found and key == "train_data_path":
            raise ConfigurationError(f"--data: {folder} has no train.* file. {layout}")
        if not found and key == "validation_data_path" and needs_dev:
            raise ConfigurationError(f"--data: {folder} has no dev.* file. Add one, or set validation_split.")
        paths[key] = str(found[0].absolute()) if found else None
    return paths
