"""Running a text command in several processes, with results in the order of the input."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from gistnlp.commands.output import StandardErrorHandler
from gistnlp.commands.text.inputs import Input
from gistnlp.commands.text.results import Job
from gistnlp.errors import UserError
from gistnlp.gist import Gist

Batch = list[Input | UserError]
Results = list[str | UserError]

_BATCH_CHARACTERS = 50_000
"""Records are sent in batches of about this size, so that sending them costs little beside scoring them."""
_BATCH_RECORDS = 64
_BATCHES_A_WORKER = 4
"""How far the input is read ahead, which bounds memory."""

_gist: Gist  # A worker's own.


def in_workers(
    job: Job, gist: Gist, load: Callable[[], Gist], sources: Iterable[Input | UserError], workers: int
) -> Iterator[str | UserError]:
    """`job.attempt` for each source. Each worker calls `load` once, and `gist` serves for what only we can read."""
    # Spawned on every platform: a fork would copy ONNX Runtime's threads in whatever state they are.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (load,))
    waiting: deque[Future[Results]] = deque()
    try:
        for batch in _batches(sources):
            if _is_pipe(batch[0]):
                waiting.append(Future())
                waiting[-1].set_result([job.attempt(gist, source) for source in batch])
            else:
                waiting.append(pool.submit(_attempt, job, batch))
            while waiting and (waiting[0].done() or len(waiting) >= _BATCHES_A_WORKER * workers):
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool as error:
        raise UserError("A worker was killed, perhaps for lack of memory. Use fewer --workers.") from error
    finally:
        pool.shutdown(wait=not waiting, cancel_futures=True)


def _batches(sources: Iterable[Input | UserError]) -> Iterator[Batch]:
    """A file is a batch by itself."""
    batch: Batch = []
    size = 0
    for source in sources:
        length = len(source.line) if isinstance(source, Input) and source.line else _BATCH_CHARACTERS
        if batch and (size + length > _BATCH_CHARACTERS or len(batch) == _BATCH_RECORDS):
            yield batch
            batch, size = [], 0
        batch.append(source)
        size += length
    if batch:
        yield batch


def _is_pipe(source: Input | UserError) -> bool:
    """Whether a source is standard input or the like, which a worker does not inherit."""
    return isinstance(source, Input) and source.line is None and source.name.startswith(("-", "/dev/", "/proc/"))


def _start(load: Callable[[], Gist]) -> None:
    global _gist
    os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logging.getLogger("gistnlp").addHandler(StandardErrorHandler())
    _gist = load()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _attempt(job: Job, batch: Batch) -> Results:
    return [job.attempt(_gist, source) for source in batch]
