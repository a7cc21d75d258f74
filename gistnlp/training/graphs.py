"""Replaying a step's forward and backward passes as a CUDA graph, which avoids the overhead of kernel launches."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from gistnlp.data import TextBatch

_MAX_GRAPHS = 100

Texts = dict[str, TextBatch]
Loss = Callable[[Texts], tuple[Tensor, Any]]


class _Graph(NamedTuple):
    replay: Callable[[], None]
    inputs: list[Tensor]
    used: list[int]
    """The parameters that get a gradient."""


def _tensors(batch: Texts) -> list[Tensor]:
    return [tensor for text in batch.values() for tensor in (text.words, text.mask, text.segments, *text.ids.values())]


class Graphs:
    """One CUDA graph for each batch shape. The graphs share a memory pool and their output buffers."""

    def __init__(self, loss: Loss, parameters: Sequence[Tensor]) -> None:
        self.loss, self.parameters, self.device = loss, parameters, parameters[0].device
        self.gradients = [torch.empty_like(parameter) for parameter in parameters]
        self.totals = torch.zeros(2, dtype=torch.float64, device=self.device)
        self.graphs: dict[tuple[torch.Size, ...], _Graph] = {}
        self.pool, self.stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream(self.device)

    def run(self, batch: Texts, is_pooled: bool) -> Tensor | None:
        """Accumulate the gradients of a batch that is on the CPU, and return its total loss and total weight.

        The gradients are those of the mean loss, or of the total loss if `is_pooled`. A new shape returns None once
        `_MAX_GRAPHS` graphs have been captured.
        """
        inputs = _tensors(batch)
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes not in self.graphs:
            if len(self.graphs) == _MAX_GRAPHS:
                return None
            self.graphs[shapes] = self._capture(batch)
        graph = self.graphs[shapes]
        for slot, tensor in zip(graph.inputs, inputs, strict=True):
            slot.copy_(tensor.pin_memory(), non_blocking=True)
        graph.replay()
        for index in graph.used:
            parameter, gradient = self.parameters[index], self.gradients[index]
            if is_pooled:
                gradient = gradient * self.totals[1]
            parameter.grad = gradient if parameter.grad is None else parameter.grad.add_(gradient)
        return self.totals

    def _capture(self, batch: Texts) -> _Graph:
        batch = {name: text.to(self.device) for name, text in batch.items()}
        graph, random = torch.cuda.CUDAGraph(), torch.cuda.get_rng_state(self.device)
        torch.cuda.synchronize(self.device)
        with torch.cuda.stream(self.stream):
            # Warm up first: libraries choose kernels and allocate memory on first use, which cannot be captured.
            self._step(batch)
            graph.capture_begin(self.pool, capture_error_mode="thread_local")
            used = self._step(batch)
            graph.capture_end()
        torch.cuda.synchronize(self.device)
        torch.cuda.set_rng_state(random, self.device)
        return _Graph(graph.replay, _tensors(batch), used)

    def _step(self, batch: Texts) -> list[int]:
        loss, weight = self.loss(batch)
        found = torch.autograd.grad(loss, self.parameters, allow_unused=True)
        used = [index for index, gradient in enumerate(found) if gradient is not None]
        torch._foreach_copy_([self.gradients[index] for index in used], [found[index] for index in used])
        self.totals.copy_(torch.stack([loss.detach().double() * weight, weight.double()]))
        return used
