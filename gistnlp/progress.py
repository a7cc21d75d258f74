"""Showing how fast long work goes and how much is left: a bar on a terminal, log lines elsewhere."""

import logging
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from types import TracebackType
from typing import ClassVar, Self

logger = logging.getLogger(__name__)


class Progress:
    """A context in which `advance` is called after each step."""

    file_friendly: ClassVar[bool] = False
    """Write log lines even on a terminal."""

    def __init__(self, title: str, total: int | None, unit: str, done: int = 0) -> None:
        from rich import progress  # Not at the top: the text commands start without it.
        from rich.console import Console

        self._title, self._total, self._unit = title, total, unit
        self._done = self._first = done
        self._items = 0
        self._started = self._shown = time.monotonic()
        self._on_terminal = sys.stderr.isatty() and not self.file_friendly
        self._bar = progress.Progress(
            progress.TextColumn(title, markup=False),
            progress.BarColumn(bar_width=20),
            progress.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=total, completed=done)

    def __enter__(self) -> Self:
        if self._on_terminal:
            self._bar.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._on_terminal:
            self._bar.stop()

    def advance(self, items: int, detail: Callable[[], str] = str) -> None:
        """Count one step that handled `items` units. `detail` is called only when something is shown."""
        self._done += 1
        self._items += items
        now = time.monotonic()
        if now - self._shown < (0.25 if self._on_terminal else 30):
            return
        self._shown, elapsed = now, now - self._started
        parts = [f"{self._items / elapsed:,.0f} {self._unit}/s", detail()]
        if self._total:
            left = timedelta(seconds=round(elapsed * (self._total - self._done) / (self._done - self._first)))
            parts = [f"{self._done}/{self._total}", *parts, f"{left} left"]
        status = ", ".join(filter(None, parts))
        if self._on_terminal:
            self._bar.update(self._task, completed=self._done, description=status)
        else:
            logger.info("%s: %s", self._title, status)
