"""Running a side in its own process, and counting the arithmetic of a model."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.utils.flop_counter import FlopCounterMode

from gistnlp.config import parse
from gistnlp.data.cache import read_dataset
from gistnlp.modules.onednn import linear
from gistnlp.training.experiment import Experiment

HERE = Path(__file__).parent
Options = argparse.Namespace
_ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": 1 << 30, "MALLOC_MMAP_MAX_": 0}
"""The settings of glibc that the `gistnlp` command makes for itself. Every side gets them."""


class Row(NamedTuple):
    """Each side's measurements of one job, and the `operations` in the matrix multiplications of one of its units."""

    work: str
    peer: str
    ours: Sequence[float]
    theirs: Sequence[float]
    operations: float | None = None
    lower_is_better: bool = False


def run(command: Sequence[object], options: Options, variables: Mapping[str, object] = {}) -> tuple[str, float]:
    """A command's output and errors, and its seconds."""
    settings = {"OMP_NUM_THREADS": options.threads, "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": 1, **_ALLOCATOR, **variables}
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    if not options.gpu:
        environment["CUDA_VISIBLE_DEVICES"] = ""
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        status = subprocess.call(list(map(str, command)), env=environment, stdout=log, stderr=log)
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    if status:
        sys.exit(output[-5000:])
    return output, seconds


def matrix_rate(device: torch.device, dtype: torch.dtype) -> float:
    """The operations a second of the machine's quickest multiplication of two large matrices."""
    size = 8192 if device.type == "cuda" else 1024
    matrix = torch.randn(size, size, device=device, dtype=dtype)
    timer = time.process_time if device.type == "cpu" and torch.get_num_threads() == 1 else time.perf_counter
    return 2 * size**3 / min(timeit.repeat(lambda: float(linear(matrix, matrix)[0, 0]), "", timer, 20, 1))


def operations(work: Callable[[], object]) -> int:
    """How many operations the matrix multiplications of `work` have, with those inside the CPU's fused kernels."""

    def recurrent(inputs: torch.Size, first: torch.Size, second: torch.Size, *_: Any, **__: Any) -> int:
        return 2 * inputs[:2].numel() * (first.numel() + second.numel())

    def attention(queries: torch.Size, keys: torch.Size, *_: Any, **__: Any) -> int:
        return 4 * queries.numel() * keys[-2]

    aten = torch.ops.aten
    fused = {
        aten.mkldnn_rnn_layer: recurrent,
        aten.mkldnn_rnn_layer_backward: lambda *shapes, **_: 2 * recurrent(*shapes),
        aten._scaled_dot_product_flash_attention_for_cpu: attention,
        aten._scaled_dot_product_flash_attention_for_cpu_backward: lambda _, *shapes, **__: 2 * attention(*shapes),
        torch.ops.mkldnn._linear_pointwise: lambda inputs, weight, *_, **__: 2 * inputs.numel() * weight[0],
    }
    with FlopCounterMode(display=False, custom_mapping=fused) as counter:
        counter.mod_tracker.__exit__()  # Its hooks fail in `torch.autograd.grad`, and only the total is needed.
        work()
    return counter.get_total_flops()


def operations_in_training(config: dict[str, Any], field: str) -> float:
    """For each token of `field`, forwards and backwards, in a batch of middling length."""
    experiment = parse(Experiment, config).construct()
    reader = experiment.dataset_reader.construct()
    dataset = read_dataset(reader, experiment.train_data_path, "train", config["dataset_reader"])
    model, batches = experiment.build_model(dataset), experiment.data_loader.batches(dataset.lengths())
    batch = dataset.batcher(model.vocab)(batches[len(batches) // 2])
    return operations(lambda: model(**batch)["loss"].backward()) / int(batch[field].mask.sum())
