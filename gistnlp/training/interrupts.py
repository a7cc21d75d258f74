"""Deferring Ctrl-C and SIGTERM until a checkpoint can be saved."""

import signal
import threading
from pathlib import Path
from types import FrameType
from typing import Any, Self


class TrainingInterrupted(KeyboardInterrupt):
    """Training was asked to stop, and has saved its checkpoint."""

    def __init__(self, signal_number: int, folder: Path) -> None:
        super().__init__(f"The run is saved in {folder}.")
        self.folder = folder
        self.signal_number = signal_number

    def __reduce__(self) -> tuple[Any, ...]:
        return TrainingInterrupted, (self.signal_number, self.folder)


class DeferredSignals:
    """Inside this context, the first signal is only recorded in `received`. A second one takes effect at once."""

    def __init__(self) -> None:
        self.received: int | None = None
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._previous = {number: signal.signal(number, self._note) for number in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *details: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler or signal.SIG_DFL)

    def _note(self, number: int, frame: FrameType | None) -> None:
        self.received = number
        self.__exit__()
