"""The processes that train one model together, and what they tell each other."""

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
    """This process's place among the others. Every method but `share` must be called by all, in the same order."""

    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Whether this is the process that logs and writes."""
        return self.rank == 0

    def share(self, items: Sequence[T]) -> Sequence[T]:
        """This process's part of the work. It may be empty."""
        return items[self.rank :: self.size]

    def gather(self, value: T) -> list[T]:
        """Each process's value."""
        values = [value] * self.size
        if self.size > 1:
            with _talking():
                distributed.all_gather_object(values, value)
        return values

    def from_leader(self, compute: Callable[[], T]) -> T:
        """The result of a function that only the leader calls."""
        values: list[Any] = [compute() if self.leads else None]
        if self.size > 1:
            with _talking():
                distributed.broadcast_object_list(values)
        return values[0]

    def highest(self, *numbers: int) -> list[int]:
        """For each number, the highest that any process gave."""
        if self.size == 1:
            return list(numbers)
        with _talking():
            distributed.all_reduce(values := torch.tensor(numbers), distributed.ReduceOp.MAX)
        return values.tolist()

    def copy_from_leader(self, tensors: Iterable[Tensor]) -> None:
        """Overwrite each tensor with the leader's."""
        with _talking():
            for tensor in tensors if self.size > 1 else ():
                distributed.broadcast(tensor.detach(), 0)

    def add_up(self, parameters: Sequence[Tensor], totals: Tensor) -> None:
        """Sum the gradients and `totals` over the processes. A parameter that none of them used keeps no gradient."""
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
    """Meet the other processes, if a launcher such as torchrun has described them in the environment."""
    if int(os.environ.get("WORLD_SIZE") or 1) == 1 or "RANK" not in os.environ:
        return ALONE
    if not distributed.is_initialized():
        has_nccl = torch.cuda.is_available() and distributed.is_nccl_available()  # Windows has CUDA without it.
        try:
            distributed.init_process_group("cpu:gloo,cuda:nccl" if has_nccl else "gloo")
        except (ValueError, RuntimeError) as error:
            raise ConfigurationError(f"WORLD_SIZE is set, but the processes could not meet: {error}") from error
        atexit.register(lambda: distributed.is_initialized() and distributed.destroy_process_group())
    return Ranks(distributed.get_rank(), distributed.get_world_size())


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise LostRankError(
            "Another process of this run has stopped, or cannot be reached. The last checkpoint is whole: once the "
            f"cause is fixed, go on with --recover.\n{str(error).partition(chr(10))[0][:300]}"
        ) from error
