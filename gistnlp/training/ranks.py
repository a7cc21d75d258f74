"""Collective operations between the processes (ranks) of a distributed run."""

import atexit
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from gistnlp.errors import ConfigurationError, UserError

T = TypeVar("T")


class LostRankError(UserError):
    """Another process of the run has ended."""


@dataclass(frozen=True)
class Ranks:
    """This process's rank, and the world size. All ranks must call each method but `share`, in the same order."""

    rank: int = 0
    size: int = 1

    @property
    def is_rank_zero(self) -> bool:
        """Whether this is rank 0, the only process that logs and writes files."""
        return self.rank == 0

    def share(self, items: Sequence[T]) -> Sequence[T]:
        """This process's part of the work. It may be empty."""
        return items[self.rank :: self.size]

    def gather(self, value: T) -> list[T]:
        """All-gather: every rank's `value`, in order of rank."""
        values = [value] * self.size
        if self.size > 1:
            with _talking():
                distributed.all_gather_object(values, value)
        return values

    def on_rank_zero(self, compute: Callable[[], T]) -> T:
        """Call `compute` on rank 0 only, and broadcast its result to every rank."""
        values: list[Any] = [compute() if self.is_rank_zero else None]
        if self.size > 1:
            with _talking():
                distributed.broadcast_object_list(values)
        return values[0]

    def highest(self, *numbers: int) -> list[int]:
        """The maximum of each number over all ranks."""
        if self.size == 1:
            return list(numbers)
        with _talking():
            distributed.all_reduce(values := torch.tensor(numbers), distributed.ReduceOp.MAX)
        return values.tolist()

    def copy_from_rank_zero(self, tensors: Iterable[Tensor]) -> None:
        """Broadcast rank 0's tensors to every rank, in place."""
        with _talking():
            for tensor in tensors if self.size > 1 else ():
                distributed.broadcast(tensor.detach(), 0)

    def add_up_named(self, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
        """The sum over all ranks of each of a few small tensors. A rank need not have them all."""
        if self.size == 1:
            return tensors
        parts = self.gather({name: tensor.cpu() for name, tensor in tensors.items()})
        names = dict.fromkeys(name for part in parts for name in part)
        return {name: torch.stack([part[name] for part in parts if name in part]).sum(0) for name in names}

    def add_up(self, parameters: Sequence[Tensor], totals: Tensor) -> None:
        """All-reduce (sum) the gradients and `totals`. A parameter that no rank used keeps a gradient of None."""
        if self.size == 1:
            return
        used = [parameter.grad is not None for parameter in parameters]
        gradients = [torch.zeros_like(one) if one.grad is None else one.grad for one in parameters]
        flat = torch.cat([*(gradient.flatten() for gradient in gradients), gradients[0].new_tensor(used)])
        with _talking():
            distributed.all_reduce(flat)
            distributed.all_reduce(totals)
        *sums, users = flat.split([*(parameter.numel() for parameter in parameters), len(parameters)])
        for parameter, total, is_used in zip(parameters, sums, used if all(used) else users.tolist(), strict=True):
            parameter.grad = total.view_as(parameter) if is_used else None


ALONE = Ranks()


def join() -> Ranks:
    """Join the process group, if a launcher such as torchrun has set `RANK` and `WORLD_SIZE`."""
    if int(os.environ.get("WORLD_SIZE") or 1) == 1 or "RANK" not in os.environ:
        return ALONE
    if not distributed.is_initialized():
        has_nccl = torch.cuda.is_available() and distributed.is_nccl_available()  # Windows has CUDA without it.
        try:
            distributed.init_process_group("cpu:gloo,cuda:nccl" if has_nccl else "gloo")
        except (ValueError, RuntimeError) as error:
            raise ConfigurationError(
                f"WORLD_SIZE is set, but the process group could not be initialised: {error}"
            ) from error
        atexit.register(lambda: distributed.is_initialized() and distributed.destroy_process_group())
    return Ranks(distributed.get_rank(), distributed.get_world_size())


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise LostRankError(
            "Another process of this run has stopped, or cannot be reached. The last checkpoint is intact: once the "
            f"cause is fixed, resume with --recover.\n{str(error).partition(chr(10))[0][:300]}"
        ) from error
