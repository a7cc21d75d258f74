"""Choosing where a model runs, and in what precision."""

import functools
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.nn.utils.rnn import PackedSequence

from gistnlp.errors import ConfigurationError


def choose_device(cuda_device: int | None) -> torch.device:
    """A GPU by number, the CPU for -1, or for None a GPU if there is one."""
    # `device_count` asks the driver, and also counts cards that this build of torch cannot use.
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if cuda_device is None:
        cuda_device = 0 if count else -1
    if cuda_device >= count:
        raise ConfigurationError(
            f"cuda_device is {cuda_device}, but there are {count} GPUs here that torch can use. Use -1 for the CPU."
        )
    return torch.device("cpu") if cuda_device < 0 else torch.device("cuda", cuda_device)


def send(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """`tensor` on `device`. A copy to a GPU goes through pinned memory, so that the CPU need not wait for it."""
    if tensor.is_cpu and device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


@contextmanager
def without_subnormals() -> Iterator[None]:
    """Round numbers below 1e-38 to zero, in this thread and in those that torch starts from now on.

    A gradient that fades along a long text is made of them, and Intel's processors take many times as long on them.
    """
    before = not bool(torch.tensor(1e-30) * 1e-10)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(before)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device computes in bfloat16 itself. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def mixed_precision(model: torch.nn.Module, device: torch.device) -> Iterator[None]:
    """Autocast to bfloat16, whose range is that of float32, so that the loss needs no scaling.

    cuDNN's recurrent layers autocast to float16 whichever dtype is asked for, and their gradients would underflow.
    So on a GPU every recurrent layer of `model` runs in float32.
    """
    caches = _cache_keeps_gradients()
    recurrent = [
        (layer, "forward", as_recurrent(layer.forward, device))
        for layer in (model.modules() if _uses_cudnn(device) else ())
        if isinstance(layer, torch.nn.RNNBase | torch.nn.RNNCellBase)
    ]
    with torch.autocast(device.type, torch.bfloat16, cache_enabled=caches), replaced_methods(recurrent):
        yield


@contextmanager
def replaced_methods(methods: Iterable[tuple[torch.nn.Module, str, Callable[..., Any]]]) -> Iterator[None]:
    """Within this context, each layer has the given function as its method of that name."""
    with ExitStack() as stack:
        for layer, name, method in methods:
            vars(layer)[name] = method
            stack.callback(vars(layer).pop, name)
        yield


@functools.cache
def _cache_keeps_gradients() -> bool:
    """In torch 2.6, autocast caches a weight that is first used under `no_grad` without its link to the gradient."""
    weight = torch.ones(1, 1, requires_grad=True)
    with torch.autocast("cpu", torch.bfloat16, cache_enabled=True):
        with torch.no_grad():
            weight @ weight
        with torch.enable_grad():
            return (weight @ weight).requires_grad


def as_recurrent(step: Callable[..., Any], device: torch.device) -> Callable[..., Any]:
    """A recurrent function that is no layer, in the precision that `mixed_precision` gives those layers."""
    return functools.partial(_call_in_float32, step, device) if _uses_cudnn(device) else step


def _uses_cudnn(device: torch.device) -> bool:
    return device.type == "cuda"


def _call_in_float32(forward: Callable[..., Any], device: torch.device, *args: Any, **kwargs: Any) -> Any:
    def cast(value: Any) -> Any:
        if isinstance(value, torch.Tensor | PackedSequence):
            return value.float()
        return tuple(map(cast, value)) if isinstance(value, tuple | list) else value

    with torch.autocast(device.type, enabled=False):
        return forward(*cast(args), **{name: cast(value) for name, value in kwargs.items()})
