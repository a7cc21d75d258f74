"""Saving everything that a run needs to resume, as one safetensors file with no pickle."""

import json
import random
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from gistnlp.errors import ArchiveError
from gistnlp.paths import atomic

_FORMAT_VERSION = 1
_TREE = "tree"


def save_checkpoint(path: Path, state: dict[str, Any]) -> None:
    """Replace the checkpoint at `path`. `state` holds tensors and plain values, in dicts, lists and tuples."""
    tensors: dict[str, Tensor] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, Tensor):
            tensors[str(len(tensors))] = value.detach().cpu().contiguous()
            return {"tensor": str(len(tensors) - 1)}
        if isinstance(value, dict):  # Stored as pairs, because an optimizer's keys are integers.
            return {"dict": [[key, encode(item)] for key, item in value.items()]}
        if isinstance(value, list | tuple):
            return {"tuple" if isinstance(value, tuple) else "list": [encode(item) for item in value]}
        return value.tolist() if isinstance(value, np.ndarray) else value

    metadata = {_TREE: json.dumps(encode(state)), "format_version": str(_FORMAT_VERSION)}
    with atomic(path) as partial:
        partial.write_bytes(safetensors.torch.save(tensors, metadata))


def load_checkpoint(path: Path) -> dict[str, Any]:
    """The state that `save_checkpoint` was given."""

    def decode(node: dict[str, Any]) -> Any:
        ((kind, value),) = node.items()
        return (
            file.get_tensor(value).clone()
            if kind == "tensor"
            else {"dict": dict, "list": list, "tuple": tuple}[kind](value)
        )

    try:
        with safetensors.safe_open(path, "pt") as file:
            if int(file.metadata()["format_version"]) > _FORMAT_VERSION:
                raise ArchiveError(f"{path} was written by a newer gistnlp. Upgrade to resume this run.")
            state: dict[str, Any] = json.loads(file.metadata()[_TREE], object_hook=decode)
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError) as error:
        raise ArchiveError(f"{path} is damaged: {error}. Start the run again with --force.") from error
    return state


def random_state(device: torch.device) -> dict[str, Any]:
    """The state of every global random number generator that a model might use."""
    cuda = torch.cuda.get_rng_state(device) if device.type == "cuda" else None
    return {"python": random.getstate(), "numpy": np.random.get_state(), "torch": torch.get_rng_state(), "cuda": cuda}


def set_random_state(state: dict[str, Any], device: torch.device) -> None:
    """Restore the generators to a state that `random_state` returned."""
    random.setstate(state["python"])
    np.random.set_state(state["numpy"])
    torch.set_rng_state(state["torch"])
    if device.type == "cuda" and state["cuda"] is not None:
        torch.cuda.set_rng_state(state["cuda"], device)
