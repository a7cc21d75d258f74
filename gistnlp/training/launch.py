"""Starting a process for each of `distributed.cuda_devices`, as AllenNLP does."""

import contextlib
import ctypes
import importlib
import logging
import logging.handlers
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Annotated, Any, Literal, TypeVar

import torch
from pydantic import Field

from gistnlp.errors import ConfigurationError, UserError
from gistnlp.plugins import guarding_children
from gistnlp.progress import Progress
from gistnlp.registry import Configurable
from gistnlp.training.interrupts import DeferredSignals, TrainingInterrupted
from gistnlp.training.ranks import LostRankError

T = TypeVar("T")

_GRACE_SECONDS = 10
"""How long the other processes get to exit by themselves after one has failed."""


@dataclass(kw_only=True)
class Distributed(Configurable):
    """Training in several processes on one machine. For several machines, start `train` with torchrun.

    Args:
        cuda_devices: The device of each process: a GPU's number, or -1 for the CPU.
        num_nodes: Only 1.
    """

    cuda_devices: Annotated[list[Annotated[int, Field(ge=-1)]], Field(min_length=1)]
    num_nodes: Literal[1] = 1

    def __post_init__(self) -> None:
        devices = self.cuda_devices
        if max(devices) >= 0 and (min(devices) < 0 or len(set(devices)) < len(devices)):
            raise ConfigurationError("cuda_devices must be different GPUs, or all -1.")


def launch(job: Callable[[], T], count: int, modules: Iterable[str]) -> T:
    """Call `job` in `count` new processes, which first import `modules`. Return rank 0's result, or raise an error."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": str(count)}
    context, threads = multiprocessing.get_context("spawn"), max(1, torch.get_num_threads() // count)
    processes, pipes = [], []
    for rank in range(count):
        ours, theirs = context.Pipe()
        environment = shared | {"RANK": str(rank), "LOCAL_RANK": str(rank)}
        processes.append(context.Process(target=_work, args=(job, environment, sorted(modules), threads, theirs)))
        with guarding_children():
            processes[-1].start()
        theirs.close()
        pipes.append(ours)
    try:
        outcomes = _watch(pipes)
    finally:
        for process in processes:
            process.kill()
            process.join()
    errors = [outcome for outcome in outcomes if isinstance(outcome, BaseException)]
    if errors:
        # Raise the root cause, not the errors that it caused in other ranks.
        raise min(errors, key=lambda error: isinstance(error, LostRankError))
    return outcomes[0]


def _watch(pipes: list[Connection]) -> list[Any]:
    """Wait for each process's result or error. Meanwhile, forward their log records, and any signal to rank 0."""
    outcomes: dict[int, Any] = {}
    failed_at, is_told = None, False
    with DeferredSignals() as signals:
        while len(outcomes) < len(pipes) and not (failed_at and time.monotonic() > failed_at + _GRACE_SECONDS):
            if signals.received and not is_told:
                with contextlib.suppress(OSError):  # Rank 0 may have ended already.
                    pipes[0].send(signals.received)  # Not with os.kill, which on Windows ends a process outright.
                is_told = True
            ready = wait([pipe for rank, pipe in enumerate(pipes) if rank not in outcomes], timeout=0.2)
            for rank in (rank for rank, pipe in enumerate(pipes) if pipe in ready):
                try:
                    message = pipes[rank].recv()
                except (EOFError, ConnectionError):
                    message = UserError(
                        f"Process {rank} was killed, perhaps for lack of memory. Resume with --recover."
                    )
                if isinstance(message, logging.LogRecord):
                    logging.getLogger(message.name).handle(message)
                    continue
                outcomes[rank] = message
                if isinstance(message, BaseException):
                    failed_at = failed_at or time.monotonic()
    results = [outcomes[rank] for rank in sorted(outcomes)]
    if is_told and failed_at and not any(isinstance(result, TrainingInterrupted) for result in results):
        raise KeyboardInterrupt  # Before training began.
    return results


class _Forwarding(logging.handlers.QueueHandler):
    def __init__(self, pipe: Any) -> None:
        super().__init__(pipe)
        self.pipe = pipe

    def enqueue(self, record: logging.LogRecord) -> None:
        self.pipe.send(record)


def _work(job: Callable[[], Any], environment: dict[str, str], modules: list[str], threads: int, pipe: Any) -> None:
    # Ctrl-C must arrive once, through the parent: a second signal would not wait for the checkpoint.
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
    else:
        os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_obey_parent, args=(pipe,), daemon=True).start()
    os.environ.update(environment)
    torch.set_num_threads(threads)
    logging.getLogger("gistnlp").addHandler(_Forwarding(pipe))
    Progress.file_friendly = True
    try:
        for name in modules:
            importlib.import_module(name)
        outcome = job()
    except (UserError, OSError, KeyboardInterrupt) as error:
        outcome = error
    except Exception:
        outcome = RuntimeError(f"Process {environment['RANK']} failed:\n{traceback.format_exc()}")
    pipe.send(outcome)
    os._exit(0)  # Exit at once, so that the other ranks see the connection close.


def _obey_parent(pipe: Connection) -> None:
    """Raise each signal that the parent sends, and end this process when the parent has ended."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            signal.raise_signal(pipe.recv())
    os._exit(1)
