"""Linear layers that use oneDNN on the AMD processors where it is faster than torch's default."""

import functools
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from gistnlp.devices import as_recurrent

_LEAST_WORK = 1 << 22
_LEAST_WIDTH = 64


@functools.cache
def prefers_onednn() -> bool:
    """Whether this is an AMD processor with AVX-512, where MKL's float32 matmul has half the speed of oneDNN's."""
    info = Path("/proc/cpuinfo")
    is_amd = info.exists() and "AuthenticAMD" in info.read_text()
    return is_amd and torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.backends.mkldnn.is_available()


class _OneDnnMatmul(torch.autograd.Function):
    """The matrix multiplication `inputs @ weight.T + bias`, with oneDNN. It supports double backward."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(inputs, weight)
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight), needed = context.saved_tensors, context.needs_input_grad
        gradient = gradient.contiguous()
        of_inputs = _OneDnnMatmul.apply(gradient, weight.T, None) if needed[0] else None
        of_weight = None
        if needed[1] and len(weight) > weight.size(1):  # The first operand gets copied, so put the smaller one first.
            of_weight = _OneDnnMatmul.apply(inputs.T, gradient.T, None).T
        elif needed[1]:
            of_weight = _OneDnnMatmul.apply(gradient.T, inputs.T, None)
        return of_inputs, of_weight, gradient.sum(0) if needed[2] else None


def is_plain() -> bool:
    """Whether torch is in eager mode (no tracing, compiling or functorch), with oneDNN enabled."""
    is_recorded = torch._C._is_tracing() or torch.compiler.is_compiling() or torch._C._are_functorch_transforms_active()
    return not is_recorded and bool(torch.backends.mkldnn.enabled)


def _goes_to_onednn(inputs: Tensor, weight: Tensor) -> bool:
    if not (inputs.is_cpu and is_plain() and prefers_onednn()) or torch.is_autocast_enabled("cpu"):
        return False
    is_large = inputs.numel() * len(weight) >= _LEAST_WORK and min(weight.shape) >= _LEAST_WIDTH
    return is_large and inputs.dtype == weight.dtype == torch.float32


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """The same result as `torch.nn.functional.linear`. Large inputs use oneDNN on AMD processors with AVX-512."""
    if not _goes_to_onednn(inputs, weight):
        return nn.functional.linear(inputs, weight, bias)
    rows = inputs.shape[:-1].numel()
    # oneDNN compiles and keeps a kernel for each shape, so the rows are rounded up to 32, 40, 48, 56, 64, 80, ...
    flat = inputs.reshape(rows, -1).contiguous()
    if extra := -rows % (1 << max(0, rows.bit_length() - 3)):
        flat = torch.cat([flat, flat.new_zeros(extra, flat.size(1))])
    outputs = _OneDnnMatmul.apply(flat, weight, bias)
    return (outputs[:rows] if extra else outputs).view(*inputs.shape[:-1], -1)


def lstm_step(inputs: Tensor, hidden: Tensor, cell: Tensor, lstm: nn.LSTM) -> tuple[Tensor, Tensor]:
    """The next hidden state and cell of a one-layer LSTM."""
    on_inputs, on_hidden, input_bias, hidden_bias = parameters = list(lstm.parameters())
    if torch.is_grad_enabled() or not _goes_to_onednn(hidden, on_hidden):
        return as_recurrent(torch.lstm_cell, inputs.device)(inputs, (hidden, cell), *parameters)
    gates = linear(inputs, on_inputs, input_bias).add_(linear(hidden, on_hidden, hidden_bias))
    return apply_gates(gates, cell)


def apply_gates(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """An LSTM's next hidden state and cell, from its four gates' logits in torch's order."""
    write, keep, candidate, read = gates.chunk(4, -1)
    cell = keep.sigmoid() * cell + write.sigmoid() * candidate.tanh()
    return read.sigmoid() * cell.tanh(), cell


class Linear(nn.Linear):
    """A replacement for `torch.nn.Linear`, with the same parameters, that computes with `linear`."""

    def forward(self, input: Tensor) -> Tensor:
        """Apply the layer to the last dimension of `input`."""
        return linear(input, self.weight, self.bias)
