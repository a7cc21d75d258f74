"""Doing a request's work away from the event loop, and dropping it when the client has gone."""

import asyncio
import contextlib
import json
import math
import tempfile
import threading
from collections.abc import AsyncIterable, AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from gistnlp.documents import Document
from gistnlp.documents.isolated import IsolatedReader
from gistnlp.gist.scoring.network import interruption
from gistnlp.serving.guards import Waits
from gistnlp.serving.limits import Limits


def json_reply(content: Any, status: int = 200) -> Response:
    """The same JSON as the commands print. Escaping non-ASCII characters lets a lone surrogate through."""
    return Response(json.dumps(content), status, media_type="application/json")


class Workers:
    """Threads that compute and encode replies, and processes that read files."""

    def __init__(self, limits: Limits) -> None:
        self._pool, self._may_read = ThreadPoolExecutor(limits.threads), asyncio.Semaphore(limits.threads)
        self._reader = IsolatedReader(limits.read_seconds, limits.read_megabytes, limits.max_bytes)
        self.readings = Waits()

    async def reply(self, request: Request, work: Callable[[], Any]) -> Response:
        """The result of `work` as JSON. If the client goes, it never starts, or stops at the detector's next batch."""
        is_dropped = threading.Event()

        def run() -> Response:
            interruption.set(is_dropped)
            return json_reply(work())

        try:
            async with _while_connected(request):
                return await asyncio.get_running_loop().run_in_executor(self._pool, run)
        finally:
            is_dropped.set()

    async def read(
        self, request: Request, parts: AsyncIterable[bytes], name: str, input_format: str | None, language: str | None
    ) -> Document:
        """The document in the bytes of a file. They wait their turn in a temporary file that has no name."""
        with tempfile.TemporaryFile() as file:
            async for part in parts:
                file.write(part)
            file.seek(0)
            try:
                async with _while_connected(request), self.readings.until(math.inf), self._may_read:
                    return await self._reader.read(file, name, input_format, language)
            except TimeoutError:
                raise HTTPException(503, f"The server is stopping, so {name} was not read.") from None


@contextlib.asynccontextmanager
async def _while_connected(request: Request) -> AsyncIterator[None]:
    """Cancel the block if the client disconnects. The request's body must have been read."""

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        if not timeout.expired():
            timeout.reschedule(0)

    try:
        async with asyncio.timeout(None) as timeout:
            watcher = asyncio.create_task(watch())
            try:
                yield
            finally:
                watcher.cancel()
    except TimeoutError:
        if timeout.expired():
            raise ClientDisconnect from None
        raise
